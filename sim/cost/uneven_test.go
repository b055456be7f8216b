package cost_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

func TestEachRankHasItsShareOfItsOwnCache(t *testing.T) {
	m := machine.Default()
	m.Node, m.Memory.CachePerCore = machine.NodeOf([][][]int{{{2, 2, 1}}}), 16*sim.MiB
	m.Node.L3Scale = machine.ScalesOf([]float64{1, 0.25, 1})
	p, err := machine.Place(m.Node, 5, 0, machine.ByCore)
	require.NoError(t, err)
	model, err := cost.New(&m, p)
	require.NoError(t, err)
	for rank, share := range []sim.Bytes{16 * sim.MiB, 16 * sim.MiB, 4 * sim.MiB, 4 * sim.MiB, 32 * sim.MiB} {
		assert.False(t, model.Hold(int32(rank), share), rank)
		assert.True(t, model.Hold(int32(rank), share+sim.MiB), rank)
	}
}
