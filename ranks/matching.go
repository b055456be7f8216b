package ranks

// MPI matches a message with the oldest posted receive that fits, and a receive
// with the oldest unexpected message. A rank keeps the oldest few of each in a
// list, which is all that most algorithms need, and the rest in a backlog that
// is looked up by key, so that matching never scans.
const shortList = 8

func (r *rank) addPosted(id messageID, m *message) {
	if r.hasBacklog() && r.rare.backlog.posted.length > 0 || !r.appendShort(&r.posted, id, m) {
		r.backlog().posted.add(id, matchKey{m.Src, m.channel})
	}
}

func (r *rank) addUnexpected(id messageID, m *message) {
	if r.hasBacklog() && r.rare.backlog.unexpected.length > 0 || !r.appendShort(&r.unexpected, id, m) {
		r.backlog().unexpected.add(id, matchKey{m.Src, m.channel})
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
		link = &r.world.messages.at(*link).next
	}
	return false
}

func (r *rank) takeShort(link *messageID, source int32, channel uint32) messageID {
	for id := *link; id != noMessage; id = *link {
		m := r.world.messages.at(id)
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

type matchKey struct {
	source  int32
	channel uint32
}

// index holds messages in order of age, chained by key.
type index struct {
	entries []entry
	oldest  int // no entry before this one is left
	length  int
	chains  map[matchKey]chain
}

type entry struct {
	key  matchKey
	id   messageID // noMessage once taken
	next int32     // the next entry with the same key
}

type chain struct{ first, last int32 }

func (x *index) add(id messageID, key matchKey) {
	if x.chains == nil {
		x.chains = map[matchKey]chain{}
	}
	position := int32(len(x.entries))
	x.entries = append(x.entries, entry{key: key, id: id})
	x.length++
	c, found := x.chains[key]
	if found {
		x.entries[c.last].next = position
	} else {
		c.first = position
	}
	x.chains[key] = chain{c.first, position}
}

// take removes the oldest entry that a receive with this key accepts.
func (x *index) take(key matchKey) messageID {
	if x.length == 0 {
		return noMessage
	}
	if key.source != AnySource {
		return x.takeFirst(key)
	}
	for _, e := range x.entries[x.oldest:] {
		if e.id != noMessage && e.key.channel == key.channel {
			return x.takeFirst(e.key)
		}
	}
	return noMessage
}

// takeOlder removes the oldest entry that has either key.
func (x *index) takeOlder(key, other matchKey) messageID {
	if x.length == 0 {
		return noMessage
	}
	if rival, found := x.chains[other]; found {
		if c, found := x.chains[key]; !found || rival.first < c.first {
			key = other
		}
	}
	return x.takeFirst(key)
}

func (x *index) takeFirst(key matchKey) messageID {
	c, found := x.chains[key]
	if !found {
		return noMessage
	}
	e := &x.entries[c.first]
	if c.first == c.last {
		delete(x.chains, key)
	} else {
		x.chains[key] = chain{e.next, c.last}
	}
	id := e.id
	e.id = noMessage
	if x.length--; x.length == 0 {
		x.entries, x.oldest = x.entries[:0], 0
	}
	for x.oldest < len(x.entries) && x.entries[x.oldest].id == noMessage {
		x.oldest++
	}
	return id
}
