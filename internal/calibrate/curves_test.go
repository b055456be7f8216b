package calibrate

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// straight is a network of 1 µs and 10 GB/s, at every power of two.
func straight() (rows []measured.Row) {
	for n := sim.Bytes(1); n <= 4*sim.MiB; n *= 2 {
		rows = append(rows, pair(measured.PingPong, machine.Network, n, us+(10*sim.GBps).Time(n)))
	}
	return rows
}

func fitted(t *testing.T, start machine.Machine, rows []measured.Row) (*Result, string) {
	fit, err := Fit(t.Context(), &start, rows, Options{})
	require.NoError(t, err)
	var file strings.Builder
	require.NoError(t, fit.Write(&file, nil))
	return fit, file.String()
}

func TestAnOutlierSetsNoParameterWhereverItIs(t *testing.T) {
	clean, _ := fitted(t, smallNodes(), straight())
	for i := range straight() {
		for _, slowness := range []float64{1.6, 20} {
			rows := straight()
			rows[i].Where, rows[i].Time = "odd:1", rows[i].Time.Scale(slowness)
			fit, _ := fitted(t, smallNodes(), rows)
			require.Len(t, fit.Warnings, 1, "%v, %v times as slow", rows[i].Bytes, slowness)
			assert.Contains(t, fit.Warnings[0], "odd:1: left out an outlier")
			assert.InEpsilon(t, 10e9, float64(fit.Machine.Bandwidth), 0.01)
			assert.InEpsilon(t, 1, fit.Machine.Latency.Microseconds(), 0.01)
			assert.Equal(t, clean.Machine.Network.Protocol, fit.Machine.Network.Protocol)
		}
	}
}

func TestWhatIsAnOutlier(t *testing.T) {
	for name, test := range map[string]struct {
		kind  measured.Kind
		level machine.Level
		first sim.Bytes
		times []float64 // in µs, at each doubling
		odd   int       // or -1
	}{
		"a step that stays":            {measured.PingPong, machine.Network, 32 * sim.KiB, []float64{21, 23, 26, 68, 81, 142}, -1},
		"a step at the end":            {measured.PingPong, machine.Network, 32 * sim.KiB, []float64{21, 23, 26, 68}, -1},
		"a step onto a flatter line":   {measured.PingPong, machine.SameL3, sim.KiB, []float64{0.7, 1, 2.3, 2.8, 3.9}, -1},
		"a fall to one copy":           {measured.PingPong, machine.SameNode, 32 * sim.KiB, []float64{12, 22, 42, 18, 33, 69}, -1},
		"the end of the cache":         {measured.PingPong, machine.SameL3, 512 * sim.KiB, []float64{33, 66, 132, 500}, -1},
		"a little slow, in the tail":   {measured.PingPong, machine.Network, 512 * sim.KiB, []float64{51, 101, 240, 401}, 2},
		"too fast":                     {measured.PingPong, machine.Network, 512 * sim.KiB, []float64{51, 101, 201, 40}, 3},
		"a mistyped time":              {measured.PingPong, machine.SameL3, sim.KiB, []float64{1, 2, 0.4, 8, 16}, 2},
		"between two slow ones":        {measured.Collective, 0, sim.KiB, []float64{10, 10, 90, 10, 95, 100}, 2},
		"in a stream":                  {measured.Stream, machine.SameL3, sim.KiB, []float64{1, 2, 9, 8, 16}, 2},
		"a poor choice of algorithm":   {measured.Collective, 0, sim.KiB, []float64{10, 12, 50, 24, 40}, -1},
		"a collective that was paused": {measured.Collective, 0, sim.KiB, []float64{10, 12, 900, 24, 40}, 2},
	} {
		var rows []measured.Row
		for i, time := range test.times {
			row := pair(test.kind, test.level, test.first<<i, us.Scale(time))
			row.Collective = coll.Bcast
			rows = append(rows, row)
		}
		want := slices.Clone(rows)
		if test.odd >= 0 {
			want = slices.Delete(want, test.odd, test.odd+1)
		}
		kept, warnings := withoutOutliers(rows)
		assert.True(t, slices.Equal(want, kept), "%s: %v", name, warnings)
		assert.Len(t, warnings, len(rows)-len(want), name)
	}
}

