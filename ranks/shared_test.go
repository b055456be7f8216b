package ranks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

var page = shmmodel.Layout{Name: "page", Bytes: 4096, Areas: func() []shmmodel.Area {
	return []shmmodel.Area{
		{Name: "flag", Owner: 1, Words: true, Bytes: 64},
		{Name: "data", Owner: trace.None, Offset: 64, Bytes: 4032},
	}
}}

// node is a world of ranks that alternate between the sockets of one node.
type node struct {
	*ranks.World
	ends  []sim.Time
	trace trace.Trace
}

func newNode(t *testing.T, m machine.Machine, size int, withData bool) *node {
	t.Helper()
	placement, err := machine.Place(m.Node, size, 0, machine.BySocket)
	require.NoError(t, err)
	model, err := cost.New(&m, placement)
	require.NoError(t, err)
	n := &node{World: ranks.NewWorld(), ends: make([]sim.Time, size)}
	t.Cleanup(n.Close)
	config := ranks.Config{Placement: placement, Model: model, Data: withData, OnMark: func(rank, _ int, at sim.Time) { n.ends[rank] = at }}
	if withData {
		config.Trace = &n.trace
	}
	require.NoError(t, n.Configure(config))
	return n
}

func (n *node) run(t *testing.T, program func(ranks.Comm, ranks.Segment)) error {
	return n.Run(t.Context(), func(c ranks.Comm) {
		program(c, c.Map(page))
		c.Mark(0)
	})
}

// handOver passes 1000 bytes from rank 0 to rank 1, after a microsecond.
func handOver(got *int32, tally *ranks.Tally) func(ranks.Comm, ranks.Segment) {
	return func(c ranks.Comm, _ ranks.Segment) {
		c.BeginStep(0, tally)
		s := c.Map(page)
		buf, slot := holding(c, 250, 7-int32(c.Rank())), s.Buffer(64, data.Int32, 250)
		if c.Rank() == 0 {
			c.Compute(us)
			c.Copy(slot, buf)
			c.Set(s.Word(0), 1)
			return
		}
		c.Await(s.Word(0), 1)
		c.Copy(buf, slot)
		c.Collect(buf, func(memory []byte) { *got = data.View[int32](memory)[0] })
	}
}

func TestDataPassesThroughASegment(t *testing.T) {
	everyModel(t, func(t *testing.T, m machine.Machine) {
		var got int32
		var tally ranks.Tally
		with, without := newNode(t, m, 2, true), newNode(t, m, 2, false)
		require.NoError(t, with.run(t, handOver(&got, &tally)))
		assert.EqualValues(t, 7, got)
		assert.Equal(t, ranks.SharedTraffic{Fragments: 1, FlagWrites: 1, BytesCopied: 2000, SegmentBytes: 4096}, tally.Shared)

		require.NoError(t, without.run(t, handOver(nil, nil)))
		assert.Equal(t, with.ends, without.ends)
		if m.Model != machine.Hierarchical {
			assert.Equal(t, []sim.Time{us, us + us + 1000*ns}, with.ends, "a fragment costs α + nβ")
		}
	})
}

func TestASpinIsTracedToItsWrite(t *testing.T) {
	n := newNode(t, simtest.Hockney(), 2, true)
	require.NoError(t, n.run(t, handOver(new(int32), nil)))

	require.Len(t, n.trace.Segments, 1)
	region := n.trace.Segments[0].Region
	assert.Equal(t, page.Areas(), n.trace.Segments[0].Areas)
	assert.Equal(t, []trace.Write{{Word: trace.Place{Region: region}, Value: 1, Issued: us, Visible: us}}, n.trace.Writes)
	assert.Contains(t, n.trace.Spans, trace.Span{Rank: 1, Activity: trace.Spin, Message: trace.None, Write: 0, End: 2 * us})
	assert.Equal(t, trace.Place{Region: region, Offset: 64}, n.trace.Moves[len(n.trace.Moves)-2].From)
}

