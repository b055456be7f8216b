package ranks

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/trace"
)

type messageID = int32

const noMessage messageID = 0

// message is a message on its way, or a posted receive: then Src is the source
// that it accepts, and Bytes the capacity that it has.
type message struct {
	cost.Message
	channel            uint32
	sendSlot, recvSlot int32
	next               messageID
	line               int32
	state              messageState
	awaited            bool // the sender waits to hear that it was received
	tellSource         bool // the receiver wants to know who sent it
}

type messageState uint8

const (
	unused messageState = iota
	underway
	postedReceive
)

func (w *World) newMessage() (messageID, *message) {
	id := w.freeMessages
	if id != noMessage {
		w.freeMessages = w.messages.at(id).next
	} else {
		w.lastMessage++
		id = w.lastMessage
		w.messages.extend(id)
		if w.detailed {
			w.cargo.extend(id)
		}
	}
	w.liveMessages++
	m := w.messages.at(id)
	*m = message{}
	return id, m
}

func (w *World) freeMessage(id messageID, m *message) {
	m.state, m.next, w.freeMessages = unused, w.freeMessages, id
	w.liveMessages--
}

func (r *rank) send(o op, slot int32, n sim.Bytes, extra *operands) {
	w := r.world
	id, m := w.newMessage()
	m.Src, m.Dst, m.Bytes = r.id, o.peer(), n
	m.Blocking, m.Synchronous, m.Fresh = o&thenWait != 0, o&synchronous != 0, o&fresh != 0
	m.channel, m.sendSlot, m.recvSlot, m.line, m.state = r.channel, slot, noSlot, r.line, underway
	var departure cost.Departure
	if w.config.Trace != nil {
		departure = r.sendTraced(id, m)
	} else {
		departure = w.model.Send(&m.Message, r.clock, nil)
		r.setClock(departure.Free)
	}
	r.slots[slot], m.awaited = departure.Done, departure.Done == sim.Never
	if extra != nil {
		r.pack(id, extra.to)
	}
	if m.Rendezvous && w.config.Rendezvous != nil {
		w.config.Rendezvous[r.step]++
	}
	w.sent++
	w.post(departure.Arrival, m.Dst, messageArrives, id)
}

func (r *rank) postReceive(o op, slot int32, capacity sim.Bytes, extra *operands) {
	w := r.world
	r.slots[slot] = sim.Never
	id, posted := w.newMessage()
	posted.Src, posted.Dst, posted.Bytes, posted.tellSource = o.peer(), r.id, capacity, o&tellSource != 0
	posted.channel, posted.recvSlot, posted.line, posted.state = r.channel, slot, r.line, postedReceive
	if extra != nil {
		w.cargo.at(id).to = extra.to
	}
	early := noMessage
	if r.unexpected != noMessage || r.hasBacklog() {
		early = r.takeUnexpected(posted.Src, posted.channel)
	}
	if early == noMessage {
		r.addPosted(id, posted)
		return
	}
	m := w.messages.at(early)
	r.pair(early, m, id)
	if w.traits.ReceivesUnposted {
		r.complete(early, m, r.clock, r.clock)
	} else {
		r.ready.push(w, early)
	}
}

func (r *rank) arrive(id messageID) {
	if w := r.world; w.traits.ReceivesUnposted || r.match(id, w.messages.at(id)) {
		r.ready.push(w, id)
	}
}

// match gives a message its posted receive, or files it as unexpected.
func (r *rank) match(id messageID, m *message) bool {
	posted := r.takePosted(m.Src, m.channel)
	if posted == noMessage {
		r.addUnexpected(id, m)
		return false
	}
	r.pair(id, m, posted)
	return true
}

// pair hands a posted receive over to the message that matches it.
func (r *rank) pair(id messageID, m *message, postedID messageID) {
	w := r.world
	posted := w.messages.at(postedID)
	if m.Bytes > posted.Bytes {
		r.line = posted.line
		r.failf("receives %d bytes from rank %d into a buffer of %d (MPI_ERR_TRUNCATE)", m.Bytes, m.Src, posted.Bytes)
	}
	m.recvSlot = posted.recvSlot
	if posted.tellSource {
		r.rare.recorder.answer = int(m.Src)
	}
	if w.detailed {
		w.cargo.at(id).to, w.cargo.at(postedID).to = w.cargo.at(postedID).to, address{}
	}
	w.freeMessage(postedID, posted)
}

func (r *rank) startReceive(id messageID, start sim.Time) {
	if t := r.world.config.Trace; t != nil {
		traced := r.world.cargo.at(id).traced
		t.Messages[traced].Handled = start
		if start > r.clock {
			r.spend(trace.Span{Activity: trace.Wait, Cause: trace.Arrival, Message: traced}, start)
		}
	}
	r.clock = start
	r.continueReceive(id, start)
}

// continueReceive starts the next leg of a message's way into the rank's memory.
func (r *rank) continueReceive(id messageID, now sim.Time) {
	w := r.world
	m := w.messages.at(id)
	var leg cost.Leg
	if w.config.Trace != nil {
		leg = r.receiveTraced(id, m, now)
	} else if leg = w.model.Receive(&m.Message, now, nil); leg.Busy {
		r.setClock(leg.End)
	}

	if leg.Busy && !leg.Last {
		r.busyWith = id
	} else if r.busyWith == id {
		r.busyWith = noMessage
	}
	if !leg.Last {
		w.post(leg.End, r.id, legEnds, id)
	} else if m.recvSlot != noSlot || r.match(id, m) {
		r.complete(id, m, leg.End, leg.Acked)
	}
}

// complete ends a matched message, for the receiver and for a waiting sender.
func (r *rank) complete(id messageID, m *message, received, acked sim.Time) {
	w := r.world
	r.slots[m.recvSlot] = received
	if w.detailed && w.failure == nil {
		r.traceCompletion(m.recvSlot, id, received)
		r.unpack(id, received)
	}
	if m.awaited {
		w.post(max(acked, w.queue.Now()), m.Src, sendCompletes, m.sendSlot)
	}
	w.freeMessage(id, m)
}

// fifo is a queue of messages, linked through their next fields.
type fifo struct{ head, tail messageID }

func (q *fifo) push(w *World, id messageID) {
	w.messages.at(id).next = noMessage
	if q.head == noMessage {
		q.head = id
	} else {
		w.messages.at(q.tail).next = id
	}
	q.tail = id
}

func (q *fifo) pop(w *World) messageID {
	id := q.head
	q.head = w.messages.at(id).next
	return id
}
