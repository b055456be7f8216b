package calibrate

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

const us = sim.Microsecond

func smallNodes() machine.Machine {
	m := machine.Default()
	m.Node.CoresPerL3 = 2
	return m
}

func call(k coll.Collective, algorithm string, ranks, nodes int, n sim.Bytes) measured.Row {
	return measured.Row{Where: "f:1", Time: 1, Setup: measured.Setup{Collective: k, Algorithm: algorithm, Ranks: ranks, Nodes: nodes, MapBy: "slot", Bytes: n}}
}

func pair(kind measured.Kind, level machine.Level, n sim.Bytes, time sim.Duration) measured.Row {
	return measured.Row{Where: "f:1", Time: time, Setup: measured.Setup{Kind: kind, Level: level, Pairs: 1, Bytes: n}}
}

// measuredOn gives rows the times that they have on a machine.
func measuredOn(t *testing.T, m *machine.Machine, rows []measured.Row) []measured.Row {
	predictions, err := Predict(t.Context(), m, rows, Options{})
	require.NoError(t, err)
	for i, p := range predictions {
		require.NoError(t, p.Err)
		rows[i].Time = p.Predicted
	}
	return rows
}

func errorOn(t *testing.T, m *machine.Machine, rows []measured.Row) Error {
	predictions, err := Predict(t.Context(), m, rows, Options{})
	require.NoError(t, err)
	return Summarize(predictions).Error
}

func grid(k coll.Collective, algorithms ...string) (rows []measured.Row) {
	for _, algorithm := range algorithms {
		for _, nodes := range []int{1, 2} {
			for n := sim.Bytes(16); n <= sim.MiB; n *= 16 {
				rows = append(rows, call(k, algorithm, 4, nodes, n))
			}
		}
	}
	return rows
}

func TestBenchmarksOnATextbookMachine(t *testing.T) {
	m := smallNodes()
	m.Model, m.Latency, m.Bandwidth = machine.Hockney, 2*us, sim.GBps
	slowest := call(coll.Allreduce, "recursive_doubling", 8, 2, 1000)
	slowest.Slowest = true
	rows := measuredOn(t, &m, []measured.Row{pair(measured.PingPong, machine.Network, 1000, 0), pair(measured.Stream, machine.SameNode, 1000, 0), slowest})
	assert.Equal(t, 3*us, rows[0].Time)
	assert.Equal(t, (64*3*us+2*us)/64, rows[1].Time)
	assert.Equal(t, 9*us, rows[2].Time)
}

func TestRanksBeyondTheCoresShareThem(t *testing.T) {
	m, threads := smallNodes(), smallNodes()
	threads.Node.CoresPerL3, threads.Memory.CachePerCore = 4, m.Memory.CachePerCore/2
	rows := measuredOn(t, &threads, []measured.Row{call(coll.Allreduce, "", 16, 2, sim.MiB)})
	predictions, err := Predict(t.Context(), &m, rows, Options{})
	require.NoError(t, err)
	assert.Equal(t, rows[0].Time, predictions[0].Predicted)
	assert.Contains(t, Warnings(&m, predictions)[0], "f:1: a node has 8 ranks but 4 cores")
}

func TestARowOfZeroIsPredictedButNotScored(t *testing.T) {
	m := smallNodes()
	rows := []measured.Row{pair(measured.PingPong, machine.Network, 4, 0), pair(measured.PingPong, machine.Network, 8, 2*us)}
	fit, err := Fit(t.Context(), &m, rows, Options{})
	require.NoError(t, err)
	predictions, err := Predict(t.Context(), &fit.Machine, rows, Options{})
	require.NoError(t, err)
	assert.Equal(t, 2*us, predictions[0].Predicted)
	assert.Equal(t, Error{Rows: 1}, Summarize(predictions).Error)
}

func TestFitRecoversATextbookMachine(t *testing.T) {
	start := smallNodes()
	start.Model = machine.Hockney
	truth := start
	truth.Latency, truth.Bandwidth = 30*us, sim.GBps
	fit, err := Fit(t.Context(), &start, measuredOn(t, &truth, grid(coll.Bcast, "binomial")), Options{})
	require.NoError(t, err)
	assert.InEpsilon(t, 30, fit.Machine.Latency.Microseconds(), 0.03)
	assert.InEpsilon(t, 1e9, float64(fit.Machine.Bandwidth), 0.03)
}

