package ranks_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
	"github.com/collsim/collsim/sim/trace/critical"
)

// exchanges is a schedule for two ranks. On the textbook machine each round takes 2 µs.
func exchanges(rounds int) func(ranks.Comm) {
	return func(c ranks.Comm) {
		out, in := c.Alloc(data.Byte, 1000), c.Alloc(data.Byte, 1000)
		for range rounds {
			c.Sendrecv(out, 1-c.Rank(), in, 1-c.Rank())
		}
	}
}

func timeOf(t *testing.T, m machine.Machine, size int, config ranks.Config, program ranks.Program) sim.Time {
	t.Helper()
	world := simtest.World(t, m, size, 2, machine.ByCore, config)
	require.NoError(t, world.Run(t.Context(), program))
	return world.Now()
}

func TestWhatAComputationHides(t *testing.T) {
	for name, c := range map[string]struct {
		compute           sim.Duration
		calls, background sim.Time
	}{
		"nothing":              {0, 8 * us, 8 * us},
		"half a round":         {us, 8 * us, 8 * us},
		"two and a half":       {5 * us, 11 * us, 8 * us},
		"more than the rounds": {50 * us, 56 * us, 50 * us},
	} {
		program := func(comm ranks.Comm) {
			call := comm.Start(exchanges(4))
			comm.Compute(c.compute)
			comm.Wait(call)
		}
		assert.Equal(t, c.calls, timeOf(t, simtest.Hockney(), 2, ranks.Config{}, program), name)
		assert.Equal(t, c.background, timeOf(t, simtest.Hockney(), 2, ranks.Config{Background: true}, program), name)
	}
}

func TestWorkInTheBackgroundNeverSlowsAComputation(t *testing.T) {
	const steps = 100 // more than a window of operations
	var marks []sim.Time
	config := ranks.Config{Background: true, OnMark: func(_, _ int, at sim.Time) { marks = append(marks, at) }}
	timeOf(t, simtest.Hockney(), 1, config, func(c ranks.Comm) {
		var calls []ranks.Request
		for range steps {
			calls = append(calls, c.Start(func(c ranks.Comm) { c.Compute(3 * us) }))
			c.Compute(2 * us)
		}
		c.Mark(0)
		c.WaitAll(calls...)
		c.Mark(0)
		c.Compute(us)
		c.Mark(0)
	})
	assert.Equal(t, []sim.Time{200 * us, 300 * us, 301 * us}, marks)
}

func TestACallMovesOnInsideAnyOtherCall(t *testing.T) {
	// Ranks 0 and 1 wait 20 µs for messages from 2 and 3, which is time enough for their four rounds.
	end := timeOf(t, simtest.Hockney(), 4, ranks.Config{}, func(c ranks.Comm) {
		nothing := c.Alloc(data.Byte, 0)
		if c.Rank() >= 2 {
			c.Compute(19 * us)
			c.Send(nothing, c.Rank()-2)
			return
		}
		call := c.Start(exchanges(4))
		c.Recv(nothing, c.Rank()+2)
		c.Wait(call)
	})
	assert.Equal(t, 20*us, end)
}

func TestStartPostsTheWholeFirstRoundAndNoMore(t *testing.T) {
	var posted sim.Time
	ends := make([]sim.Time, 5)
	config := ranks.Config{OnMark: func(rank, mark int, at sim.Time) {
		if ends[rank] = at; mark == 1 {
			posted = at
		}
	}}
	timeOf(t, logGOPS(), 5, config, func(c ranks.Comm) {
		buf := c.Alloc(data.Byte, 1)
		if c.Rank() > 0 {
			c.Wait(c.Start(func(c ranks.Comm) { c.Recv(buf, 0) }))
			c.Mark(0)
			return
		}
		call := c.Start(func(c ranks.Comm) {
			c.WaitAll(c.Isend(buf, 1), c.Isend(buf, 2), c.Isend(buf, 3))
			c.Send(buf, 4)
		})
		c.Mark(1)
		c.Compute(10 * us)
		c.Wait(call)
	})
	assert.Equal(t, 700*ns, posted, "two gaps and an overhead")
	assert.Equal(t, []sim.Time{1200 * ns, 1500 * ns, 1800 * ns, 11900 * ns}, ends[1:])
}

