package calibrate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// placementOf places a row on nodes of two sockets with two cores each.
func placementOf(t *testing.T, mapBy string, ranks, waiting, nodes, perNode int) *machine.Placement {
	m, row := smallNodes(), call(coll.Bcast, "", ranks, nodes, 1)
	row.MapBy, row.Waiting, row.RanksPerNode = mapBy, waiting, perNode
	require.NoError(t, launch(&m, &row))
	plan, err := run.Prepare(scenarioOf(&m, &row, &Options{}), run.Options{})
	require.NoError(t, err)
	assert.Equal(t, row.Nodes, plan.Placement.Nodes())
	return plan.Placement
}

func TestHanIsOffWhereARowForcesTuned(t *testing.T) {
	for algorithm, want := range map[string]string{"": "han", "simple": "han", "binomial": "tuned"} {
		m, row := smallNodes(), call(coll.Bcast, algorithm, 8, 2, 1)
		row.Library, _ = algorithms.Find("openmpi-5.0")
		plan, err := run.Prepare(scenarioOf(&m, &row, &Options{}), run.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, plan.Steps[0].Table.Owner(coll.Barrier), algorithm)
	}
}

func TestRanksSitWhereTheLauncherPutThem(t *testing.T) {
	for _, test := range []struct {
		mapBy                          string
		ranks, waiting, nodes, perNode int
		want                           []int // each rank's node
	}{
		{"core", 6, 0, 2, 0, []int{0, 0, 0, 0, 1, 1}},
		{"socket", 6, 0, 2, 0, []int{0, 0, 0, 0, 1, 1}},
		{"core", 2, 0, 2, 0, []int{0, 0}},
		{"core", 2, 0, 4, 0, []int{0, 0}},
		{"core", 3, 0, 4, 1, []int{0, 1, 2}},
		{"slot", 6, 0, 2, 0, []int{0, 0, 0, 1, 1, 1}},
		{"slot", 5, 0, 4, 0, []int{0, 0, 1, 2, 3}},
		{"slot", 4, 0, 2, 3, []int{0, 0, 0, 1}},
		{"node", 6, 0, 4, 0, []int{0, 1, 2, 3, 0, 1}},
		{"node", 2, 0, 4, 0, []int{0, 1}},
		{"ppr:3:node", 4, 0, 4, 0, []int{0, 0, 0, 1}},
		{"socket:PE=2", 3, 0, 2, 0, []int{0, 0, 1}},
		// The first ranks of a larger job:
		{"slot", 2, 10, 4, 0, []int{0, 0}},
		{"slot", 4, 8, 4, 0, []int{0, 0, 0, 1}},
		{"node", 6, 6, 4, 0, []int{0, 1, 2, 3, 0, 1}},
		{"core", 5, 3, 2, 0, []int{0, 0, 0, 0, 1}},
		{"socket:span", 3, 5, 4, 0, []int{0, 0, 1}},
	} {
		placement := placementOf(t, test.mapBy, test.ranks, test.waiting, test.nodes, test.perNode)
		var got []int
		for rank := range test.ranks {
			got = append(got, int(placement.Address(rank).Node))
		}
		assert.Equal(t, test.want, got, test)
	}
}

func TestTwoRanksOfALargerJobKeepItsSeats(t *testing.T) {
	assert.Equal(t, machine.SameL3, placementOf(t, "slot", 2, 0, 1, 0).Level(0, 1))
	assert.Equal(t, machine.SameNode, placementOf(t, "slot", 2, 2, 1, 0).Level(0, 1))
	assert.Equal(t, machine.SameL3, placementOf(t, "core", 2, 2, 1, 0).Level(0, 1))
}

func TestNoCoreHoldsAnyNumberOfRanks(t *testing.T) {
	m := machine.Default()
	_, err := Fit(t.Context(), &m, []measured.Row{call(coll.Bcast, "", 2048, 1, 8)}, Options{})
	assert.ErrorContains(t, err, "f:1: a node would have 2048 ranks, but it has only 64 cores")
}

func TestPairsShareTheNICsOfTheirNodes(t *testing.T) {
	m := machine.Default()
	many := func(kind measured.Kind, nodes int) measured.Row {
		row := pair(kind, machine.Network, 4*sim.MiB, 0)
		row.Pairs, row.Nodes = 8, nodes
		return row
	}
	rows := measuredOn(t, &m, []measured.Row{many(measured.Stream, 2), many(measured.Stream, 16), many(measured.ManyPingPongs, 2), many(measured.ManyPingPongs, 16)})
	for i, wires := range []float64{1, 1.0 / 8, 8, 1} {
		assert.InEpsilon(t, wires*float64(m.Bandwidth.Time(4*sim.MiB)), float64(rows[i].Time), 0.05, i)
	}
}

func TestWindowsAndSegmentsChangeThePrediction(t *testing.T) {
	m := smallNodes()
	m.Model, m.Latency, m.Bandwidth = machine.Hockney, 2*us, sim.GBps
	stream, acknowledged := pair(measured.Stream, machine.Network, 1000, 0), pair(measured.TwoStreams, machine.Network, 1000, 0)
	stream.Window, acknowledged.Window, acknowledged.Acknowledged = 2, 2, true
	segmented := call(coll.Bcast, "pipeline", 2, 2, 4000)
	segmented.SegmentSize, segmented.Slowest = measured.Knob[sim.Bytes]{Value: 1000, IsSet: true}, true
	rows := measuredOn(t, &m, []measured.Row{stream, acknowledged, segmented})
	assert.Equal(t, []sim.Duration{(2*3*us + 2*us) / 2, (2*3*us + 2*us) / 4}, []sim.Duration{rows[0].Time, rows[1].Time})
	assert.InDelta(t, 4*3, rows[2].Time.Microseconds(), 1)
}
