package ranks_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	us = sim.Microsecond
	ns = sim.Nanosecond
)

// L = 1 µs, o = 100 ns, g = 300 ns, G = 1 ns, and rendezvous above 1000 bytes.
func logGOPS() machine.Machine {
	m := machine.Default()
	m.Model, m.Latency, m.Overhead, m.Gap, m.GapPerByte, m.OverheadPerByte, m.EagerLimit = machine.LogGOPS, us, 100*ns, 300*ns, 1000, 0, 1000
	return m
}

func everyModel(t *testing.T, test func(*testing.T, machine.Machine)) {
	for _, m := range []machine.Machine{simtest.Hockney(), logGOPS(), machine.Default()} {
		t.Run(string(m.Model), func(t *testing.T) { test(t, m) })
	}
}

// simulate runs a program with real data, two ranks to a node, and returns when each rank finished.
func simulate(t *testing.T, m machine.Machine, size int, program ranks.Program) ([]sim.Time, error) {
	t.Helper()
	ends := make([]sim.Time, size)
	world := simtest.World(t, m, size, 2, machine.ByCore, ranks.Config{Data: true, OnMark: func(rank, _ int, at sim.Time) { ends[rank] = at }})
	return ends, world.Run(t.Context(), func(c ranks.Comm) {
		program(c)
		c.Mark(0)
	})
}

func holding(c ranks.Comm, count int64, first int32) data.Buffer {
	buf := c.Alloc(data.Int32, count)
	c.Provide(buf, func(memory []byte) { data.View[int32](memory)[0] = first })
	return buf
}

func note(c ranks.Comm, buf data.Buffer, seen *[]int32) {
	c.Collect(buf, func(memory []byte) { *seen = append(*seen, data.View[int32](memory)[0]) })
}

func TestSendModesFinishWhenTheyShould(t *testing.T) {
	const late = 50 * us
	for name, c := range map[string]struct {
		bytes            int64
		send             func(ranks.Comm, data.Buffer, int)
		sender, receiver sim.Time
	}{
		"eager":       {101, ranks.Comm.Send, 100 * ns, late + 200*ns},
		"synchronous": {101, ranks.Comm.Ssend, late, late + 200*ns},
		"rendezvous":  {2001, ranks.Comm.Send, late, late + 2100*ns},
	} {
		ends, err := simulate(t, logGOPS(), 2, func(comm ranks.Comm) {
			if buf := comm.Alloc(data.Byte, c.bytes); comm.Rank() == 0 {
				c.send(comm, buf, 1)
			} else {
				comm.Compute(late)
				comm.Recv(buf, 0)
			}
		})
		require.NoError(t, err)
		assert.Equal(t, []sim.Time{c.sender, c.receiver}, ends, name)
	}
}

func TestARankSendsAndReceivesOneMessageAtATime(t *testing.T) {
	ends, err := simulate(t, simtest.Hockney(), 4, func(c ranks.Comm) {
		buf := c.Alloc(data.Byte, 1000)
		if c.Rank() > 0 {
			c.Send(buf, 0)
			c.Recv(buf, 0)
			return
		}
		c.WaitAll(c.Irecv(buf, 1), c.Irecv(buf, 2), c.Irecv(buf, 3))
		c.WaitAll(c.Isend(buf, 1), c.Isend(buf, 2), c.Isend(buf, 3))
	})
	require.NoError(t, err)
	assert.Equal(t, []sim.Time{12 * us, 8 * us, 10 * us, 12 * us}, ends)
}

// Long and short messages from several sources, with two tags, are received in a
// shuffled order of sources, long before or long after they arrive.
func TestMessagesOfOneSourceAndTagMatchInOrder(t *testing.T) {
	const sources, each, tags = 5, 30, 2
	everyModel(t, func(t *testing.T, m machine.Machine) {
		for _, receiverIsLate := range []bool{false, true} {
			order := rand.New(rand.NewPCG(3, 4)).Perm(sources * tags * each)
			var seen [sources * tags][]int32
			_, err := simulate(t, m, sources+1, func(c ranks.Comm) {
				var requests []ranks.Request
				if c.Rank() < sources {
					for i := range int32(each * tags) {
						requests = append(requests, c.WithTag(int(i%tags)).Isend(holding(c, 1+int64(i%3)*1500, i/tags), sources))
					}
					c.WaitAll(requests...)
					return
				}
				if receiverIsLate {
					c.Compute(sim.Second)
					c.Sendrecv(data.Buffer{}, sources, data.Buffer{}, sources) // lets everything arrive
				}
				var buffers []data.Buffer
				for i, n := range order {
					buffers = append(buffers, c.Alloc(data.Int32, 4000))
					requests = append(requests, c.WithTag(n%tags).Irecv(buffers[i], n/tags%sources))
				}
				c.WaitAll(requests...)
				for i, n := range order {
					note(c, buffers[i], &seen[n%(sources*tags)])
				}
			})
			require.NoError(t, err)
			for _, values := range seen {
				require.Len(t, values, each)
				require.IsIncreasing(t, values)
			}
		}
	})
}

func TestAnySourceTakesMessagesAsTheyCome(t *testing.T) {
	const size = 20
	everyModel(t, func(t *testing.T, m machine.Machine) {
		var sources []int
		var values []int32
		_, err := simulate(t, m, size, func(c ranks.Comm) {
			buf := holding(c, 1, int32(c.Rank()))
			if c.Rank() > 0 {
				c.Compute(sim.Time(size-c.Rank()) * 100 * us)
				c.Send(buf, 0)
				return
			}
			c.Compute(1500 * us) // some wait for their receive, and some are waited for
			for range size - 1 {
				sources = append(sources, c.RecvAny(buf))
				note(c, buf, &values)
			}
		})
		require.NoError(t, err)
		require.Len(t, sources, size-1)
		for i, source := range sources {
			assert.Equal(t, size-1-i, source)
			assert.EqualValues(t, source, values[i])
		}
	})
}

