// Package origin follows where the bytes of a run come from, without the bytes.
//
// It keeps each buffer as a few stretches, and each stretch says whose inputs
// it holds, and which part of them. So a check of a collective costs as much for
// a terabyte as for a kilobyte. In a ring allreduce on 3 ranks, after one round:
//
//	recv of rank 1:  | ranks 0 and 1 | rank 1         |
//	                 0               n/3              n
//
// A list of ranks is kept as a fingerprint of 64 bits. The package provenance
// keeps whole lists, from a trace, and so can explain what this one only finds.
package origin

import (
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// Sources is a fingerprint of the inputs that were combined into some bytes.
// Two are equal if the operation gives the same result for both, whatever the inputs.
type Sources uint64

// The Sources of bytes that hold no input.
const (
	// Garbage was never written, or is a combination of elements that do not belong together.
	Garbage Sources = iota
	// Zeros are what a shared segment starts as.
	Zeros
)

// Input is the Sources of one input, which the two numbers tell from all others.
func Input(step, rank int) Sources {
	return Sources(sim.SplitMix(uint64(step)<<32|uint64(rank)) | 1<<32) // as an affine map, it has an odd factor
}

// Value is what a run of bytes holds: byte x of the buffer comes from byte
// x + Shift of each of the Sources. Garbage and Zeros have no Shift.
type Value struct {
	Sources Sources
	Shift   sim.Bytes
}

// Moved is the value of the same bytes, when they lie further on in a buffer.
func (v Value) Moved(by sim.Bytes) Value {
	if v.Sources > Zeros {
		v.Shift -= by
	}
	return v
}

// Reduction is an operation on a datatype.
type Reduction struct {
	Op   data.Op
	Type data.Type
}

// Combine is left ∘ right. Like the operation it is associative, and commutative unless that is not.
func (r Reduction) Combine(left, right Sources) Sources {
	salt := Sources(r.Type+1)<<8 | Sources(r.Op) // tells the reductions apart
	switch r.Op {
	case data.Affine:
		return Sources(data.Compose(uint64(left), uint64(right)))
	case data.Bxor:
		return left ^ right ^ salt
	}
	return left + right + salt
}

// isIdempotent reports whether an input may be combined twice without harm.
func (r Reduction) isIdempotent() bool {
	return r.Op != data.Sum && r.Op != data.Prod && r.Op != data.Bxor && r.Op != data.Affine
}

// ignoresZeros reports whether 0 ∘ x is x.
func (r Reduction) ignoresZeros() bool {
	isUnsigned := r.Type == data.Byte || r.Type == data.Uint64
	return r.Op == data.Sum || r.Op == data.Bor || r.Op == data.Bxor || r.Op == data.Lor || r.Op == data.Max && isUnsigned
}
