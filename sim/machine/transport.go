package machine

import "github.com/collsim/collsim/sim"

// Transport is the software that carries Open MPI's messages. It decides from
// which size a sender waits for its receiver.
type Transport string

// The transports. UCX needs Mellanox hardware; without that, vader carries the
// messages inside a node, and TCP or libfabric those between nodes.
const (
	UCX       Transport = "ucx"
	Vader     Transport = "vader"
	TCP       Transport = "tcp"
	Libfabric Transport = "libfabric"
)

// Protocol is the limits of a transport.
type Protocol struct {
	Transport Transport
	// From these sizes a non-blocking send and a blocking one go by rendezvous.
	RendezvousFrom, BlockingRendezvousFrom sim.Bytes
	// QueueSlots, if not 0, is how many fragments a rank's queue in shared memory holds.
	QueueSlots int
}

// SlotBytes is the most that one of the QueueSlots holds.
const SlotBytes sim.Bytes = 8256

// NetworkProtocol is a transport's defaults between nodes.
func (t Transport) NetworkProtocol() Protocol {
	switch t {
	case TCP:
		return t.withLimit(64 * sim.KiB)
	case Libfabric: // the limit differs by provider; this one is EFA's
		return t.withLimit(64*sim.KiB + 1)
	}
	return Protocol{Transport: t, RendezvousFrom: 16 * sim.KiB, BlockingRendezvousFrom: 256 * sim.KiB}
}

// NodeProtocol is a transport's defaults inside a node.
func (t Transport) NodeProtocol() Protocol {
	if t == Vader {
		return t.withLimit(4 * sim.KiB)
	}
	return Protocol{Transport: t, RendezvousFrom: 16 * sim.KiB, BlockingRendezvousFrom: 256 * sim.KiB, QueueSlots: 64}
}

func (t Transport) withLimit(n sim.Bytes) Protocol {
	return Protocol{Transport: t, RendezvousFrom: n, BlockingRendezvousFrom: n}
}

// IsRendezvous reports whether a send of n bytes waits for its receiver.
func (p *Protocol) IsRendezvous(n sim.Bytes, blocking bool) bool {
	if blocking {
		return n >= p.BlockingRendezvousFrom
	}
	return n >= p.RendezvousFrom
}

// SetRendezvousFrom gives all sends one limit, between nodes and inside them.
func (m *Machine) SetRendezvousFrom(n sim.Bytes) {
	for _, p := range []*Protocol{&m.Network.Protocol, &m.SharedMemory.Protocol} {
		p.RendezvousFrom, p.BlockingRendezvousFrom = n, n
	}
}
