package ranks

import (
	"math/bits"
	"unsafe"

	"github.com/collsim/collsim/sim"
)

type matchKey struct {
	source  int32
	channel uint32
}

// index holds messages in order of age, and finds the oldest with a given key.
// It hashes by itself because sources mostly come in runs: keeping neighbours
// in neighbouring cells spares a large all-to-all the cache misses of a map.
type index struct {
	entries []entry
	oldest  int // no entry before this one is left
	length  int
	cells   []cell // a power of two, with more than entries has room for
}

type entry struct {
	key  matchKey
	id   messageID // noMessage once taken
	next link      // the next entry with the same key
}

// link is a position in entries, plus one.
type link int32

const noEntry link = 0

// cell is the chain of one key, and is free until it has had a last entry.
type cell struct{ first, last link }

// cell finds a key's chain, or the free cell for it.
func (x *index) cell(key matchKey) *cell {
	mask := uint32(len(x.cells) - 1)
	hash := uint32(key.source) + (uint32(key.source)&^mask+key.channel)*0x9E3779B1>>7
	for step := uint32(1); ; step++ {
		if c := &x.cells[hash&mask]; c.last == noEntry || x.entries[c.last-1].key == key {
			return c
		}
		hash += step
	}
}

func (x *index) add(env *environment, id messageID, key matchKey) {
	if len(x.entries) == cap(x.entries) {
		x.rebuild(env)
	}
	c := x.cell(key)
	x.entries = append(x.entries, entry{key: key, id: id})
	x.length++
	added := link(len(x.entries))
	if c.first == noEntry {
		c.first = added
	} else {
		x.entries[c.last-1].next = added
	}
	c.last = added
}

// rebuild drops the entries that were taken, and makes room for as many again as are left.
func (x *index) rebuild(env *environment) {
	old, capacity := x.entries[x.oldest:], 1<<bits.Len(uint(x.length+x.length/2+shortList))
	env.reserve(sim.Bytes(capacity) * sim.Bytes(unsafe.Sizeof(entry{})+2*unsafe.Sizeof(cell{})))
	*x = index{entries: make([]entry, 0, capacity), cells: make([]cell, 2*capacity)}
	for _, e := range old {
		if e.id != noMessage {
			x.add(env, e.id, e.key)
		}
	}
}

// take removes the oldest entry that a receive with this key accepts.
func (x *index) take(key matchKey) messageID {
	if x.length == 0 {
		return noMessage
	}
	if key.source != AnySource {
		return x.takeFirst(x.cell(key))
	}
	for _, e := range x.entries[x.oldest:] {
		if e.id != noMessage && e.key.channel == key.channel {
			return x.takeFirst(x.cell(e.key))
		}
	}
	return noMessage
}

// takeOlder removes the oldest entry that has either key.
func (x *index) takeOlder(key, other matchKey) messageID {
	if x.length == 0 {
		return noMessage
	}
	c, rival := x.cell(key), x.cell(other)
	if rival.first != noEntry && (c.first == noEntry || rival.first < c.first) {
		c = rival
	}
	return x.takeFirst(c)
}

func (x *index) takeFirst(c *cell) messageID {
	if c.first == noEntry {
		return noMessage
	}
	e := &x.entries[c.first-1]
	id := e.id
	c.first, e.id = e.next, noMessage
	x.length--
	for x.oldest < len(x.entries) && x.entries[x.oldest].id == noMessage {
		x.oldest++
	}
	return id
}