func TestAMessageMatchesTheOldestReceiveThatFits(t *testing.T) {
	const count = 24
	var values []int32
	_, err := simulate(t, simtest.Hockney(), 2, func(c ranks.Comm) {
		var requests []ranks.Request
		all := c.Alloc(data.Int32, count)
		for i := range int64(count) {
			if c.Rank() == 1 {
				c.Send(holding(c, 1, int32(i)), 0)
			} else {
				requests = append(requests, c.Irecv(all.Slice(i, 1), []int{1, ranks.AnySource, 1}[i%3]))
			}
		}
		if c.WaitAll(requests...); c.Rank() == 0 {
			c.Collect(all, func(memory []byte) { values = data.View[int32](memory) })
		}
	})
	require.NoError(t, err)
	require.Len(t, values, count)
	assert.IsIncreasing(t, values)
}

func TestWaitAnyReturnsRequestsAsTheyComplete(t *testing.T) {
	everyModel(t, func(t *testing.T, m machine.Machine) {
		var order []int
		_, err := simulate(t, m, 4, func(c ranks.Comm) {
			if c.Rank() > 0 {
				c.Compute([]sim.Time{0, 200, 300, 100}[c.Rank()] * us)
				c.Send(data.Buffer{}, 0)
				return
			}
			requests := []ranks.Request{c.Irecv(data.Buffer{}, 1), c.Irecv(data.Buffer{}, 2), c.Irecv(data.Buffer{}, 3)}
			for range 4 {
				order = append(order, c.WaitAny(requests...))
			}
		})
		require.NoError(t, err)
		assert.Equal(t, []int{2, 0, 1, -1}, order)
	})
}

func TestABufferMayBeReusedAfterAnEagerSend(t *testing.T) {
	everyModel(t, func(t *testing.T, m machine.Machine) {
		var seen []int32
		_, err := simulate(t, m, 2, func(c ranks.Comm) {
			if buf := holding(c, 1, 7); c.Rank() == 0 {
				c.Send(buf, 1)
				c.Copy(buf, holding(c, 1, 8))
			} else {
				c.Compute(sim.Second)
				c.Recv(buf, 0)
				note(c, buf, &seen)
			}
		})
		require.NoError(t, err)
		assert.Equal(t, []int32{7}, seen)
	})
}

func TestMistakesEndTheRunAndNameTheRank(t *testing.T) {
	alone := func(do func(ranks.Comm)) ranks.Program {
		return func(c ranks.Comm) {
			if c.Rank() == 1 {
				do(c)
			}
		}
	}
	for want, program := range map[string]ranks.Program{
		"rank 1 sends to rank 3, but ranks run from 0 to 2":      alone(func(c ranks.Comm) { c.Send(data.Buffer{}, 3) }),
		"rank 1 sends 4 bytes to rank 0 that are never received": alone(func(c ranks.Comm) { c.Send(holding(c, 1, 0), 0) }),
		"rank 1 returns without waiting for 1 of its requests":   alone(func(c ranks.Comm) { c.Irecv(data.Buffer{}, 0) }),
		"rank 1 (line 9) uses bytes 4 to 12 of a buffer of 8":    alone(func(c ranks.Comm) { c.At(9); c.Send(holding(c, 2, 0).Slice(1, 2), 0) }),
		"rank 1 panics: oops": alone(func(ranks.Comm) { panic("oops") }),
		"rank 1 waits for a message from rank 2, but rank 2 has":  alone(func(c ranks.Comm) { c.Recv(data.Buffer{}, 2) }),
		"rank 1 receives 8 bytes from rank 1 into a buffer of 4":  alone(func(c ranks.Comm) { c.Sendrecv(holding(c, 2, 0), 1, holding(c, 1, 0), 1) }),
		"longer than the limit of 13 days":                        alone(func(c ranks.Comm) { c.Compute(sim.Never) }),
		"0 → 1 → 2 → 0\n  rank 0 waits for rank 1 to receive its": func(c ranks.Comm) { c.Ssend(data.Buffer{}, (c.Rank()+1)%3) },
	} {
		everyModel(t, func(t *testing.T, m machine.Machine) {
			_, err := simulate(t, m, 3, program)
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestAnEndlessRunCanBeCancelledAndTheWorldReused(t *testing.T) {
	m := simtest.Hockney()
	placement, err := machine.Place(m.Node, 2, 0, machine.ByCore)
	require.NoError(t, err)
	model, err := cost.New(&m, placement)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	config := ranks.Config{Placement: placement, Model: model, Progress: func(messages int64) {
		if messages > 1000 {
			cancel()
		}
	}}
	exchange := func(c ranks.Comm) { c.Sendrecv(data.Buffer{}, 1-c.Rank(), data.Buffer{}, 1-c.Rank()) }

	world := ranks.NewWorld()
	defer world.Close()
	require.NoError(t, world.Configure(config))
	require.ErrorIs(t, world.Run(ctx, func(c ranks.Comm) {
		for {
			exchange(c)
		}
	}), context.Canceled)

	require.NoError(t, world.Configure(config))
	require.NoError(t, world.Run(t.Context(), exchange))
	assert.Equal(t, us, world.Now())
}

func TestGridNeighbours(t *testing.T) {
	grid := ranks.Grid{Dims: []int{2, 3}, Periods: []bool{false, true}}
	assert.Equal(t, []int{ranks.NoRank, 3, 2, 1}, grid.Neighbours(0))
	assert.Equal(t, []int{2, ranks.NoRank, 4, 3}, grid.Neighbours(5))
}
