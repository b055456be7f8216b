package cost_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// These are the rules in which the engine has a part: what it tells a model, and when it asks.

// ends is when each rank ends its own program. Ranks without one do nothing.
func ends(t *testing.T, m machine.Machine, size, perNode int, programs ...ranks.Program) []sim.Time {
	t.Helper()
	program := func(c ranks.Comm) {
		if c.Rank() < len(programs) {
			programs[c.Rank()](c)
		}
	}
	all := simulate(t, m, size, perNode, nil, program)
	assert.Equal(t, all, simulate(t, m, size, perNode, new(trace.Trace), program), "a trace changes no time")
	return all[:len(programs)]
}

var page = shmmodel.Layout{Name: "page", Bytes: 4096}

func buffer(c ranks.Comm, n int64) data.Buffer { return c.Alloc(data.Byte, n) }

func sends(n int64, to int) ranks.Program { return func(c ranks.Comm) { c.Send(buffer(c, n), to) } }

func receives(n int64, from int) ranks.Program {
	return func(c ranks.Comm) { c.Recv(buffer(c, n), from) }
}

// after is a program that computes first.
func after(d sim.Duration, program ranks.Program) ranks.Program {
	return func(c ranks.Comm) {
		c.Compute(d)
		program(c)
	}
}

// write copies n bytes to a place in a buffer, which takes n ns in cache.
func write(c ranks.Comm, buf data.Buffer, at, n int64) { c.Copy(buf.Slice(at, n), buffer(c, n)) }

// localRules are programs of one rank among four, with the nanoseconds that each takes.
type localRules map[string]struct {
	program ranks.Program
	took    sim.Duration
}

func (rules localRules) check(t *testing.T, m machine.Machine) {
	for name, rule := range rules {
		t.Run(name, func(t *testing.T) { assert.Equal(t, rule.took*ns, ends(t, m, 4, 0, rule.program)[0]) })
	}
}

func TestEachStretchOfWorkHasAStart(t *testing.T) {
	m := round()
	m.Memory.WorkStart = 30 * ns
	strided := func(total int64) ranks.Program {
		return func(c ranks.Comm) {
			c.CopyStrided(buffer(c, 999), buffer(c, 999), ranks.Strides{Total: total, Run: 100, From: 200, To: 100})
		}
	}
	localRules{
		"a copy":                  {func(c ranks.Comm) { write(c, buffer(c, 100), 0, 100) }, 30 + 100},
		"a reduction":             {func(c ranks.Comm) { c.Combine(data.Sum, buffer(c, 100), buffer(c, 100)) }, 30 + 2*100},
		"each run":                {strided(300), 3*30 + 300},
		"a short last run":        {strided(301), 4*30 + 301},
		"not for no runs":         {strided(0), 0},
		"not for an empty copy":   {func(c ranks.Comm) { write(c, buffer(c, 100), 0, 0) }, 0},
		"not for a copy in place": {func(c ranks.Comm) { buf := buffer(c, 100); c.Copy(buf, buf) }, 0},
	}.check(t, m)
}

func TestADerivedDatatypeTakesTime(t *testing.T) {
	m := round()
	m.MPI.DatatypeCost = 700 * ns
	localRules{"each time": {func(c ranks.Comm) { c.CommitDatatype(); c.CommitDatatype() }, 1400}}.check(t, m)
}

func TestAllBuffersOfAStepCountAgainstTheCache(t *testing.T) {
	m := round()
	m.Memory.CachePerCore, m.Memory.UncachedRate = 64*sim.KiB, nsPerByte(5)
	localRules{
		"together twice too large": {func(c ranks.Comm) { write(c, buffer(c, 128*1024-1000), 0, 1000) }, 1000 + 4000*3/4},
		"not those of the last step": {func(c ranks.Comm) {
			buffer(c, 1e6)
			c.BeginStep(1, nil)
			write(c, buffer(c, 1000), 0, 1000)
		}, 1000},
	}.check(t, m)
}

