package mpispec

import (
	"math"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

func memoryOf[T data.Number](values ...T) []byte {
	memory := make([]byte, len(values)*int(unsafe.Sizeof(values[0])))
	copy(data.View[T](memory), values)
	return memory
}

func TestDefaultInputIsWhatTheRecorderGaveOpenMPI(t *testing.T) {
	for typ, want := range map[data.Type]string{
		data.Int32: "377369564", data.Uint64: "17466854290596180956", data.Float64: "-0.3551898212106701",
	} {
		memory := make([]byte, typ.Size())
		Input{Step: 2, Type: typ}.Read(memory, 5, 7)
		assert.Equal(t, want, typ.Format(memory))
	}
}

func TestFloatsMayDifferByRoundingOnly(t *testing.T) {
	for _, c := range []struct {
		op           data.Op
		terms        []float64
		right, wrong []float64
	}{
		{data.Sum, []float64{1e16, 1, -1e16, 1}, []float64{0, 1, 2}, []float64{1e16, 100, math.NaN()}},
		{data.Sum, []float64{0.1, 0.2, 0.3}, []float64{0.6, 0.6000000000000001}, []float64{0.5, 0.60000000001, math.Inf(1)}},
		{data.Prod, []float64{0.1, 3, 7}, []float64{2.1, 2.1000000000000005}, []float64{21, 0, math.Inf(1)}},
		{data.Prod, []float64{1e300, 1e300, 1e-300}, []float64{1e300, math.Inf(1)}, nil},
		{data.Max, []float64{1, 3, 2}, []float64{3}, []float64{3.0000000000000004}},
	} {
		input := Input{Type: data.Float64}
		for _, term := range c.terms {
			input.Given = append(input.Given, memoryOf(term))
		}
		all := Piece{Count: 1, Length: 1, Sources: Sources{new(ranks.Contexts).World(len(c.terms), nil), 0, len(c.terms)}}
		checker := NewChecker(input, c.op)
		for _, result := range c.right {
			assert.Nil(t, checker.Check(memoryOf(result), all), "%v of %v is %v", c.op, c.terms, result)
		}
		for _, result := range c.wrong {
			assert.NotNil(t, checker.Check(memoryOf(result), all), "%v of %v is not %v", c.op, c.terms, result)
		}
	}
}

func TestTheFirstWrongElementIsFound(t *testing.T) {
	input := Input{Type: data.Int32, Given: [][]byte{memoryOf[int32](1, 2, 3), memoryOf[int32](10, 20, 30)}}
	lastTwo := Piece{At: 1, From: 1, Count: 2, Length: 3, Sources: Sources{new(ranks.Contexts).World(2, nil), 0, 2}}
	checker := NewChecker(input, data.Sum)
	assert.Nil(t, checker.Check(memoryOf[int32](0, 22, 33), lastTwo))
	mismatch := checker.Check(memoryOf[int32](0, 22, 33+1<<24), lastTwo)
	require.NotNil(t, mismatch)
	assert.Equal(t, int64(2), mismatch.Element)
	assert.Equal(t, memoryOf[int32](33), mismatch.Want) //nolint:testifylint // Want is under test
}
