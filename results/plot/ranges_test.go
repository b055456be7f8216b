package plot

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/results"
)

func rangedCurves(curves, points int) [][]Point {
	all := make([][]Point, curves)
	for i := range all {
		for x := range points {
			all[i] = append(all[i], Point{X: float64(x), Y: 2, Low: 1, High: 4})
		}
	}
	return all
}

func TestFewCurvesGetBandsAndOthersBars(t *testing.T) {
	key := func(curves [][]Point, joined bool) any { return newPanel("", "", "").addRanges(curves, joined) }
	assert.IsType(t, band{}, key(rangedCurves(mostBands, 5), true))
	assert.IsType(t, bars{}, key(rangedCurves(mostBands+1, 5), true))
	assert.IsType(t, bars{}, key(rangedCurves(1, 5), false))
	assert.IsType(t, bars{}, key(rangedCurves(1, 1), true), "a band of one point would have no width")
	assert.Nil(t, key([][]Point{{{Y: 1}, {X: 1, Y: 2}}}, true))
}

func TestManyCurvesTakeTurnsToShowABar(t *testing.T) {
	places := barsOf(rangedCurves(12, 8), 4)
	require.Len(t, places, 8)
	for _, place := range places {
		assert.Len(t, place, 3)
	}
	assert.Len(t, barsOf(rangedCurves(12, 1), 4)[0], 12, "no curve goes without")
}

func TestTheAxisMakesRoomForRanges(t *testing.T) {
	step := results.Step{Latency: results.Latency{Max: 2e6}, Findings: results.Findings{Range: &results.Range{Low: 1e6, High: 4e6}}}
	runs := []results.Run{
		{Point: results.Point{{Key: "latency", Value: "1us"}}, Steps: []results.Step{step}},
		{Point: results.Point{{Key: "latency", Value: "2us"}}, Steps: []results.Step{step}},
	}
	for _, some := range [][]results.Run{runs, runs[:1]} {
		chart := Charts(some, "tuned")[0]
		p, err := chart.build()
		require.NoError(t, err)
		assert.Greater(t, p.Y.Max, 4.0)
		var svg strings.Builder
		require.NoError(t, Write(&svg, "a.svg", chart))
		assert.Contains(t, svg.String(), "range (4 times out of 5)")
	}
}

func TestALongerIterationIsLessEfficient(t *testing.T) {
	a := results.Application{Iteration: 100, Efficiency: 0.5, Findings: results.Findings{Range: &results.Range{Low: 80, High: 200}}}
	assert.Equal(t, Point{Y: 0.5, Low: 0.25, High: 0.625}, efficiencyOf(&a))
}