func TestASlowEndOfASparseCurveIsAnOutlier(t *testing.T) {
	rows := slices.DeleteFunc(straight(), func(row measured.Row) bool {
		return !slices.Contains([]sim.Bytes{8, 64 * sim.KiB, sim.MiB, 4 * sim.MiB}, row.Bytes)
	})
	rows[3].Time *= 2
	kept, _ := withoutOutliers(rows)
	assert.Equal(t, rows[:3], kept)
}

func TestAnOutlierAmongRankCounts(t *testing.T) {
	var rows []measured.Row
	for i, time := range []sim.Duration{us, 2 * us, 90 * us, 4 * us} {
		rows = append(rows, call(coll.Barrier, "", 2<<i, 1, 0))
		rows[i].Time = time
	}
	kept, _ := withoutOutliers(rows)
	assert.Equal(t, slices.Delete(rows, 2, 3), kept)
}

func TestAnOutlierAmongRepeatsIsNamed(t *testing.T) {
	odd := pair(measured.PingPong, machine.Network, 8, 30*us)
	odd.Where = "odd:1"
	kept, warnings := withoutOutliers(append(straight(), odd))
	assert.Equal(t, straight(), kept)
	assert.Equal(t, []string{"odd:1: left out an outlier: latency of 8 B took 30 µs, but the rows around it point to about 1.001 µs"}, warnings)
}

func TestWhatTheDataCannotShowIsAskedFor(t *testing.T) {
	network := func(n sim.Bytes, time sim.Duration) measured.Row {
		return pair(measured.PingPong, machine.Network, n, time)
	}
	short := []measured.Row{network(8, 30*us), network(sim.KiB, 33*us)}
	for name, test := range map[string]struct {
		rows    []measured.Row
		unknown string
	}{
		"only short messages":          {short, "bandwidth"},
		"the latency hides the rate":   {[]measured.Row{network(8, 20000*us), network(256*sim.KiB, 20100*us)}, "bandwidth"},
		"the curve falls at its end":   {[]measured.Row{network(8, us), network(2*sim.MiB, 500*us), network(4*sim.MiB, 350*us)}, "bandwidth"},
		"two slopes disagree":          {[]measured.Row{network(8, us), network(sim.MiB, 101*us), network(4*sim.MiB, 1000*us)}, "bandwidth"},
		"only long messages":           {[]measured.Row{network(sim.MiB, 101*us), network(4*sim.MiB, 401*us)}, "latency"},
		"a collective of a few bytes ": {[]measured.Row{call(coll.Bcast, "", 2, 2, 8)}, "bandwidth"},
	} {
		test.rows[0].Time = max(test.rows[0].Time, us)
		fit, file := fitted(t, smallNodes(), test.rows)
		assert.Regexp(t, "\n"+test.unknown+`: \S+ +# unknown`, file, name)
		assert.Contains(t, strings.Join(fit.Warnings, "\n"), "the network's "+test.unknown+" is unknown", name)
	}

	start := smallNodes()
	start.Bandwidth = 3 * sim.GBps
	fit, file := fitted(t, start, short)
	assert.Empty(t, fit.Warnings)
	assert.Regexp(t, `\nbandwidth: 3GB/s +# given`, file)
	assert.Regexp(t, `curve: +# estimated, except at 2 sizes from 8 B to 1 KiB`, file)
}

func TestAnyNumberOfSizesGivesAFileThatLoads(t *testing.T) {
	var rows []measured.Row
	for i := range sim.Bytes(2001) {
		rows = append(rows, pair(measured.PingPong, machine.Network, 2048*i, us+(10*sim.GBps).Time(2048*i)))
	}
	fit, _ := fitted(t, smallNodes(), rows)
	assert.InEpsilon(t, 10e9, float64(fit.Machine.Bandwidth), 0.01)
	assert.Less(t, errorOn(t, &fit.Machine, rows).P90, 0.01)

	fit.Machine.Bandwidth = 0
	var file strings.Builder
	assert.ErrorContains(t, fit.Write(&file, nil), "no usable machine")
	assert.Empty(t, file.String())
}
