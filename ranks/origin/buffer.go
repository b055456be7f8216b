package origin

import (
	"math"

	"github.com/collsim/collsim/sim"
)

// Stretch is a run of bytes with one Value. It starts where the one before it in a list ends, or at 0.
type Stretch struct {
	End sim.Bytes
	Value
}

// Buffer is what one allocation holds. The zero Buffer is all Garbage.
//
// Its stretches lie at the two ends of a slice, with a gap between them at the
// place that was last used. Algorithms mostly work near that place, so a write
// moves few stretches, however many there are.
type Buffer struct {
	stretches  []Stretch
	gap, after int32 // the gap is stretches[gap:after]
}

// Zeroed is a Buffer full of Zeros.
func Zeroed() Buffer { return Buffer{stretches: []Stretch{{math.MaxInt64, Value{Sources: Zeros}}}} }

// seek moves the gap to just before the stretch that holds an offset.
func (t *Tracker) seek(b *Buffer, offset sim.Bytes) {
	all, gap, after := b.stretches, b.gap, b.after
	for gap > 0 && all[gap-1].End > offset {
		gap, after = gap-1, after-1
		all[after] = all[gap]
	}
	for all[after].End <= offset {
		all[gap] = all[after]
		gap, after = gap+1, after+1
	}
	t.workLeft -= int64(max(gap-b.gap, b.gap-gap)) / movesPerWork
	b.gap, b.after = gap, after
}

// read appends the stretches of n bytes to a list, with offsets counted from the first of them.
func (t *Tracker) read(list []Stretch, b *Buffer, offset, n sim.Bytes) []Stretch {
	if b.stretches == nil {
		return append(list, Stretch{End: n})
	}
	t.seek(b, offset)
	for _, s := range b.stretches[b.after:] {
		list = append(list, Stretch{min(s.End-offset, n), s.Moved(-offset)})
		if s.End-offset >= n {
			break
		}
	}
	t.workLeft -= int64(len(list))
	return list
}

// write puts a list, as read gives it, at an offset.
func (t *Tracker) write(b *Buffer, offset sim.Bytes, list []Stretch) {
	if b.stretches == nil {
		b.stretches, b.after = make([]Stretch, firstCapacity), firstCapacity-1
		b.stretches[b.after].End = math.MaxInt64
	}
	t.seek(b, offset)
	if b.start() < offset {
		t.push(b, Stretch{offset, b.stretches[b.after].Value})
	}
	for end := offset + list[len(list)-1].End; b.stretches[b.after].End <= end; {
		b.after++
	}
	for _, s := range list {
		t.push(b, Stretch{s.End + offset, s.Moved(offset)})
	}
	if b.stretches[b.gap-1].Value == b.stretches[b.after].Value {
		b.gap-- // the stretch after the gap now starts earlier
	}
	t.workLeft -= int64(len(list))
}

// start is the offset at which the stretch after the gap starts.
func (b *Buffer) start() sim.Bytes {
	if b.gap == 0 {
		return 0
	}
	return b.stretches[b.gap-1].End
}

// push adds a stretch before the gap, or lengthens the one that is there.
func (t *Tracker) push(b *Buffer, s Stretch) {
	if b.gap > 0 && b.stretches[b.gap-1].Value == s.Value {
		b.stretches[b.gap-1].End = s.End
		return
	}
	if b.gap == b.after {
		old := b.stretches
		t.keep(len(old))
		b.stretches = make([]Stretch, 2*len(old))
		b.after += int32(len(old))
		copy(b.stretches, old[:b.gap])
		copy(b.stretches[b.after:], old[b.gap:])
	}
	b.stretches[b.gap] = s
	b.gap++
}
