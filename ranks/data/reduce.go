package data

import (
	"encoding/binary"
	"math"
	"unsafe"
)

type integer interface {
	uint8 | int32 | int64 | uint64
}

// Number is the Go type of an element other than a DoubleInt.
type Number interface {
	integer | float32 | float64
}

// View reads memory as elements, in the host's byte order and without a copy.
func View[T Number](memory []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(element)))
}

// Apply sets inout = in ∘ inout, element by element, as an MPI operation does.
// The operation must accept the type.
func (o Op) Apply(t Type, in, inout []byte) {
	switch t {
	case Byte:
		applyInteger(o, in, inout)
	case Int32:
		applyInteger(o, View[int32](in), View[int32](inout))
	case Int64:
		applyInteger(o, View[int64](in), View[int64](inout))
	case Uint64:
		applyInteger(o, View[uint64](in), View[uint64](inout))
	case Float32:
		applyArithmetic(o, View[float32](in), View[float32](inout))
	case Float64:
		applyArithmetic(o, View[float64](in), View[float64](inout))
	case DoubleInt:
		applyLocated(o, in, inout)
	}
}

func applyArithmetic[T Number](o Op, in, inout []T) {
	inout = inout[:len(in)]
	switch o {
	case Sum:
		for i, x := range in {
			inout[i] += x
		}
	case Prod:
		for i, x := range in {
			inout[i] *= x
		}
	case Min:
		for i, x := range in {
			inout[i] = min(x, inout[i])
		}
	case Max:
		for i, x := range in {
			inout[i] = max(x, inout[i])
		}
	}
}

func applyInteger[T integer](o Op, in, inout []T) {
	inout = inout[:len(in)]
	switch o {
	case Band:
		for i, x := range in {
			inout[i] &= x
		}
	case Bor:
		for i, x := range in {
			inout[i] |= x
		}
	case Bxor:
		for i, x := range in {
			inout[i] ^= x
		}
	case Land:
		for i, x := range in {
			inout[i] = truth[T](x != 0 && inout[i] != 0)
		}
	case Lor:
		for i, x := range in {
			inout[i] = truth[T](x != 0 || inout[i] != 0)
		}
	case Affine:
		for i, x := range in {
			inout[i] = T(Compose(uint64(x), uint64(inout[i])))
		}
	default:
		applyArithmetic(o, in, inout)
	}
}

func truth[T integer](holds bool) T {
	if holds {
		return 1
	}
	return 0
}

// Compose is Affine on two elements: the map that applies inner, then outer.
func Compose(outer, inner uint64) uint64 {
	a := uint32(outer >> 32)
	return uint64(a*uint32(inner>>32))<<32 | uint64(a*uint32(inner)+uint32(outer))
}

func applyLocated(o Op, in, inout []byte) {
	for size := int(DoubleInt.Size()); len(in) >= size; in, inout = in[size:], inout[size:] {
		x, xAt := Located(in)
		y, yAt := Located(inout)
		if x == y && xAt < yAt || o == Maxloc && x > y || o == Minloc && x < y {
			copy(inout, in[:size])
		}
	}
}

// Located reads the DoubleInt at the start of memory.
func Located(memory []byte) (value float64, index int32) {
	return math.Float64frombits(binary.NativeEndian.Uint64(memory)), int32(binary.NativeEndian.Uint32(memory[8:]))
}

// PutLocated writes a DoubleInt at the start of memory.
func PutLocated(memory []byte, value float64, index int32) {
	binary.NativeEndian.PutUint64(memory, math.Float64bits(value))
	binary.NativeEndian.PutUint32(memory[8:], uint32(index))
}