// A new page costs 10 ns a byte, on top of the 1 ns of a copy.
func TestLargeScratchBuffersPayPageFaults(t *testing.T) {
	m := round()
	m.Memory.MapFrom = 1000
	scratch := func(size int64, use func(ranks.Comm, data.Buffer)) ranks.Program {
		return func(c ranks.Comm) {
			c.BeginCall()
			use(c, buffer(c, size))
		}
	}
	writesAt := func(places ...int64) func(ranks.Comm, data.Buffer) {
		return func(c ranks.Comm, buf data.Buffer) {
			for _, at := range places {
				write(c, buf, at, 100)
			}
		}
	}
	localRules{
		"for what is written":      {scratch(1000, writesAt(500)), 100 + 10*100},
		"not below map_from":       {scratch(999, writesAt(500)), 100},
		"only once":                {scratch(1000, writesAt(500, 500)), 2*100 + 10*100},
		"not for a gap above":      {scratch(1000, writesAt(500, 800)), 2*100 + 10*200},
		"not for a gap below":      {scratch(1000, writesAt(500, 200)), 2*100 + 10*200},
		"for a gap that is filled": {scratch(1000, writesAt(500, 650, 575, 550)), 4*100 + 10*250},
		"again in the next call": {func(c ranks.Comm) {
			scratch(1000, writesAt(500))(c)
			c.BeginStep(1, nil)
			scratch(1000, writesAt(500))(c)
		}, 2 * (100 + 10*100)},
		"not the application's": {func(c ranks.Comm) { write(c, buffer(c, 1000), 0, 100) }, 100},
		"nor in the next step":  {func(c ranks.Comm) { c.BeginCall(); c.BeginStep(1, nil); write(c, buffer(c, 1000), 0, 100) }, 100},
		"for a receive": {scratch(1000, func(c ranks.Comm, buf data.Buffer) {
			c.Sendrecv(buffer(c, 100), 0, buf.First(100), 0)
		}), 100 + 10*100},
		"not for room that stays empty": {scratch(1000, func(c ranks.Comm, buf data.Buffer) {
			c.Sendrecv(buffer(c, 100), 0, buf, 0)
		}), 100 + 10*100},
		"for that room when it is written": {scratch(1000, func(c ranks.Comm, buf data.Buffer) {
			c.Sendrecv(buffer(c, 100), 0, buf, 0)
			write(c, buf, 50, 100)
		}), 2*100 + 10*150},
		"for each of several receives": {scratch(1000, func(c ranks.Comm, buf data.Buffer) {
			first, second := c.Irecv(buf, 0), c.Irecv(buf.From(500), 0)
			c.Send(buffer(c, 100), 0)
			c.Send(buffer(c, 200), 0)
			c.WaitAll(first, second)
			writesAt(0, 600)(c, buf)
		}), 300 + 2*100 + 10*300},
		"not for an empty receive": {scratch(1000, func(c ranks.Comm, buf data.Buffer) {
			c.Sendrecv(data.Buffer{}, 0, buf.First(0), 0)
			write(c, buf, 500, 100)
		}), 100 + 10*100},
		"for the runs of a strided copy": {scratch(1000, func(c ranks.Comm, buf data.Buffer) {
			c.CopyStrided(buf, buffer(c, 200), ranks.Strides{Total: 200, Run: 100, From: 100, To: 500})
		}), 200 + 10*200},
	}.check(t, m)
	localRules{"never if map_from is 0": {scratch(1000, writesAt(500)), 100}}.check(t, round())
}

// Alone, the message takes 900 ns to arrive, and 500 to receive.
func TestAMessagePaysItsPageFaultsWhenItIsTaken(t *testing.T) {
	m := round()
	m.Memory.MapFrom = 1000
	receiver := func(c ranks.Comm) {
		c.BeginCall()
		assert.Equal(t, 0, c.RecvAny(buffer(c, 2000)))
	}
	assert.Equal(t, (5000+900+10*1000+500)*ns, ends(t, m, 2, 0, after(5*us, sends(1000, 1)), receiver)[1], "not while it waits")
	assert.Equal(t, (5000+10*1000+500)*ns, ends(t, m, 2, 0, sends(1000, 1), after(5*us, receiver))[1], "also if it came first")
}

