package cost_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

func TestEachEndPaysAnOverheadAndCopies(t *testing.T) {
	for name, test := range map[string]struct {
		overhead             sim.Duration // further, at each end
		bytes                sim.Bytes
		send, whole, receive sim.Time
	}{
		"overheads":           {0, 0, 200, 1000, 100},
		"copying":             {0, 1000, 200 + 1000/10, 2000, 100 + 1000/10},
		"at most 45 per cent": {us, 1000, 1200 + 1000/10, 2000, 2000 * 45 / 100},
		"at most all of it":   {us, 0, 1000, 1000, 1000 * 45 / 100},
	} {
		t.Run(name, func(t *testing.T) {
			m := round()
			m.Network.SendOverhead += test.overhead
			m.Network.ReceiveOverhead += test.overhead
			model, message := fullNodes(t, m), eager(0, 32, test.bytes)
			assert.Equal(t, cost.Departure{Free: test.send * ns, Arrival: (test.whole - test.receive) * ns, Done: test.send * ns}, model.send(message))
			assert.Equal(t, cost.Leg{End: test.receive * ns, Busy: true, Last: true}, model.receive(message))
		})
	}
}

func TestASendersCopyOverlapsTheTransfer(t *testing.T) {
	m := round()
	m.Network.CopyRate = nsPerByte(1)
	assert.Equal(t, (200+1000*45/100)*ns, fullNodes(t, m).send(eager(0, 32, 1000)).Free)
}

func TestLatencyGrowsWithHops(t *testing.T) {
	for topology, want := range map[machine.Topology][3]sim.Time{
		machine.OneSwitch: {us, us, us},
		machine.FatTree:   {us, 3 * us, 15 * us}, // 1, 3 and 5 switches
		machine.Dragonfly: {us, 2 * us, 14 * us}, // 1, 2 and 4
	} {
		m := round()
		m.Network.Topology, m.Network.GroupLatency = topology, 10*us
		for i, node := range []int32{3, 7, 8} {
			assert.Equal(t, want[i]-100*ns, newModel(t, m, 12, 1).send(eager(0, node, 0)).Arrival, topology)
		}
	}
}

func TestASocketWithoutANICMakesADetour(t *testing.T) {
	usual := func(*machine.Machine) {}
	for name, test := range map[string]struct {
		change   func(*machine.Machine)
		src, dst int32
		detour   sim.Duration
	}{
		"the sender's":          {usual, 16, 32, 1600 - 1200},
		"the receiver's":        {usual, 0, 48, 1600 - 1200},
		"both":                  {usual, 16, 48, 2 * (1600 - 1200)},
		"not with a NIC each":   {func(m *machine.Machine) { m.Network.NICs = 2 }, 16, 48, 0},
		"never a short cut":     {func(m *machine.Machine) { m.Levels[machine.SameNode].Latency = 1100 * ns }, 16, 48, 0},
		"a socket of one cache": {func(m *machine.Machine) { m.Node.NumaPerSocket, m.Node.L3PerNuma = 1, 1 }, 4, 8, 1600 - 400},
	} {
		t.Run(name, func(t *testing.T) {
			m := round()
			test.change(&m)
			assert.Equal(t, (900+test.detour)*ns, fullNodes(t, m).send(eager(test.src, test.dst, 0)).Arrival)
		})
	}
}

// From the far socket of node 0 to node 4, a message passes two more switches and makes a detour.
const (
	farSrc, farDst = 16, 4 * 32
	hops           = 2 * 1000
	reply          = 1000 + hops + 400
)

func TestASynchronousSenderWaitsForAReply(t *testing.T) {
	const received = 100 + 1000/10
	want := cost.Leg{End: received * ns, Busy: true, Last: true, Acked: (received + reply) * ns}
	assert.Equal(t, want, newModel(t, round(), farDst+1, 0).receive(synchronous(farSrc, farDst, 1000)))
}

func TestTheNICFetchesALongMessageInFourChunks(t *testing.T) {
	for name, test := range map[string]struct {
		whole        sim.Duration // on the curve
		nicCapacity  float64
		setup, chunk sim.Duration
	}{
		"what the bytes do not need is setup": {1000 + 500 + long, 1, 500, long / 4},
		"as fast as the curve":                {1000 + long/2, 2, 0, long / 2 / 4},
		"but never faster than the NIC":       {1000 + long/2, 1, 0, long / 4},
	} {
		t.Run(name, func(t *testing.T) {
			m := round()
			m.Network.Curve = machine.Curve{{Size: 8, Time: us}, {Size: long, Time: test.whole * ns}, {Size: 2 * long, Time: (test.whole + long) * ns}}
			m.Network.NICCapacity = test.nicCapacity
			asked := 100 + test.setup + 2*hops // there and back
			legs := newModel(t, m, farDst+1, 0).legs(rendezvous(farSrc, farDst))
			assert.Equal(t, (asked+4*test.chunk+reply)*ns, legs[len(legs)-1].Acked)
			for i := range legs {
				legs[i].Acked = 0
			}
			assert.Equal(t, []cost.Leg{
				{End: 100 * ns, Busy: true}, // only the request needs the CPU
				{End: asked * ns},
				{End: (asked + test.chunk) * ns},
				{End: (asked + 2*test.chunk) * ns},
				{End: (asked + 3*test.chunk) * ns},
				{End: (asked + 4*test.chunk) * ns},
				{End: (asked + 4*test.chunk) * ns, Last: true}, // nothing has passed it
			}, legs)
		})
	}
}

