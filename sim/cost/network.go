package cost

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

const (
	// Each end's CPU takes at most this share of a message's one-way time.
	maxOverheadShare = 0.45
	// Shorter messages slip between the packets of others.
	usesLinksFrom = 256
)

func (h *hierarchical) quoteNetwork(n sim.Bytes) price {
	m := &h.machine
	whole, copying := m.NetworkTime(n), m.Network.CopyRate.Time(n)
	most := whole.Scale(maxOverheadShare)
	receive := min(m.Network.ReceiveOverhead+copying, most)
	transfer := min(m.Bandwidth.Time(n), whole-m.Latency)
	return price{
		size:     n,
		send:     min(m.Network.SendOverhead+copying, most),
		flight:   whole - receive,
		receive:  receive,
		setup:    whole - m.Latency - transfer,
		transfer: transfer,
	}
}

// distance is a route's latency beyond that between the nearest sockets of two
// nodes on one switch.
func (h *hierarchical) distance(e ends, route *machine.Route) sim.Duration {
	d := h.fabric.Delay(route)
	if !h.fabric.HasNIC(h.placement.Seat(e.from).Socket) {
		d += h.detour
	}
	if !h.fabric.HasNIC(h.placement.Seat(e.to).Socket) {
		d += h.detour
	}
	return d
}

// cross queues a passage on each link of a route.
func (h *hierarchical) cross(way *passage, route *machine.Route) {
	wire := way.unhindered - way.start
	for tier := range route.Tiers {
		need := wire.Scale(h.linkShare[tier])
		way.use(&h.links[route.Out[tier]], tier.String(), need)
		way.use(&h.links[route.In[tier]], tier.String(), need)
	}
	if h.nics != nil {
		need := wire.Scale(h.linkShare[machine.NIC] / h.machine.Network.Duplex)
		way.use(&h.nics[route.Out[machine.NIC]/2], machine.NIC.String(), need)
		way.use(&h.nics[route.In[machine.NIC]/2], machine.NIC.String(), need)
	}
}

// sendOverNetwork sends n bytes at once, without asking the receiver.
func (h *hierarchical) sendOverNetwork(e ends, n sim.Bytes, now sim.Time, ledger *trace.Ledger) (free, arrival sim.Time) {
	var route machine.Route
	h.fabric.Route(e.from, e.to, &route)
	p := h.price(machine.Network, n)
	free, arrival = now+p.send, now+p.flight+h.distance(e, &route)
	if n >= usesLinksFrom {
		way := newPassage(now+max(min(p.send, p.flight-p.transfer), 0), p.transfer)
		h.cross(&way, &route)
		ledger.AddWire(min(p.transfer, p.flight-p.send))
		arrival += way.finish(ledger) - way.unhindered
	}
	return free, arrival
}

// receiveFromNetwork takes an eager message. In a rendezvous it takes the
// request, then leaves the NIC to ask for the data and to fetch it.
func (h *hierarchical) receiveFromNetwork(m *Message, e ends, now sim.Time, ledger *trace.Ledger) Leg {
	if !m.Rendezvous && !m.Synchronous {
		return Leg{End: now + h.price(machine.Network, m.Bytes).receive, Busy: true, Last: true}
	}
	var route machine.Route
	h.fabric.Route(e.from, e.to, &route)
	p, distance := h.price(machine.Network, m.Bytes), h.distance(e, &route)
	reply := h.machine.Latency + distance
	switch {
	case !m.Rendezvous:
		return Leg{End: now + p.receive, Busy: true, Last: true, Acked: now + p.receive + reply}
	case m.Legs == 0:
		return Leg{End: now + h.empty[machine.Network].receive, Busy: true}
	case m.Legs == 1:
		return Leg{End: now + p.setup + 2*h.fabric.Delay(&route)}
	}
	way := newPassage(now, p.transfer/chunks)
	h.cross(&way, &route)
	ledger.AddWire(p.transfer / chunks)
	end := way.finish(ledger)
	return Leg{End: end, Last: m.Legs == chunks+1, Acked: end + reply}
}
