package plot_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/plot"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/batch"
	"github.com/collsim/collsim/scenarios/run"
)

func TestCrossoverByHand(t *testing.T) {
	document, err := batch.RunFile(t.Context(), "../../scenarios/examples/crossovers.yaml", run.Options{},
		scenarios.Override{Key: "machine", Value: "{model: hockney, latency: 1us, bandwidth: 1GB/s}"},
		scenarios.Override{Key: "algorithm", Value: "[recursive_doubling, ring]"},
		scenarios.Override{Key: "ranks", Value: "[64, 16]"},
		scenarios.Override{Key: "size", Value: "[8KiB, 16KiB, 32KiB]"})
	require.NoError(t, err)
	charts := plot.Charts(document.Runs, "tuned")
	require.Len(t, charts, 2)

	// log₂p·(α + nβ) = 2(p−1)·(α + nβ/p) at 12,235 bytes on 16 ranks, and at 29,767 on 64.
	best := charts[0].(plot.Map)
	assert.Equal(t, []string{"16", "64"}, best.Y.Names)
	assert.Equal(t, [][]string{{"recursive_doubling", "ring", "ring"}, {"recursive_doubling", "recursive_doubling", "ring"}}, best.Winners)

	first := charts[1].(plot.Curves).Series[0]
	assert.Equal(t, "ranks 64, algorithm recursive_doubling", first.Name)
	assert.Equal(t, 8192.0, first.Points[0].X)
	assert.InDelta(t, 6*(1+8.192), first.Points[0].Y, 1e-9)
}

func TestALargeSweepGetsASelection(t *testing.T) {
	drawn := func(charts []plot.Chart) string {
		var svg strings.Builder
		require.NoError(t, plot.Write(&svg, "a.svg", charts...))
		return svg.String()
	}
	var runs []results.Run
	for i := range 50 * 60 * 8 {
		number := func(n int) json.Number { return json.Number(strconv.Itoa(n + 1)) }
		runs = append(runs, results.Run{
			Point: results.Point{{Key: "root", Value: number(i / 480)}, {Key: "ranks", Value: number(i / 8 % 60)}, {Key: "radix", Value: number(i % 8)}},
			Steps: []results.Step{{Collective: "bcast", Latency: results.Latency{Max: results.Time(i + 1)}}},
		})
	}
	charts := plot.Charts(runs, "tuned")
	require.Len(t, charts, 1+plot.MaxCharts)
	assert.Equal(t, "root 1", charts[1].(plot.Curves).Title)
	assert.Equal(t, "root 50", charts[plot.MaxCharts].(plot.Curves).Title)
	assert.Contains(t, drawn(charts[:2]), "Only 24 of 50 panels are drawn")

	runs = slices.DeleteFunc(runs, func(r results.Run) bool { return r.Point.Get("radix") != json.Number("1") })
	assert.Contains(t, drawn(plot.Charts(runs, "tuned")), "Only 42 of 50 curves are drawn")
}