// A NIC needs 600 ns for each message, and 400 ns of its time for both directions.
func TestBothDirectionsShareTheMessageRate(t *testing.T) {
	m := round()
	m.Network.MessageRate, m.Network.Duplex = 1e9/600.0, 1.5
	in, out := eager(1, 0, 0), eager(0, 1, 0)
	alone := newModel(t, m, 2, 1).send(in).Arrival
	assert.Equal(t, alone+(4*400-600)*ns, newModel(t, m, 2, 1).send(in, out, in, out).Arrival)
}

// Two nodes send to a third at once. The second message is late by the time
// from when it wants the NIC until the first leaves it.
func TestEagerMessagesQueueOnLinks(t *testing.T) {
	for name, test := range map[string]struct {
		sendOverhead  sim.Duration
		first, second sim.Bytes
		late          sim.Duration
	}{
		"for the bytes of the first": {200, 256, 256, 256},
		"however short":              {200, 20, 20, 20},
		"once the sender is done":    {200, 1000, 2000, (300 + 1000) - 400},
		// Alone they arrive at 1800 and 2700, and their senders are done at 900 and 1000.
		"sooner, to arrive in time": {800, 1000, 2000, 1800 - (2700 - 2000)},
		// The first arrives at 9900, and would have to start at −100.
		"never before the send": {200, 10_000, 1000, 10_000 - 300},
	} {
		t.Run(name, func(t *testing.T) {
			m := round()
			m.Network.SendOverhead = test.sendOverhead * ns
			first, second := eager(1, 0, test.first), eager(2, 0, test.second)
			want := newModel(t, m, 3, 1).sendAt(us, second)
			want.Arrival += test.late * ns
			assert.Equal(t, want, newModel(t, m, 3, 1).sendAt(us, first, second))
		})
	}
}

func TestAFullDuplexNICSendsPastWhatItReceives(t *testing.T) {
	model := newModel(t, round(), 4, 1)
	model.send(eager(1, 0, 1000), eager(2, 0, 1000), eager(3, 0, 1000))
	assert.Equal(t, (2000-200)*ns, model.send(eager(0, 1, 1000)).Arrival)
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
		"apart":                       {perNode: 1, pairs: []int{0, 1, 2, 3}, milliseconds: 1},
		"three into one NIC":          {perNode: 1, pairs: []int{1, 0, 2, 0, 3, 0}, milliseconds: 3, queuedOn: "NIC"},
		"one NIC out to three":        {perNode: 1, pairs: []int{0, 1, 0, 2, 0, 3}, milliseconds: 3, queuedOn: "NIC"},
		"three into a double NIC":     {func(n *machine.Interconnect) { n.NICCapacity = 2 }, 1, []int{1, 0, 2, 0, 3, 0}, 3 / 2.0, "NIC"},
		"four out of one NIC":         {perNode: 4, pairs: []int{0, 4, 1, 5, 2, 6, 3, 7}, milliseconds: 4, queuedOn: "NIC"},
		"four out of two NICs":        {func(n *machine.Interconnect) { n.NICs = 2 }, 4, []int{0, 4, 1, 5, 2, 6, 3, 7}, 2, "NIC"},
		"four out of four NICs":       {func(n *machine.Interconnect) { n.NICs = 4 }, 4, []int{0, 4, 1, 5, 2, 6, 3, 7}, 1, ""},
		"full duplex":                 {perNode: 1, pairs: []int{0, 1, 1, 0}, milliseconds: 1},
		"half duplex":                 {func(n *machine.Interconnect) { n.Duplex = 1 }, 1, []int{0, 1, 1, 0}, 2, "NIC"},
		"half duplex on a double NIC": {func(n *machine.Interconnect) { n.Duplex, n.NICCapacity = 1, 2 }, 1, []int{0, 1, 1, 0}, 1, ""},
		"partly duplex":               {func(n *machine.Interconnect) { n.Duplex = 1.6 }, 1, []int{0, 1, 1, 2}, 2 / 1.6, "NIC"},
		"a full tree":                 {perNode: 1, pairs: []int{0, 4, 1, 5, 2, 6, 3, 7}, milliseconds: 1},
		"a tree of 4 to 1":            {func(n *machine.Interconnect) { n.Oversubscription = 4 }, 1, []int{0, 4, 1, 5, 2, 6, 3, 7}, 4, "switch uplink"},
		"two flows at 2 to 1":         {func(n *machine.Interconnect) { n.Oversubscription = 2 }, 1, []int{0, 4, 1, 5}, 1, ""},
		"within a switch":             {func(n *machine.Interconnect) { n.Oversubscription = 4 }, 1, []int{0, 1, 2, 3}, 1, ""},
		"between groups": {func(n *machine.Interconnect) { n.Topology, n.GroupOversubscription = machine.Dragonfly, 8 },
			1, []int{0, 8, 1, 9, 4, 12}, 3, "group link"},
		"within a group": {func(n *machine.Interconnect) { n.Topology, n.GroupOversubscription = machine.Dragonfly, 8 },
			1, []int{0, 4, 1, 5, 2, 6}, 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			m := round()
			m.Node = machine.Node{Sockets: 1, NumaPerSocket: 1, L3PerNuma: 1, CoresPerL3: 4}
			if test.change != nil {
				test.change(&m.Network)
			}
			record := new(trace.Trace)
			ends := simulate(t, m, 16, test.perNode, record, flows(megabyte, test.pairs...))
			assert.InDelta(t, test.milliseconds*1000, slices.Max(ends).Microseconds(), 25)

			var queuedOn string
			for _, message := range record.Messages {
				accounted := message.Transfer.Wire
				for _, delay := range message.Transfer.Queued {
					if accounted += delay.Time; delay.Time > 25*us {
						queuedOn = delay.Resource
					}
				}
				assert.InDelta(t, (message.Delivered - message.Handled).Microseconds(), accounted.Microseconds(), 10)
			}
			assert.Equal(t, test.queuedOn, queuedOn)
		})
	}
}