// Each program ends with a copy of 1000 bytes between the application's buffers, which take 64 KiB.
func TestScratchCountsAgainstTheCacheOnceItIsWritten(t *testing.T) {
	m := round()
	m.Memory.CachePerCore, m.Memory.UncachedRate = 64*sim.KiB, nsPerByte(5)
	const half, cached, twiceTooLarge = 32 * 1024, 1000, 1000 + 4000*3/4
	fills := func(size int64, places ...int64) func(ranks.Comm, data.Buffer) {
		return func(c ranks.Comm, own data.Buffer) {
			scratch := buffer(c, size)
			for _, at := range places {
				c.Copy(scratch.From(at), own)
			}
		}
	}
	for name, test := range map[string]struct {
		use  func(c ranks.Comm, own data.Buffer)
		took sim.Duration
	}{
		"not if large and untouched": {fills(1e6), cached},
		"not if small and untouched": {fills(3 * half), cached},
		"large, without its gaps":    {fills(1e6, 0, 500_000), twiceTooLarge},
		"small":                      {fills(3*half, 0, half), twiceTooLarge},
		"each byte once":             {fills(1e6, 0, 500_000, 0, 500_000), twiceTooLarge},
		"large, then small":          {func(c ranks.Comm, own data.Buffer) { fills(1e6, 0)(c, own); fills(half, 0)(c, own) }, twiceTooLarge},
		"as far as messages fill it": {func(c ranks.Comm, own data.Buffer) {
			scratch := buffer(c, 1e6)
			c.Sendrecv(own, 0, scratch, 0)
			c.Sendrecv(own, 0, scratch.From(half), 0)
		}, twiceTooLarge},
		"not in the next step": {func(c ranks.Comm, own data.Buffer) {
			fills(1e6, 0, half, 2*half, 3*half)(c, own)
			c.BeginStep(1, nil)
			buffer(c, half)
			buffer(c, half)
		}, cached},
	} {
		t.Run(name, func(t *testing.T) {
			end := func(n int64) sim.Time {
				return ends(t, m, 4, 0, func(c ranks.Comm) {
					from, to := buffer(c, half), buffer(c, half)
					c.BeginCall()
					test.use(c, from)
					c.Copy(to, from.First(n))
				})[0]
			}
			assert.Equal(t, test.took*ns, end(1000)-end(0))
		})
	}
}

func TestDataIsFreshIfTheStepWroteAnyOfIt(t *testing.T) {
	m := round()
	m.SharedMemory.FreshData = 1
	for name, test := range map[string]struct {
		prepare func(ranks.Comm, data.Buffer) // the middle third is sent
		extra   sim.Duration
	}{
		"not if untouched":    {func(ranks.Comm, data.Buffer) {}, 0},
		"its first byte":      {func(c ranks.Comm, buf data.Buffer) { write(c, buf, long, 1) }, long},
		"not the byte before": {func(c ranks.Comm, buf data.Buffer) { write(c, buf, long-1, 1) }, 0},
		"not the byte after":  {func(c ranks.Comm, buf data.Buffer) { write(c, buf, 2*long, 1) }, 0},
		"by a reduction":      {func(c ranks.Comm, buf data.Buffer) { c.Combine(data.Sum, buffer(c, 1), buf.From(long)) }, long},
		"by a receive":        {func(c ranks.Comm, buf data.Buffer) { c.Sendrecv(buffer(c, 1), 0, buf.Slice(long, 1), 0) }, long},
	} {
		t.Run(name, func(t *testing.T) {
			sender := func(c ranks.Comm) {
				buf := buffer(c, 3*long)
				test.prepare(c, buf)
				c.Send(buf.Slice(long, long), 1)
			}
			assert.Equal(t, (1000+setup+4*chunk+test.extra+writeBack)*ns, ends(t, m, 2, 0, sender, after(us, receives(long, 0)))[1])
		})
	}
}

// Rank 0 is the first to run, but comes to the resource after rank 1 has left it.
func TestResourcesServeInOrderOfTime(t *testing.T) {
	const late = 1000 * us
	t.Run("DRAM", func(t *testing.T) {
		m := round()
		m.Memory.CachePerCore, m.Memory.DRAMBandwidth = 0, nsPerByte(2)
		const n = 32 * 1024
		copies := func(c ranks.Comm) { write(c, buffer(c, 1e6), 0, n) }
		assert.Equal(t, []sim.Time{late + 4*n*ns, 4 * n * ns}, ends(t, m, 2, 0, after(late, copies), copies))
	})
	t.Run("a cache line", func(t *testing.T) {
		adds := func(c ranks.Comm) { c.Add(c.Map(page).Word(0), 1) }
		assert.Equal(t, []sim.Time{late + 50*ns, 50 * ns}, ends(t, round(), 2, 0, after(late, adds), adds))
	})
	t.Run("a sender's link", func(t *testing.T) {
		assert.Equal(t, 2000*ns, ends(t, round(), 4, 2, after(late, sends(1000, 2)), sends(1000, 3), receives(1000, 0), receives(1000, 1))[3])
	})
	t.Run("a receiver's memory", func(t *testing.T) {
		m := round()
		m.Memory.Bandwidth = nsPerByte(1)
		got := ends(t, m, 4, 0, after(late, receives(5000, 2)), receives(5000, 3), sends(5000, 0), after(us, sends(5000, 1)))
		assert.Equal(t, (1000+300+3000+5000)*ns, got[1])
	})
}

