package mpispec

import (
	"math"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// Input is the send buffers of one step.
type Input struct {
	Step  int
	Type  data.Type
	Given [][]byte // by world rank; nil means the default data
}

// Read fills memory with a world rank's elements, from element first on.
//
// The default data is pseudo-random. Floats have either sign and magnitudes from
// 1/16 to 16, so that the rounding of a sum shows the order of its terms.
func (in Input) Read(memory []byte, rank int, first int64) {
	if in.Given != nil {
		copy(memory, in.Given[rank][first*int64(in.Type.Size()):])
		return
	}
	seed := uint64(in.Step)<<48 | uint64(rank)<<32 + uint64(first)
	switch in.Type {
	case data.Byte:
		for i := range memory {
			memory[i] = byte(sim.SplitMix(seed + uint64(i)))
		}
	case data.Int32:
		elements := data.View[int32](memory)
		for i := range elements {
			h := sim.SplitMix(seed + uint64(i))
			elements[i] = int32(h) * int32((exponent(h)+7)/8) // one in eight is 0, for land and lor
		}
	case data.Int64, data.Uint64:
		var nonzero uint64
		if in.Type == data.Uint64 {
			nonzero = 1 << 32 // an odd factor keeps affine maps invertible
		}
		elements := data.View[uint64](memory)
		for i := range elements {
			elements[i] = sim.SplitMix(seed+uint64(i)) | nonzero
		}
	case data.Float32:
		elements := data.View[float32](memory)
		for i := range elements {
			h := sim.SplitMix(seed + uint64(i))
			elements[i] = math.Float32frombits(uint32(h>>63<<31 | (123+exponent(h))<<23 | h%(1<<23)))
		}
	case data.Float64:
		elements := data.View[float64](memory)
		for i := range elements {
			h := sim.SplitMix(seed + uint64(i))
			elements[i] = math.Float64frombits(h>>63<<63 | (1019+exponent(h))<<52 | h%(1<<52))
		}
	case data.DoubleInt:
		size := int(in.Type.Size())
		for i := range len(memory) / size {
			data.PutLocated(memory[i*size:], float64(exponent(sim.SplitMix(seed+uint64(i))))-4, int32(rank))
		}
	}
}

func exponent(h uint64) uint64 { return h >> 56 & 7 }