func TestCallsInFlightShareTheSendingPort(t *testing.T) {
	end := timeOf(t, simtest.Hockney(), 2, ranks.Config{Background: true}, func(c ranks.Comm) {
		calls := []ranks.Request{c.Start(exchanges(3)), c.Start(exchanges(2))}
		c.Compute(us)
		c.WaitAll(calls...)
	})
	assert.Equal(t, 10*us, end)
}

// Each call passes a value once round a ring, so a message that went to the wrong call shows.
func TestManyCallsKeepTheirDataApart(t *testing.T) {
	const size, calls = 5, 40
	everyModel(t, func(t *testing.T, m machine.Machine) {
		for _, background := range []bool{false, true} {
			seen := make([][]int32, size)
			program := func(c ranks.Comm) {
				me, random := c.Rank(), rand.New(rand.NewPCG(uint64(c.Rank()), 1))
				var open []ranks.Request
				for i := range calls {
					c.BeginStep(i, nil)
					count := int64(1 + i%3*40_000)
					token := holding(c, count, int32(100*i+me))
					c.BeginCall()
					open = append(open, c.Start(func(c ranks.Comm) {
						passing := c.AllocLike(token)
						for range size {
							c.Copy(passing, token)
							c.Sendrecv(passing, (me+1)%size, token, (me+size-1)%size)
						}
						note(c, token, &seen[me])
					}))
					c.Compute(sim.Duration(random.IntN(20)) * us)
					if i%7 == 6 {
						c.Wait(open[i-5])
					}
				}
				for c.WaitAny(open...) >= 0 {
					c.Compute(us)
				}
			}
			end := timeOf(t, m, size, ranks.Config{Data: true, Background: background}, program)
			for rank := range size {
				var want []int32
				for i := range calls {
					want = append(want, int32(100*i+rank))
				}
				assert.ElementsMatch(t, want, seen[rank])
			}
			assert.Equal(t, end, timeOf(t, m, size, ranks.Config{Background: background}, program), "without data")
			assert.Equal(t, end, timeOf(t, m, size, ranks.Config{Background: background, Trace: new(trace.Trace)}, program), "with a trace")
		}
	})
}

// A call that is waited for at once is the blocking code, also with page faults and buffers that are out of cache.
func TestACallCostsWhatItsCodeCosts(t *testing.T) {
	body := func(c ranks.Comm) {
		mine, theirs := c.Alloc(data.Int32, 16<<20), c.Alloc(data.Int32, 16<<20)
		c.Copy(theirs.Slice(0, 1<<20), mine.Slice(0, 1<<20)) // these pages must not fault again
		c.Copy(theirs.Slice(8<<20, 2<<20), mine.Slice(0, 2<<20))
		for range 2 {
			c.WaitAll(c.Irecv(theirs, 1-c.Rank()), c.Isend(mine, 1-c.Rank()))
			c.Combine(data.Sum, theirs, mine)
		}
	}
	everyModel(t, func(t *testing.T, m machine.Machine) {
		blocking := timeOf(t, m, 2, ranks.Config{}, func(c ranks.Comm) {
			c.BeginCall()
			body(c)
		})
		inFlight := timeOf(t, m, 2, ranks.Config{}, func(c ranks.Comm) {
			c.BeginCall()
			call := c.Start(body)
			c.BeginStep(1, nil)
			c.Wait(call)
		})
		assert.Equal(t, blocking, inFlight)
	})
}

// spy notes what a model learns of rank 0.
type spy struct {
	cost.Model
	footprint sim.Bytes
	atSends   []sim.Bytes
	blocking  []bool
}

func (s *spy) Hold(rank int32, n sim.Bytes) bool {
	if rank == 0 {
		s.footprint = n
	}
	return s.Model.Hold(rank, n)
}

