package cost_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// Each rule of each model has a test here. Its expected time is worked out by
// hand from the machine below, and never copied from a run.

const (
	ns = sim.Nanosecond
	us = sim.Microsecond

	// instant is so fast that bytes take no time.
	instant sim.Rate = 1e21
	// long is the size of a message that goes by rendezvous.
	long = 40_000
)

// nsPerByte is the rate at which a byte takes that many nanoseconds.
func nsPerByte(pace sim.Rate) sim.Rate { return sim.GBps / pace }

// round is a machine of round numbers, on which nothing in a node disturbs
// anything else. A test turns on the rule that it is about.
//
//	from rank 0 to  level    latency  eager, from 512 B  single copy
//	1 to 3          l3        400 ns  latency + n ns     2000 + n/2 ns
//	4 to 7          numa      800 ns  the same           the same
//	8 to 15         socket   1200 ns
//	16 to 31        node     1600 ns
//	32 and up       network  1000 ns  1000 + n ns, from 100 B
func round() machine.Machine {
	m := machine.Machine{
		Model:   machine.Hierarchical,
		Node:    machine.Node{Sockets: 2, NumaPerSocket: 2, L3PerNuma: 2, CoresPerL3: 4},
		Latency: 1000 * ns, Bandwidth: nsPerByte(1),
		Network: machine.Interconnect{
			Curve:        machine.Curve{{Size: 8, Time: 1000 * ns}, {Size: 100, Time: 1100 * ns}, {Size: 200, Time: 1200 * ns}},
			ProtocolCost: 1, SendOverhead: 200 * ns, ReceiveOverhead: 100 * ns, CopyRate: nsPerByte(0.1),
			NICs: 1, NICCapacity: 1, Duplex: 2,
			Topology: machine.FatTree, NodesPerSwitch: 4, SwitchesPerGroup: 2, HopLatency: 1000 * ns,
			Oversubscription: 1, GroupOversubscription: 1,
		},
		SharedMemory: machine.SharedMemory{SenderLatencyShare: 0.1, SenderCopyShare: 0.6, EagerTraffic: 1, EagerCrossing: 1, CrossSocket: 1},
		Caches:       machine.Caches{Overlap: 1},
		Memory: machine.Memory{
			CopyRate: nsPerByte(1), ReduceRate: nsPerByte(2), CachePerCore: 1e6,
			Bandwidth: instant, UncachedRate: instant, DRAMBandwidth: instant, MapRate: nsPerByte(10),
		},
	}
	m.Network.Protocol = machine.Protocol{RendezvousFrom: 20_000, BlockingRendezvousFrom: 30_000}
	m.SharedMemory.Protocol = m.Network.Protocol
	for level := range machine.Network {
		distance := sim.Duration(level + 1)
		m.Levels[level] = machine.Link{
			Curve:   machine.Curve{{Size: 8, Time: 400 * ns}, {Size: 512, Time: 912 * ns}, {Size: 1024, Time: 1424 * ns}},
			Latency: distance * 400 * ns, Step: 512 * ns, EagerBandwidth: nsPerByte(1),
			Setup: 2000 * ns, Bandwidth: nsPerByte(0.5),
		}
		m.Caches.Between[level] = machine.CacheLink{
			Latency: distance * 50 * ns, ReadRate: nsPerByte(2 * sim.Rate(distance)), WriteRate: nsPerByte(3 * sim.Rate(distance)),
		}
	}
	return m
}

// model drives a cost.Model without the engine.
type model struct{ cost.Model }

// newModel places ranks by core, perNode to a node, or as many as fit if that is 0.
func newModel(t *testing.T, m machine.Machine, size, perNode int) model {
	t.Helper()
	placement, err := machine.Place(m.Node, size, perNode, machine.ByCore)
	require.NoError(t, err)
	made, err := cost.New(&m, placement)
	require.NoError(t, err)
	return model{made}
}

// fullNodes is two nodes with a rank on every core.
func fullNodes(t *testing.T, m machine.Machine) model {
	t.Helper()
	return newModel(t, m, 2*m.Node.Cores(), 0)
}

// eager is a message of n bytes.
func eager(src, dst int32, n sim.Bytes) cost.Message {
	return cost.Message{Src: src, Dst: dst, Bytes: n}
}

// synchronous is an eager message whose sender waits.
func synchronous(src, dst int32, n sim.Bytes) cost.Message {
	return cost.Message{Src: src, Dst: dst, Bytes: n, Synchronous: true}
}

// rendezvous is a long message, as Send leaves it.
func rendezvous(src, dst int32) cost.Message {
	return cost.Message{Src: src, Dst: dst, Bytes: long, Rendezvous: true}
}

// sendAt starts messages, and returns the departure of the last.
func (m model) sendAt(now sim.Time, messages ...cost.Message) (last cost.Departure) {
	for _, message := range messages {
		last = m.Send(&message, now, nil)
	}
	return last
}

func (m model) send(messages ...cost.Message) cost.Departure { return m.sendAt(0, messages...) }

// legs takes messages from time 0 to their ends, each leg in its turn as the
// engine does, and returns the legs of the last message.
func (m model) legs(messages ...cost.Message) (last []cost.Leg) {
	next := make([]sim.Time, len(messages))
	for now := sim.Time(0); now != sim.Never; now = slices.Min(next) {
		i := slices.Index(next, now)
		leg := m.Receive(&messages[i], now, nil)
		if next[i] = leg.End; leg.Last {
			next[i] = sim.Never
		}
		if i == len(messages)-1 {
			last = append(last, leg)
		}
	}
	return last
}

// receive is the last of the legs.
func (m model) receive(messages ...cost.Message) cost.Leg {
	legs := m.legs(messages...)
	return legs[len(legs)-1]
}

// outgrow gives a rank buffers of twice its share of the cache, of which 3/4 are then out of it.
func (m model) outgrow(rank int32) model {
	m.Hold(rank, 2e6)
	return m
}

// simulate returns when each rank ends a program. The trace may be nil.
func simulate(t *testing.T, m machine.Machine, size, perNode int, record *trace.Trace, program ranks.Program) []sim.Time {
	t.Helper()
	ends := make([]sim.Time, size)
	world := simtest.World(t, m, size, perNode, machine.ByCore, ranks.Config{Trace: record, OnMark: func(rank, _ int, at sim.Time) { ends[rank] = at }})
	require.NoError(t, world.Run(t.Context(), func(c ranks.Comm) {
		c.BeginStep(0, nil)
		program(c)
		c.Mark(0)
	}))
	return ends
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
