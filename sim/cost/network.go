package cost

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// The receiver takes at most this share of a message's one-way time, and the sender's
// copy at most this share of what the bytes add. A TCP sender's overhead is nearly all of it.
const maxOverheadShare = 0.45

func (h *hierarchical) quoteNetwork(n sim.Bytes) price {
	m := &h.machine
	whole, copying := m.NetworkTime(n), m.Network.CopyRate.Time(n)
	most := whole.Scale(maxOverheadShare)
	transfer := min(m.Bandwidth.Time(n), whole-m.Latency)
	// If the curve leaves no time for a copy after the transfer, the two overlap.
	receive := min(m.Network.ReceiveOverhead+copying, most, whole-transfer)
	return price{
		size:     n,
		send:     min(m.Network.SendOverhead, whole) + min(copying, (whole-m.Latency).Scale(maxOverheadShare)),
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

// cross queues n bytes on each link of a route. Each NIC is busy for at least gap.
func (h *hierarchical) cross(way *passage, route *machine.Route, n sim.Bytes, gap sim.Duration) {
	for tier := range route.Tiers {
		need := max(h.linkPace[tier].Time(n), gap)
		if route.Folded {
			need = need.Scale(route.Load[tier])
		}
		if tier == machine.NIC && h.nics != nil {
			both := need.Scale(1 / h.machine.Network.Duplex)
			way.use(&h.nics[route.Out[tier]/2], tier.String(), both)
			way.use(&h.nics[route.In[tier]/2], tier.String(), both)
		}
		gap = 0
		way.use(&h.links[route.Out[tier]], tier.String(), need)
		way.use(&h.links[route.In[tier]], tier.String(), need)
	}
	if h.dragonfly != nil && route.Tiers > machine.GroupLink {
		h.crossGroups(way, route, n)
	}
}

// sendOverNetwork sends n bytes at once, without asking the receiver.
func (h *hierarchical) sendOverNetwork(e ends, n sim.Bytes, now sim.Time, ledger *trace.Ledger) Departure {
	var route machine.Route
	h.fabric.Route(e.from, e.to, &route)
	network, p, distance := &h.machine.Network, h.price(machine.Network, n), h.distance(e, &route)

	// The ping-pong's time has the NIC's work in it, unless the NIC cannot be that fast.
	onWire := n + network.Header
	alone := min(max(p.transfer, h.linkPace[machine.NIC].Time(onWire), h.messageGap), p.flight)
	way := newPassage(now+min(p.send, p.flight-alone), alone)
	h.cross(&way, &route, onWire, h.messageGap)
	ledger.AddWire(min(p.transfer, max(p.flight-p.send, 0)))
	d := Departure{Free: now + p.send, Done: now + p.send}
	d.Arrival = now + p.flight + distance + way.finish(ledger) - way.unhindered
	return d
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
	case m.Legs > chunks+1:
		way := newPassage(now, 0)
		h.cross(&way, &route, 0, 0)
		end := way.finish(ledger)
		return Leg{End: end, Last: true, Acked: end + reply}
	}
	way := newPassage(now, p.transfer/chunks)
	way.comesBack = true
	h.cross(&way, &route, (m.Bytes+chunks-1)/chunks, 0)
	ledger.AddWire(p.transfer / chunks)
	return Leg{End: way.finish(ledger)}
}
