package ranks_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// copying runs a copy from the bytes 1 … 7 into seven zeros.
func copying(t *testing.T, move func(c ranks.Comm, dst, src data.Buffer)) (result []byte, took sim.Time, err error) {
	ends, err := simulate(t, machine.Default(), 1, func(c ranks.Comm) {
		dst, src := c.Alloc(data.Byte, 7), c.Alloc(data.Byte, 7)
		c.Provide(src, func(memory []byte) { copy(memory, []byte{1, 2, 3, 4, 5, 6, 7}) })
		c.Provide(dst, func(memory []byte) { clear(memory) })
		move(c, dst, src)
		c.Collect(dst, func(memory []byte) { result = slices.Clone(memory) })
	})
	return result, ends[0], err
}

func TestStridedCopyTakesOneCopyAndAStartForEachRun(t *testing.T) {
	_, plain, err := copying(t, func(c ranks.Comm, dst, src data.Buffer) { c.Copy(dst, src.First(5)) })
	require.NoError(t, err)
	require.Positive(t, plain)

	for name, test := range map[string]struct {
		start   int64
		strides ranks.Strides
		want    []byte
	}{
		"packing":   {0, ranks.Strides{Total: 5, Run: 2, From: 3, To: 2}, []byte{1, 2, 4, 5, 7, 0, 0}},
		"unpacking": {0, ranks.Strides{Total: 5, Run: 2, From: 2, To: 3}, []byte{1, 2, 0, 3, 4, 0, 5}},
		"backwards": {5, ranks.Strides{Total: 5, Run: 1, From: 1, To: -1}, []byte{0, 5, 4, 3, 2, 1, 0}},
	} {
		got, took, err := copying(t, func(c ranks.Comm, dst, src data.Buffer) { c.CopyStrided(dst.From(test.start), src, test.strides) })
		require.NoError(t, err, name)
		assert.Equal(t, test.want, got, name)
		moreRuns := sim.Duration((test.strides.Total - 1) / test.strides.Run)
		assert.Equal(t, plain+moreRuns*machine.Default().Memory.WorkStart, took, name)
	}
}

func TestStridedCopyStaysInsideItsBuffers(t *testing.T) {
	for _, strides := range []ranks.Strides{{Total: 3, Run: 1, From: 4, To: 1}, {Total: 2, Run: 1, From: 1, To: -1}} {
		_, _, err := copying(t, func(c ranks.Comm, dst, src data.Buffer) { c.CopyStrided(dst, src, strides) })
		assert.ErrorContains(t, err, "of a buffer of 7")
	}
}
