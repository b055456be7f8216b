package machine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/sim"
)

func TestDefaultsAreWithinBounds(t *testing.T) {
	m := Default()
	for _, p := range Parameters() {
		if p.Max > 0 {
			assert.True(t, p.Min <= p.Number(&m) && p.Number(&m) <= p.Max, p.Path)
		}
		assert.Same(t, p, Lookup(p.Path))
	}
}

func TestLevelsThatCoincide(t *testing.T) {
	xeon, epyc := Node{2, 1, 1, 12, "", ""}, Node{2, 4, 4, 4, "", ""}
	assert.Equal(t, SameL3, xeon.Innermost(SameSocket))
	assert.Equal(t, SameNode, xeon.Innermost(SameNode))
	assert.Equal(t, SameSocket, epyc.Innermost(SameSocket))
	assert.Equal(t, SameNuma, Node{1, 1, 8, 8, "", ""}.Innermost(SameNode))
	assert.Equal(t, Network, Node{1, 1, 1, 1, "", ""}.Innermost(Network))
}

func TestBusiestLink(t *testing.T) {
	m := Default()
	m.Bandwidth, m.Network.NodesPerSwitch = sim.GBps, 4
	p, err := Place(m.Node, 16, 2, ByCore)
	require.NoError(t, err)
	allToAll := func() (string, sim.Bytes, sim.Duration) {
		f := NewFabric(&m, p)
		load := make([]sim.Bytes, f.Links())
		for pair := range 16 * 16 {
			if from, to := p.Address(pair/16), p.Address(pair%16); from.Node != to.Node {
				f.Carry(load, from, to, 1000)
			}
		}
		return f.Busiest(load)
	}
	check := func(wantName string, wantBytes sim.Bytes, wantBusy sim.Duration) {
		name, bytes, busy := allToAll()
		assert.Equal(t, []any{wantName, wantBytes, wantBusy}, []any{name, bytes, busy})
	}

	check("out of node 0", 2*14*1000, 28*sim.Microsecond)
	m.Network.Oversubscription = 2 // 8 ranks send to 8 others at 2 GB/s
	check("out of switch 0", 8*8*1000, 32*sim.Microsecond)
	m.Network.Oversubscription, m.Network.NICs = 1, 4
	check("out of node 0, NIC 0", 14*1000, 14*sim.Microsecond)
}

func TestAlphaBetaIsOfTheFarthestLevel(t *testing.T) {
	m := Default()
	for ranks, want := range map[int]sim.Duration{32: m.Levels[SameL3].Latency, 33: m.Levels[SameNode].Latency, 65: m.Latency} {
		p, err := Place(m.Node, ranks, 0, ByCore)
		require.NoError(t, err)
		alpha, _ := m.AlphaBeta(p)
		assert.Equal(t, want, alpha, ranks)
	}
}
