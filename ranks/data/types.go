// Package data holds MPI's datatypes and reduction operations, and the handles
// by which algorithms name memory.
package data

import "github.com/collsim/collsim/sim"

// Type is an MPI datatype.
type Type uint64

// The datatypes.
const (
	Byte Type = iota
	Int32
	Int64
	Uint64
	Float32
	Float64
	DoubleInt // a float64 and an int32, for maxloc and minloc
	lump      // the bits above it hold the size
)

const kindBits = 3

// Lump is a derived datatype of n bytes. Algorithms see one element, which they
// cannot cut into segments or shares.
func Lump(n sim.Bytes) Type { return Type(n)<<kindBits | lump }

// Types lists every datatype.
func Types() []Type { return []Type{Byte, Int32, Int64, Uint64, Float32, Float64, DoubleInt} }

func (t Type) String() string {
	return [...]string{"byte", "int32", "int64", "uint64", "float32", "float64", "double_int", "derived"}[t&lump]
}

var sizes = [8]sim.Bytes{1, 4, 8, 8, 4, 8, 12}

// Size is the bytes that one element takes in a message, and in our buffers.
func (t Type) Size() sim.Bytes { return sizes[t&lump] + sim.Bytes(t>>kindBits) }

// Extent is the bytes that one element takes in a C program, with padding.
func (t Type) Extent() sim.Bytes {
	if t == DoubleInt {
		return 16
	}
	return t.Size()
}

// IsFloat reports whether arithmetic on the type rounds.
func (t Type) IsFloat() bool { return t == Float32 || t == Float64 }

// Op is a reduction operation.
type Op uint8

// The operations.
const (
	Sum Op = iota
	Prod
	Min
	Max
	Band
	Bor
	Bxor
	Land
	Lor
	Maxloc
	Minloc
	// Affine composes maps x → a·x + b mod 2³², each stored as a<<32 | b. It is
	// associative but not commutative, so it shows the order of operands.
	Affine
)

// Ops lists every operation.
func Ops() []Op {
	return []Op{Sum, Prod, Min, Max, Band, Bor, Bxor, Land, Lor, Maxloc, Minloc, Affine}
}

func (o Op) String() string {
	return [...]string{
		"sum", "prod", "min", "max", "band", "bor", "bxor", "land", "lor", "maxloc", "minloc", "affine",
	}[o]
}

// Commutative reports whether the order of operands is free.
func (o Op) Commutative() bool { return o != Affine }

// Accepts reports whether the operation is defined on a datatype.
func (o Op) Accepts(t Type) bool {
	switch o {
	case Maxloc, Minloc:
		return t == DoubleInt
	case Affine:
		return t == Uint64
	case Sum, Prod, Min, Max:
		return t != DoubleInt
	default:
		return t != DoubleInt && !t.IsFloat()
	}
}
