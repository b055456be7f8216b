package machine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/sim/machine"
)

func TestSpellingsOfAMapping(t *testing.T) {
	for text, want := range map[machine.Mapping]machine.Mapping{
		" Package ": "socket", "l3": "l3cache", "hwthread": "core", "PPR:4:Node:pe=32": "ppr:4:node:PE=32",
		"numa:SPAN:PE=2": "numa:PE=2,span", "numa:span": "numa:span", "node:span,nooversubscribe": "node",
	} {
		policy, err := text.Policy()
		require.NoError(t, err, text)
		assert.Equal(t, want, policy.Mapping())
	}
}

func TestFaultyMappings(t *testing.T) {
	for text, want := range map[machine.Mapping]string{
		"rack": `unknown mapping "rack"`, "s": "unknown mapping", "l2cache": "cannot map by l2cache", ":PE=2": "names no resource",
		"ppr:4": "a number and a resource", "ppr:node:4": "ppr needs a whole number", "ppr:0:node": "from 1", "ppr:2:slot": "ppr:2:node",
		"numa:PE": "PE needs a whole number", "numa:PE=99999999999": "PE needs", "numa:spam": "unknown mapping modifier",
		"core:PE=2": "write slot:PE=2", "ppr:1:core:PE=2": "write slot:PE=2", "core:oversubscribe": "remove oversubscribe",
	} {
		_, err := text.Policy()
		assert.ErrorContains(t, err, want, text)
	}
}

// Whatever is asked for, every rank gets an address of its own and every node a rank.
func TestAddressesAgreeWithCounts(t *testing.T) {
	node := machine.Node{Sockets: 2, NumaPerSocket: 2, L3PerNuma: 1, CoresPerL3: 2}
	for _, mapBy := range []machine.Mapping{"core", "node", "numa:span", "ppr:3:node", "socket:PE=2"} {
		placed := 0
		for i := range 30 * 6 * 5 {
			r := machine.Request{Ranks: i%30 + 1, Nodes: i / 30 % 6, PerNode: i / 180, MapBy: mapBy}
			p, err := r.Place(node)
			if err != nil {
				continue
			}
			placed++
			counts := make([]int, p.Nodes())
			for rank := range r.Ranks {
				a := p.Address(rank)
				require.EqualValues(t, counts[a.Node], a.Position, r)
				counts[a.Node]++
			}
			require.True(t, r.Nodes == 0 || r.Nodes == p.Nodes(), r)
			for at, count := range counts {
				require.Equal(t, count, p.RanksOn(at), r)
				require.True(t, count > 0 && count <= counts[0] && (r.PerNode == 0 || count <= r.PerNode), r)
			}
		}
		assert.Greater(t, placed, 50, mapBy)
	}
}
