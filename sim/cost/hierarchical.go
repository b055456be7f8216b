package cost

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// hierarchical charges each message from the ping-pong curve of its level,
// splits that time between sender, wire and receiver, and queues transfers on
// what they share. docs/accuracy.md gives the rules; node.go has those inside a
// node, and network.go those between nodes.
type hierarchical struct {
	machine   machine.Machine
	placement *machine.Placement
	fabric    *machine.Fabric
	orbit     *machine.Orbit // if the run is folded

	// The price of an empty message at each level, and of the last other size.
	empty, recent [machine.LevelCount]price

	ranks     []rankState
	inFlight  inFlight
	memories  []channel // by node, then NUMA domain
	links     []channel
	nics      []channel // both directions together; nil if they are independent
	dragonfly *dragonfly
	traffic   []traffic // by node

	numasPerNode uint32
	socketLevel  machine.Level // of the farthest ranks on one socket
	loadPerRank  float64
	linkPace     [machine.TierCount]sim.Pace
	messageGap   sim.Duration // on a NIC
	memoryPace   sim.Pace
	dramPace     sim.Pace
	detour       sim.Duration // from a socket without a NIC to one with
}

type rankState struct {
	outbox
	lastWriter int32        // to its queue, plus one
	lastReader int32        // of its memory
	uncached   float32      // the share of its buffers
	readers    sim.Resource // of its memory, by single copy
	writers    sim.Resource // to its queue
	drained    sim.Resource // when it has emptied its queue, if it does nothing else
}

// price is what a message of some size costs at some level, on an idle machine.
type price struct {
	size sim.Bytes
	// An eager message:
	send, flight, receive sim.Duration // flight runs from the start of send
	// A rendezvous, once the receiver has taken the request:
	setup, transfer sim.Duration
}

// A transfer is cut into chunks, which take turns with those of other transfers.
// After them comes an empty one, which waits for whatever passed the last: see channel.
const chunks = 4

func newHierarchical(m *machine.Machine, p *machine.Placement, orbit *machine.Orbit) *hierarchical {
	numas := m.Node.Sockets * m.Node.NumaPerSocket
	h := &hierarchical{
		machine: *m, placement: p, fabric: machine.NewFabric(m, p), orbit: orbit,
		ranks:        make([]rankState, simulated(p, orbit)),
		inFlight:     inFlight{make([][8]flight, 16)},
		numasPerNode: uint32(numas),
		socketLevel:  m.Node.Innermost(machine.SameSocket),
		loadPerRank:  1 / float64(max(m.Node.Cores()-2, 1)),
		memoryPace:   m.Memory.Bandwidth.Pace(),
		dramPace:     m.Memory.DRAMBandwidth.Pace() * sim.Pace(m.Node.NumaPerSocket),
	}
	if orbit != nil {
		h.fabric.Fold(orbit)
	}
	h.memories = make([]channel, p.Nodes()*numas)
	h.dragonfly, h.messageGap = newDragonfly(m, h.fabric), m.Network.MessageRate.Interval()
	if p.Nodes() < p.Ranks() {
		h.traffic = make([]traffic, p.Nodes())
	}
	h.links = make([]channel, h.fabric.Links())
	if m.Network.Duplex < 2 {
		h.nics = make([]channel, p.Nodes()*m.Network.NICs)
	}
	for tier := range machine.TierCount {
		h.linkPace[tier] = h.fabric.Capacity(tier).Pace()
	}
	h.detour = max(m.Levels[machine.SameNode].Latency-m.Levels[h.socketLevel].Latency, 0)
	for level := range machine.LevelCount {
		h.empty[level] = h.quote(level, 0)
	}
	h.recent = h.empty
	return h
}

func (h *hierarchical) Traits() Traits {
	return Traits{WorkStart: h.machine.Memory.WorkStart, DatatypeCost: h.machine.MPI.DatatypeCost, MapsFrom: h.machine.Memory.MapFrom}
}

func (h *hierarchical) Reset() {
	clear(h.ranks)
	clear(h.inFlight.sets)
	clear(h.memories)
	clear(h.links)
	clear(h.nics)
	clear(h.traffic)
	h.dragonfly.reset()
}

func (*hierarchical) NextSend(_ int32, now sim.Time) sim.Time { return now }

func (*hierarchical) NextReceive(_ int32, now sim.Time) sim.Time { return now }

func (*hierarchical) Compute(_ int32, d sim.Duration, now sim.Time) sim.Time { return now + d }

func (h *hierarchical) price(level machine.Level, n sim.Bytes) *price {
	if n == 0 {
		return &h.empty[level]
	}
	if h.recent[level].size != n {
		h.recent[level] = h.quote(level, n)
	}
	return &h.recent[level]
}

func (h *hierarchical) quote(level machine.Level, n sim.Bytes) price {
	if level == machine.Network {
		return h.quoteNetwork(n)
	}
	return h.quoteNode(level, n)
}

// ends are the places of a message's sender and receiver.
type ends struct {
	from, to machine.Address
	level    machine.Level
}

func (h *hierarchical) ends(m *Message) ends {
	from, to := h.placement.Address(int(m.Src)), h.placement.Address(int(m.Dst))
	return ends{from, to, h.placement.Between(from, to)}
}

func (h *hierarchical) Send(m *Message, now sim.Time, ledger *trace.Ledger) Departure {
	e, protocol := h.ends(m), &h.machine.SharedMemory.Protocol
	if e.level == machine.Network {
		protocol = &h.machine.Network.Protocol
	}
	carried := m.Bytes
	if m.Rendezvous = protocol.IsRendezvous(m.Bytes, m.Blocking) && m.Src != m.Dst; m.Rendezvous {
		carried = 0 // only the request goes now
	}

	d := Departure{Free: now, Arrival: now, Done: now}
	if e.level == machine.Network {
		d = h.sendOverNetwork(e, carried, now, ledger)
	} else if m.Src != m.Dst {
		d = h.sendInNode(m, e, carried, now)
	}
	d.Arrival = h.inFlight.keepOrder(&h.ranks[m.Src].outbox, m, now, d.Arrival)
	if m.Rendezvous || m.Synchronous {
		d.Done = sim.Never
	}
	return d
}

func (h *hierarchical) Receive(m *Message, now sim.Time, ledger *trace.Ledger) Leg {
	if m.Src == m.Dst {
		end := h.Work(m.Dst, trace.Copy, m.Bytes, now) + h.machine.Memory.WorkStart
		return Leg{End: end, Busy: true, Last: true, Acked: end}
	}
	var leg Leg
	if e := h.ends(m); e.level == machine.Network {
		leg = h.receiveFromNetwork(m, e, now, ledger)
	} else {
		leg = h.receiveInNode(m, e, now, ledger)
	}
	m.Legs++
	return leg
}
