package origin

import (
	"unsafe"

	"github.com/collsim/collsim/sim"
)

const (
	// StretchBytes is the memory that a Stretch takes.
	StretchBytes = sim.Bytes(unsafe.Sizeof(Stretch{}))
	// firstCapacity is enough for a buffer that is written from one end to the other.
	firstCapacity = 2
	// A unit of work is reading or writing one stretch. The other costs are in that unit.
	movesPerWork, workPerLookup = 4, 8
)

// Ends are where the data of a run starts and ends.
type Ends interface {
	// Input is what a rank's input to a step holds.
	Input(step, rank int) Value
	// Result gets what a rank's result holds, or nil if the Tracker has given up.
	Result(step, rank int, held []Stretch)
}

// Budget is what a Tracker may spend. An algorithm that cuts its buffers into
// very many pieces can pass it, and the Tracker then gives up.
type Budget struct {
	Work   int64 // stretches that are read or written
	Memory sim.Bytes
}

// Tracker does to Buffers what a run does to its memory.
type Tracker struct {
	// Reserve is called before each larger allocation.
	Reserve func(n sim.Bytes)

	ends       Ends
	workLeft   int64
	memoryLeft sim.Bytes
	unions     unions

	left, right, combined []Stretch // kept for their capacity
}

// NewTracker makes a tracker for one run.
func NewTracker(ends Ends, budget Budget) *Tracker {
	return &Tracker{Reserve: func(sim.Bytes) {}, ends: ends, workLeft: budget.Work, memoryLeft: budget.Memory}
}

// GaveUp reports whether the budget is spent. The Buffers then mean nothing.
func (t *Tracker) GaveUp() bool { return t.workLeft < 0 || t.memoryLeft < 0 }

// keep counts the memory for more stretches, in a list that doubles.
func (t *Tracker) keep(stretches int) {
	n := sim.Bytes(stretches) * StretchBytes
	t.memoryLeft -= n
	t.Reserve(2 * n)
}

// Place is an address.
type Place struct {
	Buffer *Buffer
	Offset sim.Bytes
}

// Provide fills n bytes with a rank's input.
func (t *Tracker) Provide(to Place, n sim.Bytes, step, rank int) {
	if n > 0 {
		t.Write(to, append(t.left[:0], Stretch{n, t.ends.Input(step, rank)}))
	}
}

// Collect hands over n bytes as a rank's result.
func (t *Tracker) Collect(from Place, n sim.Bytes, step, rank int) {
	if t.left = t.Read(t.left, from, n); n > 0 {
		t.ends.Result(step, rank, t.left)
	}
}

// Read is what n bytes hold, in the memory of an old list. It is nil if there is nothing to follow.
func (t *Tracker) Read(old []Stretch, from Place, n sim.Bytes) []Stretch {
	if n == 0 || t.GaveUp() {
		return nil
	}
	return t.read(old[:0], from.Buffer, from.Offset, n)
}

// Write puts what Read gave in a place.
func (t *Tracker) Write(to Place, held []Stretch) {
	if held != nil && !t.GaveUp() {
		t.write(to.Buffer, to.Offset, held)
	}
}

// Copy copies n bytes.
func (t *Tracker) Copy(to, from Place, n sim.Bytes) {
	t.left = t.Read(t.left, from, n)
	t.Write(to, t.left)
}

// Combine sets n bytes of inout to in ∘ inout.
func (t *Tracker) Combine(r Reduction, in, inout Place, n sim.Bytes) {
	t.left = t.Read(t.left, in, n)
	if t.right = t.Read(t.right, inout, n); t.right == nil {
		return
	}
	t.combined = t.combined[:0]
	for lefts, rights := t.left, t.right; len(lefts) > 0; {
		end := min(lefts[0].End, rights[0].End)
		t.combined = append(t.combined, Stretch{end, t.combine(r, lefts[0].Value, rights[0].Value)})
		if lefts[0].End == end {
			lefts = lefts[1:]
		}
		if rights[0].End == end {
			rights = rights[1:]
		}
	}
	t.Write(inout, t.combined)
}

func (t *Tracker) combine(r Reduction, left, right Value) Value {
	switch {
	case left.Sources == Zeros && r.ignoresZeros():
		return right
	case right.Sources == Zeros && r.ignoresZeros():
		return left
	case left.Sources <= Zeros || right.Sources <= Zeros || left.Shift != right.Shift:
		return Value{Sources: Garbage}
	case !r.isIdempotent():
	case left == right:
		return left
	default:
		t.noteUnion(left.Sources, right.Sources)
	}
	return Value{r.Combine(left.Sources, right.Sources), left.Shift}
}