func TestAFlagIsSlowerAcrossSockets(t *testing.T) {
	m := machine.Default()
	for reader, level := range map[int]machine.Level{1: machine.SameNode, 2: machine.SameL3} {
		n := newNode(t, m, 3, false)
		require.NoError(t, n.run(t, func(c ranks.Comm, s ranks.Segment) {
			switch c.Rank() {
			case 0:
				c.Set(s.Word(0), 1) // from now on only these two ranks hold the line
				c.Compute(us - ns)
				c.Set(s.Word(0), 2)
			case reader:
				c.Await(s.Word(0), 2)
			}
		}))
		// The writer takes the line from the spinning reader, who then fetches it back.
		assert.Equal(t, us+2*m.Caches.Between[level].Latency, n.ends[reader])
	}
}

func TestAdditionsTakeTurnsInOrderOfTime(t *testing.T) {
	for _, m := range []machine.Machine{simtest.Hockney(), logGOPS()} {
		n := newNode(t, m, 4, false)
		require.NoError(t, n.run(t, func(c ranks.Comm, s ranks.Segment) {
			if c.Rank() == 0 {
				c.AwaitAtLeast(s.Word(0), 2)
				return
			}
			c.Compute(sim.Duration(3-c.Rank()) * ns) // the last rank comes first
			c.Add(s.Word(0), 1)
		}))
		assert.Equal(t, []sim.Time{3 * us, 3 * us, 2 * us, us}, n.ends)
	}
}

func TestCopiesShareMemoryBandwidth(t *testing.T) {
	m := machine.Default()
	m.Memory.Bandwidth = sim.GBps
	n := newNode(t, m, 5, false)
	require.NoError(t, n.run(t, func(c ranks.Comm, s ranks.Segment) {
		c.Copy(c.Alloc(data.Byte, 1000), s.Buffer(64, data.Byte, 1000))
	}))
	assert.Equal(t, []sim.Time{us, us, 2 * us, 2 * us, 3 * us}, n.ends, "each socket has its own memory")
}

func TestASegmentOutlivesARun(t *testing.T) {
	n := newNode(t, simtest.Hockney(), 2, false)
	for round := range int32(3) {
		require.NoError(t, n.run(t, func(c ranks.Comm, s ranks.Segment) {
			assert.EqualValues(t, round, s.Turn(0))
			c.Add(s.Word(0), 1)
			c.Await(s.Word(0), 2*round+2)
		}))
	}
}

func TestASpinningRankStillTakesMessages(t *testing.T) {
	everyModel(t, func(t *testing.T, m machine.Machine) {
		assert.NoError(t, newNode(t, m, 2, true).run(t, func(c ranks.Comm, s ranks.Segment) {
			if c.Rank() == 0 {
				c.Ssend(data.Buffer{}, 1)
				c.Set(s.Word(0), -1)
				return
			}
			request := c.Irecv(data.Buffer{}, 0)
			c.Await(s.Word(0), -1)
			c.Wait(request)
		}))
	})
}

func TestADeadlockNamesTheWord(t *testing.T) {
	err := newNode(t, simtest.Hockney(), 2, false).run(t, func(c ranks.Comm, s ranks.Segment) {
		if c.Rank() == 0 {
			c.Set(s.Word(8), 3)
			c.Recv(data.Buffer{}, 1)
		}
		c.Await(s.Word(8), 2)
	})
	assert.EqualError(t, err, "deadlock\n  rank 0 waits for a message from rank 1\n"+
		"  rank 1 waits for byte 8 of flag 0 of rank 1 to be 2, but it stays 3")
}

func TestMisuseOfASegment(t *testing.T) {
	for want, program := range map[string]func(ranks.Comm, ranks.Segment){
		"not in a shared segment":  func(c ranks.Comm, s ranks.Segment) { c.Set(s.Word(4094), 1) },
		"of a buffer of 4096":      func(c ranks.Comm, s ranks.Segment) { c.Copy(c.Alloc(data.Byte, 9), s.Buffer(4090, data.Byte, 9)) },
		"another rank gave it":     func(c ranks.Comm, _ ranks.Segment) { c.Map(shmmodel.Layout{Name: "page", Bytes: 8}) },
		"from 0 bytes to 4 GiB, n": func(c ranks.Comm, _ ranks.Segment) { c.Map(shmmodel.Layout{Bytes: sim.TiB}) },
	} {
		assert.ErrorContains(t, newNode(t, simtest.Hockney(), 2, false).run(t, program), want)
	}
	assert.ErrorContains(t, newNode(t, simtest.Hockney(), 65, false).run(t, func(ranks.Comm, ranks.Segment) {}), "on different nodes")
}