func (s *spy) Send(m *cost.Message, now sim.Time, ledger *trace.Ledger) cost.Departure {
	if m.Src == 0 {
		s.atSends, s.blocking = append(s.atSends, s.footprint), append(s.blocking, m.Blocking)
	}
	return s.Model.Send(m, now, ledger)
}

func TestACallKeepsItsBuffersAndSendsWithoutBlocking(t *testing.T) {
	m := machine.Default()
	placement, err := machine.Place(m.Node, 2, 2, machine.ByCore)
	require.NoError(t, err)
	model, err := cost.New(&m, placement)
	require.NoError(t, err)
	seen, world := &spy{Model: model}, ranks.NewWorld()
	defer world.Close()
	require.NoError(t, world.Configure(ranks.Config{Placement: placement, Model: seen}))
	require.NoError(t, world.Run(t.Context(), func(c ranks.Comm) {
		buf, peer := c.Alloc(data.Byte, int64(sim.MiB)), 1-c.Rank()
		c.BeginCall()
		call := c.Start(func(c ranks.Comm) {
			for range 2 {
				c.Sendrecv(buf.Slice(0, 8), peer, buf.Slice(8, 8), peer)
			}
		})
		c.BeginStep(1, nil)
		c.Wait(call)
		exchanges(1)(c)
	}))
	assert.Equal(t, []sim.Bytes{sim.MiB, sim.MiB, 0}, seen.atSends)
	assert.Equal(t, []bool{false, false, true}, seen.blocking)
}

func TestSlotsAreUsedAgain(t *testing.T) {
	placement, err := machine.Place(machine.Default().Node, 2, 2, machine.ByCore)
	require.NoError(t, err)
	found := ranks.Rehearse(t.Context(), placement, func(c ranks.Comm) {
		for range 1000 {
			c.Wait(c.Start(exchanges(2)))
		}
	}, 0, 1<<20)
	assert.Equal(t, 3, found.Requests, "the call, its receive and its send")
	assert.EqualValues(t, 4000, found.Operations)
}

func TestTheCriticalPathFollowsWhatEndsLast(t *testing.T) {
	for compute, want := range map[sim.Duration]sim.Duration{5 * us: 0, 50 * us: 50 * us} {
		record := new(trace.Trace)
		end := timeOf(t, simtest.Hockney(), 2, ranks.Config{Background: true, Trace: record}, func(c ranks.Comm) {
			call := c.Start(exchanges(4))
			c.Compute(compute)
			c.Wait(call)
		})
		var drawn, onPath, length sim.Duration
		for _, span := range record.Spans {
			if span.Rank == 0 && span.Activity == trace.Compute {
				drawn += span.End - span.Start
			}
		}
		for _, share := range critical.NewFinder(record).Run().Shares() {
			if length += share.Time; share.Category == critical.Computing {
				onPath = share.Time
			}
		}
		assert.Equal(t, []sim.Duration{compute, want, end}, []sim.Duration{drawn, onPath, length})
	}
}

func TestMistakesWithCallsAreNamed(t *testing.T) {
	for want, program := range map[string]ranks.Program{
		"returns without waiting for 1 of its requests": func(c ranks.Comm) { c.Start(exchanges(1)) },
		"inside another":    func(c ranks.Comm) { c.Start(func(c ranks.Comm) { c.Start(exchanges(1)) }) },
		"schedule is fixed": func(c ranks.Comm) { c.Start(func(c ranks.Comm) { c.RecvAny(c.Alloc(data.Byte, 1)) }) },
		"ends a non-blocking call without waiting": func(c ranks.Comm) {
			c.Start(func(c ranks.Comm) { c.Irecv(c.Alloc(data.Byte, 1), 0) })
		},
		"rank 1 waits for a message from rank 0, but rank 0 has finished": func(c ranks.Comm) {
			c.Wait(c.Start(exchanges(1 + c.Rank())))
		},
	} {
		_, err := simulate(t, simtest.Hockney(), 2, program)
		assert.ErrorContains(t, err, want)
	}
}