func TestFitFromCollectivesPredictsOthers(t *testing.T) {
	start, truth := smallNodes(), smallNodes()
	truth.Latency, truth.Bandwidth, truth.Network.SendOverhead = 12*us, 3*sim.GBps, 1500*sim.Nanosecond
	truth.Levels[machine.SameL3], truth.Levels[machine.SameNode] = machine.TypicalLink(400*sim.Nanosecond), machine.TypicalLink(us)
	training := measuredOn(t, &truth, append(grid(coll.Bcast, "1", "6"), grid(coll.Allreduce, "3")...))
	held := measuredOn(t, &truth, append(grid(coll.Allgather, "ring"), grid(coll.Reduce, "binary")...))

	fit, err := Fit(t.Context(), &start, training, Options{Keep: []string{"memory"}})
	require.NoError(t, err)
	assert.Greater(t, errorOn(t, &start, held).Median, 0.4)
	assert.Less(t, errorOn(t, &fit.Machine, held).Median, 0.05)
	assert.Equal(t, start.Memory, fit.Machine.Memory)

	ranged, err := Predict(t.Context(), &fit.Machine, training[:1], Options{})
	require.NoError(t, err)
	assert.InEpsilon(t, 1+fit.Machine.Evidence.Error, float64(ranged[0].High)/float64(ranged[0].Predicted), 1e-3, "a row that was fitted")

	var file strings.Builder
	require.NoError(t, fit.Write(&file, []string{"data/runs.csv"}))
	assert.Regexp(t, `\nlatency: 1[12][.\d]*us +# fitted; was 1\.02us\n`, file.String())
	assert.Regexp(t, `hop_latency: 250ns +# default\n`, file.String())
	assert.Regexp(t, `cores_per_l3: 2 +# given\n`, file.String())
	n, err := document.Parse("fitted.yaml", file.String())
	require.NoError(t, err)
	saved, err := machines.Decode(nil, n, "")
	require.NoError(t, err)
	assert.InDelta(t, errorOn(t, &fit.Machine, held).P90, errorOn(t, &saved, held).P90, 0.005)
}

func TestPingPongsAreAdoptedAsTheyAre(t *testing.T) {
	start := smallNodes()
	var rows []measured.Row
	for n := sim.Bytes(1); n <= 4*sim.MiB; n *= 2 {
		for level, latency := range map[machine.Level]sim.Duration{machine.SameSocket: us / 2, machine.Network: 20 * us} {
			rows = append(rows, pair(measured.PingPong, level, n, latency+sim.GBps.Time(n)))
		}
	}
	fit, err := Fit(t.Context(), &start, rows, Options{})
	require.NoError(t, err)
	assert.Less(t, fit.After.P90, 0.01)
	assert.InEpsilon(t, 1e9, float64(fit.Machine.Bandwidth), 1e-3)
	assert.Equal(t, Measured, fit.Origins["levels.l3.latency"], "on this node, a socket is an L3 cache")
	assert.Greater(t, fit.Machine.Levels[machine.SameNode].Latency, 3*us/4, "the level beyond follows")
}

func TestStreamsShowBandwidthAndOverhead(t *testing.T) {
	start := smallNodes()
	rows := []measured.Row{pair(measured.Stream, machine.Network, 8, us/2), pair(measured.Stream, machine.Network, 4e6, 1000*us)}
	fit, err := Fit(t.Context(), &start, rows, Options{})
	require.NoError(t, err)
	assert.Less(t, fit.After.P90, 0.05)
	assert.InEpsilon(t, 4e9, float64(fit.Machine.Bandwidth), 0.1)
}

func TestALargeRingIsFittedOnFewerNodes(t *testing.T) {
	m := smallNodes()
	rows := measuredOn(t, &m, []measured.Row{call(coll.Allgather, "ring", 256, 256, 1024)})
	p, err := newProbe(&m, rows, &Options{})
	require.NoError(t, err)
	assert.Less(t, p.simulated.Ranks, 100)
	small := measuredOn(t, &m, []measured.Row{p.simulated})
	assert.InEpsilon(t, float64(rows[0].Time), float64(small[0].Time)*p.scale, 0.05)
}

