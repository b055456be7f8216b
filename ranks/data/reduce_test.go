package data

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAffineAppliesTheRightOperandFirst(t *testing.T) {
	in, inout := make([]byte, 8), make([]byte, 8)
	View[uint64](in)[0], View[uint64](inout)[0] = 2<<32|1, 3<<32|5 // 2(3x + 5) + 1
	Affine.Apply(Uint64, in, inout)
	assert.Equal(t, uint64(6<<32|11), View[uint64](inout)[0])
}

func TestMaxlocAndMinlocBreakTiesTowardsTheLowerIndex(t *testing.T) {
	for op, want := range map[Op][2]string{Maxloc: {"[2,1]", "[5,9]"}, Minloc: {"[2,1]", "[4,0]"}} {
		in, inout := make([]byte, 24), make([]byte, 24)
		PutLocated(in, 2, 1)
		PutLocated(inout, 2, 3)
		PutLocated(in[12:], 5, 9)
		PutLocated(inout[12:], 4, 0)
		op.Apply(DoubleInt, in, inout)
		assert.Equal(t, want, [2]string{DoubleInt.Format(inout), DoubleInt.Format(inout[12:])})
	}
}
