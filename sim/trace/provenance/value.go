package provenance

import (
	"iter"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// Contribution is one byte of one rank's input to a step.
type Contribution struct {
	// Rank is trace.None for memory that was never written.
	Rank   int32
	Step   int32
	Offset sim.Bytes
}

// Value says what a byte of memory holds: nothing yet, which is the zero Value,
// a byte of some rank's input, or a combination of two other Values.
type Value struct {
	term   *term
	offset sim.Bytes
}

// term is shared by all copies of a value, so that neither copying nor
// combining costs more as contributions pile up.
type term struct {
	rank, step  int32 // of an input
	combined    bool
	left, right Value
}

func input(rank, step int32) Value { return Value{term: &term{rank: rank, step: step}} }

func combine(left, right Value) Value {
	return Value{term: &term{combined: true, left: left, right: right}}
}

// Written reports whether anything was ever put there.
func (v Value) Written() bool { return v.term != nil }

// After is the value n bytes further on in the same Stretch.
func (v Value) After(n sim.Bytes) Value {
	if v.term != nil {
		v.offset += n
	}
	return v
}

// Operands splits the value left ∘ right. It reports false for any other value.
func (v Value) Operands() (left, right Value, ok bool) {
	if v.term == nil || !v.term.combined {
		return Value{}, Value{}, false
	}
	return v.term.left.After(v.offset), v.term.right.After(v.offset), true
}

// Contributions lists what was combined into the value, from left to right.
// Unwritten memory is one contribution, from trace.None.
//
// A program that combines a value with itself doubles the list each time, so
// stop reading once it is longer than a right one can be.
func (v Value) Contributions() iter.Seq[Contribution] {
	return func(yield func(Contribution) bool) {
		for pending := []Value{v}; len(pending) > 0; {
			next := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if left, right, ok := next.Operands(); ok {
				pending = append(pending, right, left)
				continue
			}
			found := Contribution{Rank: trace.None}
			if next.Written() {
				found = Contribution{next.term.rank, next.term.step, next.offset}
			}
			if !yield(found) {
				return
			}
		}
	}
}
