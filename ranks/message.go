package ranks

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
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
	notes              notes
}

// notes are the rare things that a message or a receive needs done. They share
// a byte, so that the usual one gets past them all with one test.
type notes uint8

const (
	tracedNote notes = 1
	sourceNote       = notes(tellSource) // the receiver wants to know who sent the message
	landsNote        = notes(lands)      // it goes into large scratch, perhaps where nothing was written yet
)

type messageState uint8

const (
	unused messageState = iota
	underway
	postedReceive
)

// newMessage leaves it to the caller to set every field.
func (env *environment) newMessage() (messageID, *message) {
	if env.freeMessages == noMessage {
		env.addMessage()
	}
	id := env.freeMessages
	m := env.messages.at(id)
	env.freeMessages = m.next
	env.liveMessages++
	return id, m
}

func (env *environment) addMessage() {
	env.lastMessage++
	id := env.lastMessage
	env.messages.extend(id)
	if env.detailed {
		env.cargo.extend(id)
	}
	env.messages.at(id).next, env.freeMessages = noMessage, id
}

func (env *environment) freeMessage(id messageID, m *message) {
	m.state, m.next, env.freeMessages = unused, env.freeMessages, id
	env.liveMessages--
}

func (r *rank) send(o op, slot int32, n sim.Bytes, extra *operands) {
	env := r.env
	id, m := env.newMessage()
	*m = message{}
	m.Src, m.Dst, m.Bytes = r.id, o.peer(), n
	m.Blocking, m.Synchronous, m.Fresh = o&thenWait != 0 && !r.hasCallTag(), o&synchronous != 0, o&fresh != 0
	m.channel, m.sendSlot, m.recvSlot, m.line, m.state = r.channel, slot, noSlot, r.line, underway
	var departure cost.Departure
	if env.config.Trace != nil {
		departure = r.sendTraced(id, m)
	} else {
		departure = env.model.Send(&m.Message, r.clock, nil)
		r.setClock(departure.Free)
	}
	r.slots[slot] = departure.Done
	if departure.Done == sim.Never {
		m.awaited, r.inStep = true, true
		if m.Rendezvous && env.config.Rendezvous != nil {
			env.config.Rendezvous[r.step]++
		}
	}
	if extra != nil {
		r.pack(id, extra.to)
	}
	if orbit := env.config.Orbit; orbit != nil {
		m.Src, m.Dst = orbit.Image(m.Src, m.Dst)
	}
	env.sent++
	r.notify(m.Dst, departure.Arrival, messageArrives, id)
}

func (r *rank) postReceive(o op, slot int32, capacity sim.Bytes, extra *operands) {
	env := r.env
	r.slots[slot] = sim.Never
	early := noMessage
	if r.unexpected != noMessage || r.hasBacklog() {
		early = r.takeUnexpected(o.peer(), r.channel)
	}
	posted := &r.oldest
	if early != noMessage || extra != nil || r.hasPosted() {
		posted = new(receive)
	}
	posted.capacity, posted.source, posted.channel, posted.slot = capacity, o.peer(), r.channel, slot
	posted.line, posted.notes, posted.open = r.line, notes(o&(tellSource|lands)), true
	if posted == &r.oldest {
		return
	}
	if early == noMessage {
		r.addPosted(posted, extra)
		return
	}
	m := env.messages.at(early)
	r.pair(m, posted)
	if extra != nil {
		env.cargo.at(early).to = extra.to
	}
	if env.traits.ReceivesUnposted {
		r.complete(early, m, r.clock, r.clock)
	} else {
		r.ready.push(env, early)
	}
}

func (r *rank) arrive(id messageID) {
	if env := r.env; env.traits.ReceivesUnposted || r.match(id, env.messages.at(id)) {
		r.ready.push(env, id)
	}
}

// match gives a message its posted receive, or files it as unexpected.
func (r *rank) match(id messageID, m *message) bool {
	if r.oldest.accepts(m) {
		r.oldest.open = false
		r.pair(m, &r.oldest)
		return true
	}
	env, postedID := r.env, r.takePosted(m.Src, m.channel)
	if postedID == noMessage {
		r.addUnexpected(id, m)
		return false
	}
	posted := env.messages.at(postedID)
	r.pair(m, &receive{capacity: posted.Bytes, slot: posted.recvSlot, line: posted.line, notes: posted.notes})
	if env.detailed {
		env.cargo.at(id).to, env.cargo.at(postedID).to = env.cargo.at(postedID).to, address{}
	}
	env.freeMessage(postedID, posted)
	return true
}

// pair hands a receive over to the message that matches it.
func (r *rank) pair(m *message, posted *receive) {
	if m.Bytes > posted.capacity {
		r.line = posted.line
		r.failf("receives %d bytes from rank %d into a buffer of %d (MPI_ERR_TRUNCATE)", m.Bytes, m.Src, posted.capacity)
	}
	m.recvSlot = posted.slot
	if posted.notes != 0 {
		m.notes |= posted.notes & landsNote
		if posted.notes&sourceNote != 0 {
			r.rare.recorder.answer = int(m.Src)
		}
	}
}

// continueReceive starts the next leg of a message's way into the rank's memory.
func (r *rank) continueReceive(id messageID, now sim.Time) {
	env := r.env
	m := env.messages.at(id)
	var leg cost.Leg
	if m.notes != 0 {
		if m.notes&landsNote != 0 {
			r.land(id, m)
			return
		}
		leg = r.receiveTraced(id, m, now)
	} else if leg = env.model.Receive(&m.Message, now, nil); leg.Busy {
		r.setClock(leg.End)
	}

	if leg.Busy && !leg.Last {
		r.busyWith = id
	} else if r.busyWith == id {
		r.busyWith = noMessage
	}
	if !leg.Last {
		r.notify(r.id, leg.End, legEnds, id)
	} else if m.recvSlot != noSlot || r.match(id, m) {
		r.complete(id, m, leg.End, leg.Acked)
	}
}

// complete ends a matched message, for the receiver and for a waiting sender.
func (r *rank) complete(id messageID, m *message, received, acked sim.Time) {
	env := r.env
	r.slots[m.recvSlot] = received
	if env.detailed && env.failure == nil {
		r.traceCompletion(m.recvSlot, id, received)
		r.unpack(id, received)
	}
	if m.awaited {
		sender := m.Src % int32(env.simulated) // in an orbit, Src is the image of the sender
		r.notify(sender, max(acked, env.queue.Now()), sendCompletes, m.sendSlot)
	}
	env.freeMessage(id, m)
}

// fifo is a queue of messages, linked through their next fields.
type fifo struct{ head, tail messageID }

func (q *fifo) push(env *environment, id messageID) {
	env.messages.at(id).next = noMessage
	if q.head == noMessage {
		q.head = id
	} else {
		env.messages.at(q.tail).next = id
	}
	q.tail = id
}

func (q *fifo) pushFront(env *environment, id messageID) {
	if q.head == noMessage {
		q.tail = id
	}
	env.messages.at(id).next, q.head = q.head, id
}

func (q *fifo) pop(env *environment) messageID {
	id := q.head
	q.head = env.messages.at(id).next
	return id
}