func TestSummary(t *testing.T) {
	prediction := func(algorithm string, n sim.Bytes, predicted, time sim.Duration) Prediction {
		row := call(coll.Bcast, algorithm, 4, 1, n)
		row.Time = time
		return Prediction{Row: &row, Predicted: predicted}
	}
	s := Summarize([]Prediction{
		prediction("1", 8, 90, 105), prediction("2", 8, 100, 100), // picks 1, which is 5% off
		prediction("1", 4096, 100, 200), prediction("2", 4096, 110, 100), // picks 1, wrongly
		prediction("", 4096, 80, 100), // no rival
	})
	assert.Equal(t, Picks{Points: 2, Good: 1}, s.Picks)
	assert.InDelta(t, 15.0/105, s.Median, 1e-9)
	assert.InDelta(t, 0.5, s.P90, 1e-9)
	require.Len(t, s.Groups, 3)
	assert.Equal(t, []any{"1 to 16 KiB", 3}, []any{s.Groups[2].Sizes, s.Groups[2].Rows})
}

func TestPingPongsAreReproduced(t *testing.T) {
	start := machine.Default()
	start.Node = machine.Node{Sockets: 2, NumaPerSocket: 4, L3PerNuma: 2, CoresPerL3: 4}
	for _, sizes := range [][]sim.Bytes{{1, 16, 256, 4 * sim.KiB, 64 * sim.KiB, sim.MiB}, {8, sim.MiB}, {sim.KiB}, {sim.MiB}, {8, 64 * sim.KiB, sim.MiB, 16 * sim.MiB}} {
		var rows []measured.Row
		for level, rate := range []sim.Rate{20, 12, 10, 5, 1} {
			for _, n := range sizes {
				rows = append(rows, pair(measured.PingPong, machine.Level(level), n, us/4*sim.Duration(1+level)+(rate*sim.GBps).Time(n)))
			}
		}
		fit, err := Fit(t.Context(), &start, rows, Options{})
		require.NoError(t, err)
		predictions, err := Predict(t.Context(), &fit.Machine, rows, Options{})
		require.NoError(t, err)
		for _, p := range predictions {
			assert.InEpsilon(t, float64(p.Time), float64(p.Predicted), closeFit, "%v at %v, of %v", p.Level, p.Bytes, sizes)
		}
	}
}

func TestTwoRowsSettleATextbookMachine(t *testing.T) {
	start := smallNodes()
	start.Model = machine.Hockney
	fit, err := Fit(t.Context(), &start, []measured.Row{pair(measured.PingPong, machine.Network, 0, 50*us), pair(measured.PingPong, machine.Network, 1e6, 8050*us)}, Options{})
	require.NoError(t, err)
	assert.InEpsilon(t, 50, fit.Machine.Latency.Microseconds(), 0.005)
	assert.InEpsilon(t, 125e6, float64(fit.Machine.Bandwidth), 0.005)
}

func TestFitTellsLogGOPSOverheadsFromGaps(t *testing.T) {
	start := smallNodes()
	start.Model = machine.LogGOPS
	for _, perByte := range []sim.Pace{0, 2000} {
		truth := start
		truth.Latency, truth.Overhead, truth.Gap, truth.GapPerByte, truth.OverheadPerByte = 5*us/2, 3*us/2, us, 6000, perByte
		rows := slices.Concat(grid(coll.Bcast, "1", "6"), grid(coll.Allreduce, "3"), grid(coll.Reduce, "linear"))
		fit, err := Fit(t.Context(), &start, measuredOn(t, &truth, rows), Options{})
		require.NoError(t, err)
		assert.InEpsilon(t, 2.5, fit.Machine.Latency.Microseconds(), 0.1)
		assert.InEpsilon(t, 1.5, fit.Machine.Overhead.Microseconds(), 0.1)
		assert.InDelta(t, float64(perByte), float64(fit.Machine.OverheadPerByte), 200)
	}
}