func TestAHeaderTakesTimeOnALink(t *testing.T) {
	m := round()
	m.Network.Header = 40
	assert.Equal(t, 900*ns, newModel(t, m, 3, 1).send(eager(1, 0, 0)).Arrival, "the latency includes its own")
	assert.Equal(t, (900+40)*ns, newModel(t, m, 3, 1).send(eager(1, 0, 0), eager(2, 0, 0)).Arrival, "but not another's")
}

// On an idle machine, an empty message arrives after 900 ns.
func TestANICHasAMessageRate(t *testing.T) {
	for name, test := range map[string]struct {
		rate     machine.PerSecond
		messages []cost.Message
		arrival  sim.Time
	}{
		"the latency includes one": {2e6, []cost.Message{eager(1, 0, 0)}, 900},
		"unless it is too short":   {0.5e6, []cost.Message{eager(1, 0, 0)}, 2000},
		"three in":                 {2e6, []cost.Message{eager(1, 0, 0), eager(2, 0, 0), eager(3, 0, 0)}, 900 + 2*500},
		"two out":                  {2e6, []cost.Message{eager(0, 1, 0), eager(0, 2, 0)}, 900 + 500},
		"a switch has none":        {2e6, []cost.Message{eager(0, 4, 0), eager(1, 5, 0)}, 900 + hops},
		"0 is no limit":            {0, []cost.Message{eager(1, 0, 0), eager(2, 0, 0)}, 900},
	} {
		t.Run(name, func(t *testing.T) {
			m := round()
			m.Network.MessageRate = test.rate
			assert.Equal(t, test.arrival*ns, newModel(t, m, 8, 1).send(test.messages...).Arrival)
		})
	}
}

// A group has eight nodes, and its cables take 1 ns a byte. Among three groups,
// a pair has half of them. Bytes wait for those for at most one hop, 1000 ns.
func TestADragonflyHasALinkForEachPairOfGroups(t *testing.T) {
	m := round()
	m.Network.Topology, m.Network.GroupOversubscription = machine.Dragonfly, 8
	for name, test := range map[string]struct {
		groups   int
		messages []cost.Message
		late     sim.Duration // the last, against a dragonfly with cables to spare
	}{
		"one pair has all cables": {2, []cost.Message{eager(0, 8, 500)}, 0},
		"or its share":            {3, []cost.Message{eager(0, 8, 500)}, 2*500 - 500},
		"the rest makes a detour": {3, []cost.Message{eager(0, 8, 4000)}, 1000},
		// The pair's link carries 2500 of the 4000 bytes. The rest leaves the third
		// group from 500 ns on, and the second message wants to at 300 ns.
		"which loads a third group": {3, []cost.Message{eager(0, 8, 4000), eager(17, 1, 1000)}, 500 + 1500 - 300},
	} {
		t.Run(name, func(t *testing.T) {
			ample := m
			ample.Network.GroupOversubscription = 1
			want := newModel(t, ample, 8*test.groups, 1).send(test.messages...).Arrival + test.late*ns
			assert.Equal(t, want, newModel(t, m, 8*test.groups, 1).send(test.messages...).Arrival)
		})
	}
}
