package cost

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

const (
	// receiverLatencyShare of a short message's time is the receiver's. Fitting
	// it spoils linear barriers.
	receiverLatencyShare = 0.25
	// Shorter eager messages stay in the caches.
	usesMemoryFrom = 4 * sim.KiB
)

func (h *hierarchical) quoteNode(level machine.Level, n sim.Bytes) price {
	link, shares := &h.machine.Levels[level], &h.machine.SharedMemory
	whole := link.Eager(n)
	copying := whole - link.Latency
	receive := link.Latency.Scale(receiverLatencyShare) + copying.Scale(1-shares.SenderCopyShare)
	return price{
		size:     n,
		send:     link.Latency.Scale(shares.SenderLatencyShare) + copying.Scale(shares.SenderCopyShare),
		flight:   whole - receive,
		receive:  receive,
		setup:    max(link.Setup-link.Latency, 0),
		transfer: link.SingleCopy(n),
	}
}

// sendInNode copies n bytes into the receiver's queue.
func (h *hierarchical) sendInNode(m *Message, e ends, n sim.Bytes, now sim.Time) (free, arrival sim.Time) {
	shares, latency := &h.machine.SharedMemory, h.machine.Levels[e.level].Latency
	if writer := &h.ranks[m.Dst].lastWriter; *writer != m.Src+1 {
		if *writer != 0 {
			now += latency.Scale(shares.WriterSwitch)
		}
		*writer = m.Src + 1
	}
	p := h.price(e.level, n)
	load := float64(h.placement.RanksOn(int(e.to.Node))-2) * h.loadPerRank // a ping-pong has none
	return now + p.send, now + p.flight + latency.Scale(shares.Crowding*load)
}

// receiveInNode copies a message out of the queue or, in a rendezvous, out of
// the sender's memory. Either way the receiver does the work.
func (h *hierarchical) receiveInNode(m *Message, e ends, now sim.Time, ledger *trace.Ledger) Leg {
	link, p := &h.machine.Levels[e.level], h.price(e.level, m.Bytes)
	if !m.Rendezvous {
		way := newPassage(now, p.receive)
		if m.Bytes >= usesMemoryFrom {
			way.use(h.memoryAt(e.to), "memory", h.memoryPace.Time(m.Bytes))
		}
		ledger.AddWire(p.receive - h.empty[e.level].receive)
		end := way.finish(ledger)
		return Leg{End: end, Busy: true, Last: true, Acked: end + link.Latency}
	}
	if m.Legs == 0 {
		return Leg{End: now + h.empty[e.level].receive + p.setup, Busy: true}
	}

	shares := &h.machine.SharedMemory
	var dirty sim.Duration // fresh data must first leave the sender's cache
	if m.Fresh {
		dirty = link.EagerBandwidth.Time(m.Bytes).Scale(shares.FreshData)
	}
	reading := p.transfer
	if e.level == machine.SameNode {
		reading = reading.Scale(shares.CrossSocket)
	}
	way := newPassage(now, (p.transfer+dirty)/chunks)
	way.use(&h.ranks[m.Src].readers, "sender's memory", (reading+dirty.Scale(shares.FreshDataHold))/chunks)
	way.use(h.memoryAt(e.to), "memory", h.memoryPace.Time(m.Bytes)/chunks)
	ledger.AddWire(way.unhindered - now)
	end := way.finish(ledger)
	return Leg{End: end, Busy: true, Last: m.Legs == chunks, Acked: end + link.Latency}
}

func (h *hierarchical) memoryAt(a machine.Address) *sim.Resource {
	return &h.memories[a.Node*h.numasPerNode+uint32(h.placement.Seat(a).Numa)]
}
