package calibrate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

func networkCurve() (rows []measured.Row) {
	for n := sim.Bytes(8); n <= 4*sim.MiB; n *= 2 {
		rows = append(rows, pair(measured.PingPong, machine.Network, n, 0))
	}
	return rows
}

func fit(t *testing.T, start machine.Machine, rows []measured.Row) *Result {
	t.Helper()
	result, err := Fit(t.Context(), &start, rows, Options{})
	require.NoError(t, err)
	return result
}

// At the default rate no message waits for another, so no slope points to the true one.
func TestFitFindsAMessageRateFarBelowItsStart(t *testing.T) {
	start := smallNodes()
	start.Node.CoresPerL3 = 8
	truth := start
	truth.Network.MessageRate = 4e6
	rows := networkCurve()
	for _, algorithm := range []string{"recursive_doubling", "bruck", "tree"} {
		for ranks := 4; ranks <= 32; ranks += 4 {
			rows = append(rows, call(coll.Barrier, algorithm, ranks, 2, 0))
		}
	}
	assert.InEpsilon(t, 4e6, float64(fit(t, start, measuredOn(t, &truth, rows)).Machine.Network.MessageRate), 0.2)
}

func TestAPresetThatThePingPongChoseHoldsItsNICFirmly(t *testing.T) {
	truth, err := machines.Layers("efa")
	require.NoError(t, err)
	truth.Node = smallNodes().Node
	rows := measuredOn(t, &truth, networkCurve())
	truth.Network.NICCapacity = 2
	for n := 256 * sim.KiB; n <= 4*sim.MiB; n *= 2 {
		rows = append(rows, measuredOn(t, &truth, []measured.Row{call(coll.Allreduce, "rabenseifner", 8, 2, n)})...)
	}
	result := fit(t, smallNodes(), rows)
	assert.Contains(t, result.Presets, "efa")
	assert.Greater(t, result.Machine.Network.NICCapacity, 3.5, "one algorithm is too little to overrule 4.1")

	for n := 256 * sim.KiB; n <= 4*sim.MiB; n *= 2 {
		streams := pair(measured.Stream, machine.Network, n, 0)
		streams.Pairs = 4
		rows = append(rows, measuredOn(t, &truth, []measured.Row{streams})...)
	}
	assert.InEpsilon(t, 2, fit(t, smallNodes(), rows).Machine.Network.NICCapacity, 0.1, "but streams of many pairs do")
}

// What helps one algorithm harms the next, which has the same messages.
func TestAFitThatDoesNotHelpHeldOutRowsIsDropped(t *testing.T) {
	start := smallNodes()
	start.Levels[machine.SameL3].Latency++ // so that no preset replaces it
	var rows []measured.Row
	for i, algorithm := range []string{"basic_linear", "binomial", "chain"} {
		for n := sim.Bytes(8); n <= 8*sim.KiB; n *= 4 {
			row := measuredOn(t, &start, []measured.Row{call(coll.Bcast, algorithm, 2, 1, n)})[0]
			row.Time = row.Time.Scale([]float64{2, 1, 0.5}[i])
			rows = append(rows, row)
		}
	}
	result := fit(t, start, rows)
	assert.Contains(t, strings.Join(result.Warnings, "\n"), "fitting did not help on rows that were held out")
	assert.InDelta(t, 1, result.Machine.Evidence.Error, 0.01, "the ranges must hold a factor of two")
	result.Machine.Evidence = machine.Evidence{}
	assert.Equal(t, start, result.Machine)
}

func TestTheFittedFileSaysWhichBenchmarksAreMissing(t *testing.T) {
	m := smallNodes()
	var file strings.Builder
	require.NoError(t, fit(t, m, measuredOn(t, &m, networkCurve())).Write(&file, nil))
	assert.Contains(t, file.String(), "# The data did not show levels.l3.latency. Add osu_latency between two neighbouring cores.\n")
	assert.NotContains(t, file.String(), "did not show latency")
}

func TestARowHasTheRangeThatRunGivesIt(t *testing.T) {
	m := smallNodes()
	slowest, mean := call(coll.Alltoall, "pairwise", 8, 2, sim.MiB), call(coll.Allreduce, "ring", 4, 1, 64)
	slowest.Slowest = true
	predictions, err := Predict(t.Context(), &m, []measured.Row{slowest, mean}, Options{})
	require.NoError(t, err)
	assert.InEpsilon(t, float64(m.Bandwidth.Time(16*sim.MiB)), float64(predictions[0].Low), 0.001, "16 blocks leave each node")
	assert.InDelta(t, 2.84, float64(predictions[1].High)/float64(predictions[1].Low), 0.01)

	predictions[0].Time, predictions[1].Time = predictions[0].Low-1, predictions[1].High
	assert.InDelta(t, 0.5, Summarize(predictions).Ranges.Held, 0)
}
