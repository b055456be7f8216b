package machine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

func TestAnImageEndsInTheOrbitAndKeepsItsDistance(t *testing.T) {
	for to := range int32(16) {
		source, destination := (&machine.Orbit{Ranks: 4, Of: 16}).Image(1, to)
		assert.Equal(t, []int32{to % 4, (to + 15) % 16}, []int32{destination, (destination - source + 16) % 16})
		source, destination = (&machine.Orbit{Ranks: 4, Of: 16, Xor: true}).Image(1, to)
		assert.Equal(t, []int32{to % 4, to ^ 1}, []int32{destination, destination ^ source})
	}
}

func TestASampleHasTheEndsAndTheMiddleOfEachStratum(t *testing.T) {
	const last = 19
	sample := machine.RoundSample{Block: 2, Blocks: 10, Strata: 2, Run: 2}
	var rounds []int
	for round := 1; round <= last; round = sample.After(round) {
		rounds = append(rounds, round)
	}
	assert.Equal(t, []int{1, 2, 5, 6, 7, 8, 13, 14, 15, 16, 19}, rounds)
	assert.Len(t, rounds, last-sample.Skipped())
}

// The load and the latency of a folded route are the means over all copies of the orbit in the whole fabric.
func TestAFoldedRouteIsTheMeanOfItsCopies(t *testing.T) {
	const nodes, bytes = 24, 1200
	m := machine.Default()
	m.Network.NodesPerSwitch, m.Network.Oversubscription = 6, 100
	placement, err := machine.Place(m.Node, nodes, 1, machine.ByCore)
	require.NoError(t, err)
	whole := machine.NewFabric(&m, placement)
	for _, size := range []uint32{1, 2, 3, 6} {
		folded := machine.NewFabric(&m, placement)
		folded.Fold(&machine.Orbit{Nodes: int(size), Ranks: int(size), Of: nodes})
		for to := size; to < nodes; to++ {
			var route machine.Route
			var delays sim.Duration
			want, got, from := make([]sim.Bytes, whole.Links()), make([]sim.Bytes, whole.Links()), size-1
			for moved := uint32(0); moved < nodes; moved += size {
				a, b := machine.Address{Node: from + moved}, machine.Address{Node: (to + moved) % nodes}
				whole.Route(a, b, &route)
				whole.Carry(want, a, b, bytes)
				delays += whole.Delay(&route)
			}
			folded.Route(machine.Address{Node: from}, machine.Address{Node: to}, &route)
			folded.Carry(got, machine.Address{Node: from}, machine.Address{Node: to}, bytes)
			assert.InDelta(t, float64(delays)*float64(size)/nodes, float64(folded.Delay(&route)), 1, "%d of %d", to, size)
			_, wantBytes, _ := whole.Busiest(want)
			_, gotBytes, _ := folded.Busiest(got)
			assert.Equal(t, wantBytes, gotBytes, "%d of %d", to, size)
		}
	}
}

func TestSampledRoundsLoadAnUplinkAsAllRoundsDo(t *testing.T) {
	const nodes = 64
	m := machine.Default()
	m.Network.NodesPerSwitch, m.Network.Oversubscription = 16, 100
	placement, err := machine.Place(m.Node, nodes, 1, machine.ByCore)
	require.NoError(t, err)
	perRound := func(sample machine.RoundSample) float64 {
		fabric := machine.NewFabric(&m, placement)
		fabric.Fold(&machine.Orbit{Nodes: 1, Ranks: 1, Of: nodes, Sample: sample})
		load, rounds := make([]sim.Bytes, fabric.Links()), 0.0
		for round := sample.After(1); round < nodes-1; round = sample.After(round) {
			fabric.Carry(load, machine.Address{}, machine.Address{Node: uint32(round)}, 1000)
			rounds++
		}
		_, bytes, _ := fabric.Busiest(load)
		return float64(bytes) / rounds
	}
	assert.InEpsilon(t, perRound(machine.RoundSample{}), perRound(machine.RoundSample{Block: 1, Blocks: nodes - 1, Strata: 2, Run: 1, Spreads: true}), 0.005)
}
