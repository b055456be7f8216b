package cost_test

import (
	"math/rand/v2"
	"slices"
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
)

const us = sim.Microsecond

// simulate returns when each rank ends a program, and the trace.
func simulate(t *testing.T, m machine.Machine, size, perNode int, by machine.Mapping, program ranks.Program) ([]sim.Time, *trace.Trace) {
	t.Helper()
	ends, record := make([]sim.Time, size), new(trace.Trace)
	world := simtest.World(t, m, size, perNode, by, ranks.Config{Trace: record, OnMark: func(rank, _ int, at sim.Time) { ends[rank] = at }})
	require.NoError(t, world.Run(t.Context(), func(c ranks.Comm) {
		c.BeginStep(0, nil)
		program(c)
		c.Mark(0)
	}))
	return ends, record
}

// flows sends n bytes from each even entry of a list of ranks to the next entry.
func flows(n int64, pairs ...int) ranks.Program {
	return func(c ranks.Comm) {
		var requests []ranks.Request
		for pair := range slices.Chunk(pairs, 2) {
			if c.Rank() == pair[0] {
				requests = append(requests, c.Isend(c.Alloc(data.Byte, n), pair[1]))
			}
			if c.Rank() == pair[1] {
				requests = append(requests, c.Irecv(c.Alloc(data.Byte, n), pair[0]))
			}
		}
		c.WaitAll(requests...)
	}
}

func TestOneMessageTakesThePingPongTime(t *testing.T) {
	curve := machine.Curve{
		{Size: 8, Time: us}, {Size: 1 << 10, Time: 2 * us}, {Size: 64 << 10, Time: 20 * us}, {Size: 128 << 10, Time: 38 * us},
		{Size: 256 << 10, Time: 40 * us}, {Size: 512 << 10, Time: 70 * us}, {Size: 1 << 20, Time: 150 * us},
	}
	m := machine.Default()
	m.SetNetworkCurve(curve)
	m.Levels[machine.SameL3].SetCurve(curve)
	for _, perNode := range []int{1, 2} {
		for _, sample := range curve {
			ends, _ := simulate(t, m, 2, perNode, machine.ByCore, func(c ranks.Comm) {
				if buf := c.Alloc(data.Byte, int64(sample.Size)); c.Rank() == 0 {
					c.Send(buf, 1)
				} else {
					c.Recv(buf, 0)
				}
			})
			assert.InEpsilon(t, sample.Time.Microseconds(), ends[1].Microseconds(), 0.01, "%v, %d ranks a node", sample.Size, perNode)
		}
	}
}

// plain has 1 µs of latency, 1 µs a hop and 1 GB/s, and no other cost between nodes.
func plain(topology machine.Topology) machine.Machine {
	m := machine.Default()
	m.Node = machine.Node{Sockets: 1, NumaPerSocket: 1, L3PerNuma: 1, CoresPerL3: 4}
	m.SetNetworkCurve(machine.Curve{{Size: 8, Time: us}, {Size: 1e6 + 8, Time: 1001 * us}})
	n := &m.Network
	n.SendOverhead, n.ReceiveOverhead, n.HopLatency, n.Duplex = 0, 0, us, 2
	n.Topology, n.NodesPerSwitch, n.SwitchesPerGroup = topology, 4, 2
	return m
}

func TestLatencyGrowsWithHops(t *testing.T) {
	for topology, want := range map[machine.Topology][3]sim.Time{
		machine.OneSwitch: {us, us, us},
		machine.FatTree:   {us, 3 * us, 15 * us}, // 1, 3 and 5 switches
		machine.Dragonfly: {us, 2 * us, 14 * us}, // 1, 2 and 4
	} {
		m := plain(topology)
		m.Network.GroupLatency = 10 * us
		ends, _ := simulate(t, m, 12, 1, machine.ByCore, flows(0, 0, 3, 0, 7, 0, 8))
		assert.Equal(t, want, [3]sim.Time{ends[3], ends[7], ends[8]}, topology)
	}
}

