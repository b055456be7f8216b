package ranks

import "github.com/collsim/collsim/sim"

// MPI matches a message with the oldest posted receive that fits, and a receive
// with the oldest unexpected message. A rank keeps the oldest few of each in a
// list, which is all that most algorithms need, and the rest in a backlog that
// is looked up by key, so that a receive from one source never scans.
const shortList = 8

// receive is a posted receive. Often a rank has only one. That stays in the rank
// itself, which saves a large run a cache miss for each message.
type receive struct {
	capacity   sim.Bytes
	source     int32
	channel    uint32
	slot, line int32
	notes      notes
	open       bool // no message has matched it yet
}

func (p *receive) accepts(m *message) bool {
	return p.open && p.channel == m.channel && (p.source == m.Src || p.source == AnySource)
}

func (r *rank) hasPosted() bool {
	return r.oldest.open || r.posted != noMessage || r.hasBacklog() && r.rare.backlog.posted.length > 0
}

// addPosted files a receive in the form of a message.
func (r *rank) addPosted(p *receive, extra *operands) {
	id, m := r.env.newMessage()
	*m = message{}
	m.Src, m.Dst, m.Bytes, m.notes = p.source, r.id, p.capacity, p.notes
	m.channel, m.recvSlot, m.line, m.state = p.channel, p.slot, p.line, postedReceive
	if extra != nil {
		r.env.cargo.at(id).to = extra.to
	}
	if r.hasBacklog() && r.rare.backlog.posted.length > 0 || !r.appendShort(&r.posted, id, m) {
		r.backlog().posted.add(r.env, id, matchKey{m.Src, m.channel})
	}
}

func (r *rank) addUnexpected(id messageID, m *message) {
	if r.hasBacklog() && r.rare.backlog.unexpected.length > 0 || !r.appendShort(&r.unexpected, id, m) {
		r.backlog().unexpected.add(r.env, id, matchKey{m.Src, m.channel})
	}
}

func (r *rank) takePosted(source int32, channel uint32) messageID {
	id := r.takeShort(&r.posted, source, channel)
	if id == noMessage && r.hasBacklog() {
		id = r.rare.backlog.posted.takeOlder(matchKey{source, channel}, matchKey{AnySource, channel})
	}
	return id
}

func (r *rank) takeUnexpected(source int32, channel uint32) messageID {
	id := r.takeShort(&r.unexpected, source, channel)
	if id == noMessage && r.hasBacklog() {
		id = r.rare.backlog.unexpected.take(matchKey{source, channel})
	}
	return id
}

func (r *rank) appendShort(link *messageID, id messageID, m *message) bool {
	for range shortList {
		if *link == noMessage {
			*link, m.next = id, noMessage
			return true
		}
		link = &r.env.messages.at(*link).next
	}
	return false
}

func (r *rank) takeShort(link *messageID, source int32, channel uint32) messageID {
	for id := *link; id != noMessage; id = *link {
		m := r.env.messages.at(id)
		if m.channel == channel && (m.Src == source || m.Src == AnySource || source == AnySource) {
			*link = m.next
			return id
		}
		link = &m.next
	}
	return noMessage
}

func (r *rank) hasBacklog() bool { return r.rare != nil && r.rare.backlog != nil }

func (r *rank) backlog() *backlog {
	if r.extra().backlog == nil {
		r.rare.backlog = new(backlog)
	}
	return r.rare.backlog
}

type backlog struct{ posted, unexpected index }
