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
	// writerTurnShare of the time for an eager message's bytes keeps other writers from its queue.
	writerTurnShare = 0.4
	// trafficMemory is about how long a message disturbs others.
	trafficMemory = 300 * sim.Nanosecond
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

// traffic is how many messages a node has carried lately. Each counts for less
// as time passes.
type traffic struct {
	messages float64
	at       sim.Time
}

// add counts a message, and returns the count of those before it.
func (t *traffic) add(now sim.Time, memory sim.Duration) float64 {
	before := t.messages * float64(memory) / float64(memory+max(now-t.at, 0))
	t.messages, t.at = before+1, max(now, t.at)
	return before
}

// claimQueue is when a rank has taken another's queue over from its last writer, to
// put n bytes in it. Writers do so in turn.
func (h *hierarchical) claimQueue(writer, owner int32, level machine.Level, n sim.Bytes, now sim.Time) sim.Time {
	queue := &h.ranks[owner]
	last := queue.lastWriter
	if queue.lastWriter = writer + 1; last == 0 || last == writer+1 {
		return now
	}
	link := &h.machine.Levels[level]
	takeover := link.Latency.Scale(h.machine.SharedMemory.WriterSwitch)
	turn := max(takeover, link.EagerBandwidth.Time(n).Scale(writerTurnShare))
	return queue.writers.Reserve(now, turn) - turn + takeover
}

// sendInNode copies n bytes into the receiver's queue.
func (h *hierarchical) sendInNode(m *Message, e ends, n sim.Bytes, now sim.Time) Departure {
	shares, p := &h.machine.SharedMemory, h.price(e.level, n)
	others := float64(h.placement.RanksOn(int(e.to.Node)) - 2) // a ping-pong has none
	active := min(h.traffic[e.to.Node].add(now, trafficMemory), others)
	delay := h.machine.Levels[min(e.level, h.socketLevel)].Latency.Scale((shares.Crowding*others + shares.Congestion*active) * h.loadPerRank)
	start := h.claimQueue(m.Src, m.Dst, e.level, n, now) + h.slowedByMisses(m.Src, n, p.send) - p.send
	d := Departure{Free: start + p.send, Arrival: start + p.flight + delay}
	d.Done = max(d.Free, h.findSlots(m.Dst, n, start, p.receive))
	return d
}

// findSlots is when the last fragment of a message fits in a rank's queue: once
// the rank has copied out all but a queue's length before it.
func (h *hierarchical) findSlots(owner int32, n sim.Bytes, now sim.Time, copyOut sim.Duration) sim.Time {
	slots := h.machine.SharedMemory.QueueSlots
	if slots == 0 {
		return now
	}
	fragments := max((n+machine.SlotBytes-1)/machine.SlotBytes, 1)
	return h.ranks[owner].drained.Reserve(now, copyOut) - copyOut.Scale(float64(slots)/float64(fragments))
}

// acknowledge ends a message whose sender waits: the receiver writes back to it.
func (h *hierarchical) acknowledge(m *Message, e ends, now sim.Time) Leg {
	if !m.Rendezvous && !m.Synchronous {
		return Leg{End: now, Busy: true, Last: true}
	}
	now = h.claimQueue(m.Dst, m.Src, e.level, 0, now)
	return Leg{End: now + h.empty[e.level].send, Busy: true, Last: true, Acked: now + h.machine.Levels[e.level].Latency}
}

// receiveInNode copies a message out of the queue or, in a rendezvous, out of
// the sender's memory. Either way the receiver does the work.
func (h *hierarchical) receiveInNode(m *Message, e ends, now sim.Time, ledger *trace.Ledger) Leg {
	link, p := &h.machine.Levels[e.level], h.price(e.level, m.Bytes)
	if !m.Rendezvous {
		way := newPassage(now, h.slowedByMisses(m.Dst, m.Bytes, p.receive))
		way.use(h.memoryAt(e.to), "memory", h.memoryNeed(m, e.level))
		ledger.AddWire(way.unhindered - now - h.empty[e.level].receive)
		return h.acknowledge(m, e, way.finish(ledger))
	}
	if m.Legs == 0 {
		return Leg{End: now + h.empty[e.level].receive + p.setup, Busy: true}
	}

	if m.Legs > chunks {
		way := newPassage(now, 0)
		way.use(h.memoryAt(e.to), "memory", 0)
		return h.acknowledge(m, e, way.finish(ledger))
	}

	shares := &h.machine.SharedMemory
	var dirty sim.Duration // fresh data must first leave the sender's cache
	if m.Fresh {
		dirty = link.EagerBandwidth.Time(m.Bytes).Scale(shares.FreshData * float64(1-h.ranks[m.Src].uncached))
	}
	reading := p.transfer
	if e.level == machine.SameNode {
		reading = reading.Scale(shares.CrossSocket)
	}
	way := newPassage(now, h.slowedByMisses(m.Dst, m.Bytes, p.transfer+dirty)/chunks)
	way.comesBack = true
	h.readFrom(m, &way, (reading+dirty.Scale(shares.FreshDataHold)+p.setup.Scale(shares.SetupHold))/chunks)
	way.use(h.memoryAt(e.to), "memory", h.memoryNeed(m, e.level)/chunks)
	ledger.AddWire(way.unhindered - now)
	return Leg{End: way.finish(ledger), Busy: true}
}

// readFrom queues a chunk on the sender's memory, which it keeps other readers
// from for a time. That may be longer than the chunk takes: a reader on its own
// loses nothing, as in a ping-pong.
func (h *hierarchical) readFrom(m *Message, way *passage, hold sim.Duration) {
	sender := &h.ranks[m.Src]
	if sender.lastReader == m.Dst {
		sender.readers = min(sender.readers, sim.Resource(way.start))
	}
	own := min(hold, way.unhindered-way.start)
	way.waitFor("sender's memory", sender.readers.Reserve(way.start, own))
	sender.readers, sender.lastReader = sender.readers+sim.Resource(hold-own), m.Dst
}
