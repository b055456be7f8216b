package sim

import "math/bits"

// Event is something that happens to one target at one instant.
type Event struct {
	At     Time
	Target int32
	What   uint32 // opaque to the queue
}

const (
	digitBits   = 6
	digitValues = 1 << digitBits
	digitCount  = (64 + digitBits - 1) / digitBits
	chunkEvents = 63 // with its header, a chunk fills 1 KiB
)

// Queue hands out events in order of time, and first in first out among equal
// times. The zero value is an empty queue at time 0.
//
// It is a radix queue, which relies on time never running backwards: an event
// is filed under the highest digit in which its time differs from the present,
// and is sorted further only when the present reaches that digit.
type Queue struct {
	now      Time
	digits   uint64             // which digits have events
	occupied [digitCount]uint64 // which values of each digit have events
	buckets  [digitCount][digitValues]bucket
	lent     *chunk // returned by the last Pop
	spare    *chunk
}

type bucket struct {
	head, tail       *chunk
	earliest, latest Time
}

type chunk struct {
	next   *chunk
	length int
	events [chunkEvents]Event
}

// Now is the time of the events last popped.
func (q *Queue) Now() Time { return q.now }

// Push adds an event, which must not lie before Now.
func (q *Queue) Push(e Event) {
	digit := uint(bits.Len64(uint64(e.At^q.now)|1)-1) / digitBits
	value := uint64(e.At) >> (digit * digitBits) % digitValues
	b := &q.buckets[digit][value]
	tail := b.tail
	switch {
	case tail == nil:
		tail = q.newChunk()
		*b = bucket{tail, tail, e.At, e.At}
		q.digits |= 1 << digit
		q.occupied[digit] |= 1 << value
	case tail.length == chunkEvents:
		tail.next = q.newChunk()
		tail = tail.next
		b.tail = tail
	}
	b.earliest, b.latest = min(b.earliest, e.At), max(b.latest, e.At)
	slot := &tail.events[tail.length]
	slot.At, slot.Target, slot.What = e.At, e.Target, e.What // copying e whole would stall on its spilled fields
	tail.length++
}

// Pop removes some of the earliest events, all of one instant, or returns nil
// if there are none. The slice is valid until the next Pop.
func (q *Queue) Pop() []Event {
	for q.lent == nil || q.lent.next == nil {
		if q.lent != nil {
			q.recycle(q.lent)
			q.lent = nil
		}
		if q.digits == 0 {
			return nil
		}
		b := q.takeEarliest()
		q.now = b.earliest
		if b.earliest == b.latest {
			q.lent = b.head
			return q.lent.events[:q.lent.length]
		}
		q.refile(b.head)
	}
	done := q.lent
	q.lent = done.next
	q.recycle(done)
	return q.lent.events[:q.lent.length]
}

// Reset discards all events and sets the clock.
func (q *Queue) Reset(now Time) {
	for q.Pop() != nil { //nolint:revive // popping is what recycles the chunks
	}
	q.now = now
}

func (q *Queue) takeEarliest() bucket {
	digit := bits.TrailingZeros64(q.digits)
	value := bits.TrailingZeros64(q.occupied[digit])
	if q.occupied[digit] &^= 1 << value; q.occupied[digit] == 0 {
		q.digits &^= 1 << digit
	}
	b := q.buckets[digit][value]
	q.buckets[digit][value].tail = nil
	return b
}

func (q *Queue) refile(c *chunk) {
	for c != nil {
		for _, e := range c.events[:c.length] {
			q.Push(e)
		}
		done := c
		c = c.next
		q.recycle(done)
	}
}

func (q *Queue) newChunk() *chunk {
	c := q.spare
	if c == nil {
		return new(chunk)
	}
	q.spare = c.next
	c.next, c.length = nil, 0
	return c
}

func (q *Queue) recycle(c *chunk) {
	c.next, q.spare = q.spare, c
}
