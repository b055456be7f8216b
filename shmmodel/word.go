package shmmodel

import (
	"slices"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// WordBytes is the size of a word.
const WordBytes sim.Bytes = 4

// Word is a 32-bit flag. Nobody polls it: a write ends the waits that it satisfies.
type Word struct {
	// LastWrite is the caller's to keep: a name for the write that gave the value.
	LastWrite int32

	segment *Segment
	line    *lines
	value   int32
	waiters []Waiter
}

// Waiter is a rank that spins until a word has a value.
type Waiter struct {
	Rank    int32
	Request int32 // the caller's name for the wait
	Value   int32
	OrMore  bool
}

func (w Waiter) accepts(value int32) bool { return value == w.Value || w.OrMore && value > w.Value }

// Timing is the course of one write.
type Timing struct {
	Free    sim.Time     // the writer can go on
	Queued  sim.Duration // spent behind earlier writes to the line
	Visible sim.Time     // others can fetch the value
}

// Word is the word at an offset, which must lie in the segment.
func (s *Segment) Word(offset sim.Bytes) *Word {
	w := s.words[offset]
	if w == nil {
		w = &Word{LastWrite: nobody, segment: s, line: s.covering(offset, 1)[0]}
		s.words[offset] = w
	}
	return w
}

// Value is what the word holds.
func (w *Word) Value() int32 { return w.value }

// Set is a plain store. The rank goes on at once while the store waits for the
// cache line; its stores become visible in order.
func (w *Word) Set(rank, value int32, now sim.Time) Timing {
	s, c := w.segment, w.segment.cores[rank]
	t := Timing{Free: now + s.prices.Access, Queued: max(w.line.settled-now, 0)}
	t.Visible = max(w.take(rank, now, &s.prices.Claim), t.Free, c.drained)
	w.value, w.line.settled, c.drained = value, t.Visible, t.Visible
	return t
}

// Add is an atomic addition. The rank waits for its own stores, and for its
// turn with the cache line.
func (w *Word) Add(rank, amount int32, now sim.Time) Timing {
	s := w.segment
	t := Timing{Queued: max(w.line.settled-now, 0)}
	t.Visible = max(w.take(rank, now, &s.prices.Fetch), now, s.cores[rank].drained) + s.prices.Atomic
	w.value, w.line.settled, t.Free = w.value+amount, t.Visible, t.Visible
	return t
}

// take returns when a rank has the word's line to itself.
func (w *Word) take(rank int32, now sim.Time, latency *[machine.Network]sim.Duration) sim.Time {
	s := w.segment
	if !slices.Contains(w.line.readers, rank) { // otherwise it had to wait for its own load of the line
		now = s.cores[rank].asked(now)
	}
	start := max(now, w.line.settled)
	if from, missed := s.own(w.line, rank); missed {
		return start + latency[from]
	}
	return start
}

// Await returns when the waiter sees its value, or Never if the word does not
// have it yet. Wake then tells.
func (w *Word) Await(waiter Waiter, now sim.Time) sim.Time {
	s, c := w.segment, w.segment.cores[waiter.Rank]
	from, missed := s.share(w.line, waiter.Rank)
	switch {
	case !waiter.accepts(w.value):
		c.spins()
		w.waiters = append(w.waiters, waiter)
		return sim.Never
	case !missed:
		return now + s.prices.Access
	case w.line.settled > now: // it does spin, while the write is on its way
		c.spins()
		return w.line.settled + s.prices.Fetch[from]
	}
	return c.load(now, w.line.settled, s.prices.Fetch[from])
}

// Wake ends the waits that the last write has satisfied.
func (w *Word) Wake(wake func(waiter Waiter, seen sim.Time)) {
	w.waiters = slices.DeleteFunc(w.waiters, func(waiter Waiter) bool {
		if waiter.accepts(w.value) {
			from, _ := w.segment.share(w.line, waiter.Rank)
			wake(waiter, w.line.settled+w.segment.prices.Fetch[from])
		}
		return waiter.accepts(w.value)
	})
}

// Waiting calls visit for each rank that still waits, in no particular order.
func (s *Segment) Waiting(visit func(waiter Waiter, offset sim.Bytes, value int32)) {
	for offset, w := range s.words {
		for _, waiter := range w.waiters {
			visit(waiter, offset, w.value)
		}
	}
}