// The size is between the limits of blocking and non-blocking sends, and the receiver comes late.
func TestWhichSendsWaitForTheReceiver(t *testing.T) {
	const n, late = 25_000, 100_000
	for name, test := range map[string]struct {
		sender ranks.Program
		done   sim.Time
	}{
		"Send":     {sends(n, 1), 40 + n*6/10},
		"Sendrecv": {func(c ranks.Comm) { c.Sendrecv(buffer(c, n), 1, data.Buffer{}, ranks.NoRank) }, 40 + n*6/10},
		"Ssend":    {func(c ranks.Comm) { c.Ssend(buffer(c, n), 1) }, late + (100 + n*4/10) + 400},
		"Isend":    {flows(n, 0, 1), late + setup + n/2 + 400},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.done*ns, ends(t, round(), 2, 0, test.sender, after(late*ns, receives(n, 0)))[0])
		})
	}
}

func TestASendKeepsItsRankBusy(t *testing.T) {
	both := flows(1000, 0, 1, 0, 2)
	assert.Equal(t, 2*(40+600)*ns, ends(t, round(), 3, 0, both, both, both)[0])
}

func TestARankHandlesMessagesOnlyWhileItWaits(t *testing.T) {
	receiver := func(c ranks.Comm) {
		request := c.Irecv(buffer(c, 1000), 0)
		c.Compute(10 * us)
		c.Wait(request)
	}
	assert.Equal(t, (10_000+500)*ns, ends(t, round(), 2, 0, sends(1000, 1), receiver)[1])
}

func TestARankCopiesOneMessageAtATime(t *testing.T) {
	const each = setup + 4*chunk + writeBack
	both := flows(long, 1, 0, 2, 0)
	// A sender hears of the end one latency after the last chunk.
	const first = 300 + setup + 4*chunk + 400
	assert.Equal(t, []sim.Time{(300 + 2*each) * ns, first * ns, (first + each) * ns}, ends(t, round(), 3, 0, both, both, both))
}

func TestARankEndsACopyBeforeItGoesOn(t *testing.T) {
	receiver := func(c ranks.Comm) {
		request := c.Irecv(buffer(c, long), 1)
		c.Ssend(data.Buffer{}, 2) // complete after 5 µs, when the copy is under way
		c.Compute(100 * us)
		c.Wait(request)
	}
	const copied = 300 + setup + 4*chunk + writeBack
	assert.Equal(t, copied*ns+100*us, ends(t, round(), 3, 0, receiver, sends(long, 0), after(5*us, receives(0, 0)))[0])
}

func TestARankGoesOnWhileItsNICFetches(t *testing.T) {
	receiver := func(c ranks.Comm) {
		request := c.Irecv(buffer(c, long), 1)
		c.Recv(data.Buffer{}, 2) // sent at 2 µs, when the fetch is under way
		c.Compute(100 * us)
		c.Wait(request)
	}
	const received = 2000 + 1000 // the empty message passes the chunks
	assert.Equal(t, received*ns+100*us, ends(t, round(), 3, 1, receiver, sends(long, 0), after(2*us, sends(0, 0)))[0])
}

// Rank 0 waits for rank 2. Meanwhile comes a message that it has not yet asked for.
func TestOnlyLogGOPSPaysForAMessageBeforeItsReceive(t *testing.T) {
	receiver := func(c ranks.Comm) {
		c.Recv(data.Buffer{}, 2)
		c.Recv(data.Buffer{}, 1)
	}
	programs := []ranks.Program{receiver, sends(0, 0), after(50*ns, sends(0, 0))}
	assert.Equal(t, (100+1000+300+100)*ns, ends(t, logGOPS(), 3, 0, programs...)[0], "rank 2's waits for the gap after it")
	assert.Equal(t, (50+400+100)*ns, ends(t, round(), 3, 0, programs...)[0], "it is taken after rank 2's")
}

func TestARankKeepsTheGapBetweenMessages(t *testing.T) {
	out, in := flows(0, 0, 1, 0, 2), flows(0, 1, 0, 2, 0)
	const second = (300 + 100 + 1000 + 100) * ns
	assert.Equal(t, second, ends(t, logGOPS(), 3, 0, out, out, out)[2], "that it sends")
	assert.Equal(t, second, ends(t, logGOPS(), 3, 0, in, in, in)[0], "that it receives")
}