func TestTransfersShareLinks(t *testing.T) {
	const megabyte = 1e6 // alone, it takes a millisecond
	for name, test := range map[string]struct {
		change       func(*machine.Interconnect)
		perNode      int
		pairs        []int
		milliseconds float64
		queuedOn     string
	}{
		"apart":                 {perNode: 1, pairs: []int{0, 1, 2, 3}, milliseconds: 1},
		"three into one NIC":    {perNode: 1, pairs: []int{1, 0, 2, 0, 3, 0}, milliseconds: 3, queuedOn: "NIC"},
		"four out of one NIC":   {perNode: 4, pairs: []int{0, 4, 1, 5, 2, 6, 3, 7}, milliseconds: 4, queuedOn: "NIC"},
		"four out of two NICs":  {func(n *machine.Interconnect) { n.NICs = 2 }, 4, []int{0, 4, 1, 5, 2, 6, 3, 7}, 2, "NIC"},
		"four out of four NICs": {func(n *machine.Interconnect) { n.NICs = 4 }, 4, []int{0, 4, 1, 5, 2, 6, 3, 7}, 1, ""},
		"full duplex":           {perNode: 1, pairs: []int{0, 1, 1, 0}, milliseconds: 1},
		"half duplex":           {func(n *machine.Interconnect) { n.Duplex = 1 }, 1, []int{0, 1, 1, 0}, 2, "NIC"},
		"a full tree":           {perNode: 1, pairs: []int{0, 4, 1, 5, 2, 6, 3, 7}, milliseconds: 1},
		"a tree of 4 to 1":      {func(n *machine.Interconnect) { n.Oversubscription = 4 }, 1, []int{0, 4, 1, 5, 2, 6, 3, 7}, 4, "switch uplink"},
		"two flows at 2 to 1":   {func(n *machine.Interconnect) { n.Oversubscription = 2 }, 1, []int{0, 4, 1, 5}, 1, ""},
		"within a switch":       {func(n *machine.Interconnect) { n.Oversubscription = 4 }, 1, []int{0, 1, 2, 3}, 1, ""},
		"between groups": {func(n *machine.Interconnect) { n.Topology, n.GroupOversubscription = machine.Dragonfly, 8 },
			1, []int{0, 8, 1, 9, 4, 12}, 3, "group link"},
		"within a group": {func(n *machine.Interconnect) { n.Topology, n.GroupOversubscription = machine.Dragonfly, 8 },
			1, []int{0, 4, 1, 5, 2, 6}, 1, ""},
	} {
		m := plain(machine.FatTree)
		if test.change != nil {
			test.change(&m.Network)
		}
		ends, record := simulate(t, m, 16, test.perNode, machine.ByCore, flows(megabyte, test.pairs...))
		assert.InDelta(t, test.milliseconds*1000, slices.Max(ends).Microseconds(), 25, name)

		var queuedOn string
		for _, message := range record.Messages {
			accounted := message.Transfer.Wire
			for _, delay := range message.Transfer.Queued {
				if accounted += delay.Time; delay.Time > 25*us {
					queuedOn = delay.Resource
				}
			}
			assert.InDelta(t, (message.Delivered - message.Handled).Microseconds(), accounted.Microseconds(), 10, name)
		}
		assert.Equal(t, test.queuedOn, queuedOn, name)
	}
}

func TestReadersOfOneRankSlowEachOther(t *testing.T) {
	m := machine.Default()
	alone, _ := simulate(t, m, 9, 0, machine.ByCore, flows(1<<19, 0, 1))
	together, _ := simulate(t, m, 9, 0, machine.ByCore, flows(1<<19, 0, 1, 0, 2, 0, 3, 0, 4))
	assert.InEpsilon(t, 4, float64(slices.Max(together))/float64(slices.Max(alone)), 0.1)
}

func TestLocalWork(t *testing.T) {
	m := machine.Default()
	m.Node = machine.Node{Sockets: 1, NumaPerSocket: 1, L3PerNuma: 1, CoresPerL3: 8}
	m.Memory = machine.Memory{
		Bandwidth: 100 * sim.GBps, CopyRate: 10 * sim.GBps, CachePerCore: sim.MiB, UncachedRate: 2 * sim.GBps,
		DRAMBandwidth: 4 * sim.GBps, MapFrom: 32 * sim.MiB, MapRate: sim.GBps,
	}
	for name, test := range map[string]struct {
		ranks        int
		bytes        int64
		scratch      bool
		microseconds float64
	}{
		"in cache":         {1, 1e6, true, 100},
		"out of cache":     {1, 1e9, false, 500_000},
		"sharing the DRAM": {8, 1e9, false, 2_000_000},
		"into new pages":   {1, 1e9, true, 1_500_000},
	} {
		ends, _ := simulate(t, m, test.ranks, 0, machine.ByCore, func(c ranks.Comm) {
			src := c.Alloc(data.Byte, test.bytes)
			if test.scratch {
				c.BeginCall()
			}
			c.Copy(c.AllocLike(src), src)
		})
		assert.InEpsilon(t, test.microseconds, slices.Max(ends).Microseconds(), 0.001, name)
	}
}

func TestARankSendsToItself(t *testing.T) {
	m := machine.Default()
	ends, _ := simulate(t, m, 1, 0, machine.ByCore, flows(20_000, 0, 0))
	assert.Equal(t, m.Memory.CopyRate.Time(20_000)+m.Memory.WorkStart, ends[0])
}

func TestMessagesNeverOvertake(t *testing.T) {
	const size = 200
	m := machine.Default()
	m.Network.NodesPerSwitch, m.Network.Oversubscription = 2, 4
	placement, err := machine.Place(m.Node, size, 8, machine.BySocket)
	require.NoError(t, err)
	model, err := cost.New(&m, placement)
	require.NoError(t, err)

	random, now, heldBack := rand.New(rand.NewPCG(1, 2)), sim.Time(0), 0
	latest := map[[2]int32]sim.Time{}
	for range 100_000 {
		now += sim.Time(random.IntN(20_000))
		message := cost.Message{Src: random.Int32N(10), Dst: random.Int32N(size), Bytes: 1 << random.IntN(20), Blocking: random.IntN(2) == 0}
		arrival, pair := model.Send(&message, now, nil).Arrival, [2]int32{message.Src, message.Dst}
		require.GreaterOrEqual(t, arrival, latest[pair])
		if arrival == latest[pair] {
			heldBack++
		}
		latest[pair] = arrival
	}
	assert.Greater(t, heldBack, 100, "the test must provoke overtaking")
}

func TestOtherPairsDoOvertake(t *testing.T) {
	m := plain(machine.OneSwitch)
	ends, _ := simulate(t, m, 3, 1, machine.ByCore, func(c ranks.Comm) {
		flows(10_000, 0, 1)(c)
		flows(0, 0, 2)(c)
	})
	assert.Less(t, ends[2], ends[1])
}
