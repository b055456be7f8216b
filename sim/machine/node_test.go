package machine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSeatsOnAnUnevenNode(t *testing.T) {
	node := NodeOf([][][]int{{{1, 3}}, {{2}}})
	assert.Equal(t, 6, node.Cores())
	for mapBy, want := range map[Mapping][]int32{
		ByCore:      {0, 1, 1, 1, 2, 2},
		ByL3:        {0, 1, 2, 1, 1, 2}, // the fourth rank finds its cache full, and takes the next
		BySocket:    {0, 2, 1, 2, 1, 1}, // the last finds its socket full, and takes the one before
		BySlot:      {0, 2, 1, 2, 1, 1}, // no rank is bound
		"slot:PE=2": {0, 1, 2, 0, 1, 2}, // two nodes
	} {
		p, err := Place(node, 6, 0, mapBy)
		require.NoError(t, err)
		var caches []int32
		for rank := range 6 {
			_, seat := p.Locate(rank)
			caches = append(caches, seat.L3)
			assert.Equal(t, seat.L3/2, seat.Socket)
		}
		assert.Equal(t, want, caches, mapBy)
	}
}