func TestOnATieARanksOwnOperationGoesFirst(t *testing.T) {
	// Rank 0 receives and sends at 2000 ns, so both its gaps end at 2300. By then a message has come.
	m := logGOPS()
	m.Overhead = 0
	busy := func(c ranks.Comm) {
		c.Recv(data.Buffer{}, 2)
		c.Send(data.Buffer{}, 1)
		c.Send(data.Buffer{}, 1)
		c.Recv(buffer(c, 101), 3)
	}
	twice := func(c ranks.Comm) { c.Recv(data.Buffer{}, 0); c.Recv(data.Buffer{}, 0) }
	assert.Equal(t, (2300+1000)*ns, ends(t, m, 4, 0, busy, twice, after(us, sends(0, 0)), after(1100*ns, sends(101, 0)))[1])
}

// Rank 0's synchronous send is acknowledged at 3 µs. Messages that it has not asked for come at 1.1 µs.
// LogGOPSim gives the first two times too.
func TestRunningAheadOfAnAcknowledgement(t *testing.T) {
	acknowledges, empty := after(3*us, receives(0, 0)), data.Buffer{}
	t.Run("a message that came before it goes first on a tie", func(t *testing.T) {
		sender := func(c ranks.Comm) {
			request := c.Issend(empty, 1)
			c.Compute(10 * us)
			c.Wait(request)
			c.Send(empty, 2)
			c.Recv(empty, 3)
		}
		assert.Equal(t, (100+10_000+100+100+1000+100)*ns, ends(t, logGOPS(), 4, 0, sender, acknowledges, receives(0, 0), sends(0, 0))[2])
	})
	t.Run("the rank goes on within the gap between two messages", func(t *testing.T) {
		m := logGOPS()
		m.Gap = 5 * us
		sender := func(c ranks.Comm) {
			c.Ssend(empty, 1)
			c.Compute(us)
			c.Recv(empty, 2)
			c.Recv(empty, 3)
		}
		assert.Equal(t, (1100+5000+100)*ns, ends(t, m, 4, 0, sender, acknowledges, sends(0, 0), sends(0, 0))[0])
	})
	t.Run("WaitAny sees it", func(t *testing.T) {
		sender := func(c ranks.Comm) {
			requests := []ranks.Request{c.Issend(empty, 1), c.Isend(empty, 2)}
			c.Compute(10 * us)
			assert.Equal(t, 0, c.WaitAny(requests...))
			c.WaitAll(requests...)
		}
		ends(t, logGOPS(), 3, 0, sender, acknowledges, receives(0, 0))
	})
}

func TestEachRunStartsOnAnIdleMachine(t *testing.T) {
	m := round()
	m.SharedMemory.WriterSwitch = 1
	world := simtest.World(t, m, 3, 0, machine.ByCore, ranks.Config{})
	require.NoError(t, world.Run(t.Context(), flows(0, 1, 0)))
	require.NoError(t, world.Run(t.Context(), flows(0, 2, 0)))
	assert.Equal(t, 2*400*ns, world.Now())
}

// A line comes from another core in 50 ns. Its bytes take 2 ns to read and 3 to write.
func TestWorkOnASegment(t *testing.T) {
	m := round()
	m.Memory.WorkStart, m.Caches.CopyStart, m.Caches.Atomic = 30*ns, 15*ns, 5*ns
	slot := func(c ranks.Comm) data.Buffer { return c.Map(page).Buffer(0, data.Byte, 100) }
	const written = 15 + 3*100
	localRules{
		"a copy out": {func(c ranks.Comm) { c.Copy(buffer(c, 100), slot(c)) }, 15 + 50 + 2*100},
		"a copy in":  {func(c ranks.Comm) { c.Copy(slot(c), buffer(c, 100)) }, written},
		"a copy of its own lines": {func(c ranks.Comm) {
			c.Copy(slot(c), buffer(c, 100))
			c.Copy(buffer(c, 100), slot(c))
		}, written + 15 + 100},
		"a reduction of its own lines": {func(c ranks.Comm) {
			c.Copy(slot(c), buffer(c, 100))
			c.Combine(data.Sum, slot(c), buffer(c, 100))
		}, written + 15 + 2*100},
		"a store":     {func(c ranks.Comm) { c.Set(c.Map(page).Word(0), 1) }, 1},
		"an addition": {func(c ranks.Comm) { c.Add(c.Map(page).Word(0), 1) }, 50 + 5},
	}.check(t, m)

	t.Run("a spin ends when the write has come", func(t *testing.T) {
		sets := func(c ranks.Comm) { c.Set(c.Map(page).Word(0), 1) }
		spins := func(c ranks.Comm) { c.Await(c.Map(page).Word(0), 1) }
		assert.Equal(t, (1000+50+50)*ns, ends(t, m, 2, 0, after(us, sets), spins)[1])
	})
}
