package mpispec

import (
	"math"
	"slices"

	"github.com/collsim/collsim/ranks/data"
)

// rounding bounds how far two orders of a float sum or product can differ. Each
// order of k terms is within γ·Σ|x| of the true sum and within γ·|Πx| of the
// true product, where γ = (1+u)^(k-1) - 1 for the unit roundoff u (Higham,
// Accuracy and Stability of Numerical Algorithms, chapters 3 and 4).
type rounding struct {
	op    data.Op
	typ   data.Type
	terms int
	// The largest and the smallest that a partial result can be, per element.
	// A sum has no use for the smallest.
	largest, smallest []float64
}

// newRounding starts with the first term. It is nil, which adds nothing, where
// nothing is rounded.
func newRounding(op data.Op, t data.Type, first []byte) *rounding {
	if !t.IsFloat() || op != data.Sum && op != data.Prod {
		return nil
	}
	count := len(first) / int(t.Size())
	r := &rounding{op: op, typ: t, largest: make([]float64, count)}
	if op == data.Prod {
		r.largest, r.smallest = slices.Repeat([]float64{1}, count), slices.Repeat([]float64{1}, count)
	}
	r.add(first)
	return r
}

func (r *rounding) clone() *rounding {
	if r == nil {
		return nil
	}
	return &rounding{r.op, r.typ, r.terms, slices.Clone(r.largest), slices.Clone(r.smallest)}
}

func (r *rounding) add(term []byte) {
	switch {
	case r == nil:
	case r.typ == data.Float32:
		addTerm(r, data.View[float32](term))
	default:
		addTerm(r, data.View[float64](term))
	}
}

func addTerm[T float32 | float64](r *rounding, term []T) {
	r.terms++
	largest := r.largest[:len(term)]
	for i, x := range term {
		magnitude := math.Abs(float64(x))
		switch {
		case r.op == data.Sum:
			largest[i] += magnitude
		case magnitude > 1:
			largest[i] *= magnitude
		case magnitude > 0:
			r.smallest[i] *= magnitude
		}
	}
}

// firstBeyond is the first element that rounding cannot excuse, or the number of
// elements if there is none. They start at element from of the terms.
func (r *rounding) firstBeyond(got, want []byte, from int64) int64 {
	if r.typ == data.Float32 {
		return firstBeyond(r, data.View[float32](got), data.View[float32](want), from, 0x1p-24, 0x1p-126, math.MaxFloat32)
	}
	return firstBeyond(r, data.View[float64](got), data.View[float64](want), from, 0x1p-53, 0x1p-1022, math.MaxFloat64)
}

func firstBeyond[T float32 | float64](r *rounding, got, want []T, from int64, roundoff, tiny, huge float64) int64 {
	gamma := math.Expm1(float64(r.terms) * roundoff)
	largest := r.largest[from:]
	for i := range got {
		x, y := float64(got[i]), float64(want[i])
		scale := largest[i]
		if r.op == data.Prod {
			scale = max(math.Abs(x), math.Abs(y))
		}
		if math.Abs(x-y) <= 2*gamma*scale && scale <= huge {
			continue
		}
		// If some order overflows or underflows, the standard allows any result.
		inRange := largest[i] <= huge && (r.op == data.Sum || r.smallest[from+int64(i)] >= tiny)
		if inRange && !(math.IsNaN(x) && math.IsNaN(y)) {
			return int64(i)
		}
	}
	return int64(len(got))
}
