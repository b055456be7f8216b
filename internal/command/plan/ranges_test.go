package plan_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/command/plan"
	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/plot"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
)

const us = results.Time(sim.Microsecond)

// halfToTwice is the range of all made-up times here.
func halfToTwice(time results.Time) *results.Range {
	return &results.Range{Low: time / 2, High: 2 * time}
}

// linear has runs in which p ranks take p µs.
func linear(ranks ...int) (runs []results.Run) {
	for _, p := range ranks {
		time := results.Time(p) * us
		runs = append(runs, results.Run{
			Point: results.Point{{Key: "ranks", Value: json.Number(strconv.Itoa(p))}},
			Steps: []results.Step{{Latency: results.Latency{Max: time}, Findings: results.Findings{Range: halfToTwice(time)}}},
		})
	}
	return runs
}

func within(latency results.Time) *scenarios.Goal {
	return &scenarios.Goal{Key: "ranks", Latency: sim.Duration(latency), Percentile: 50}
}

func text(r *plan.Report) string {
	var text strings.Builder
	r.WriteText(&text, table.Style{})
	return text.String()
}

func values(a plan.Answer) [3]any { return [3]any{a.Safe, a.Value, a.Possible} }

func TestAVerdictIsOpenIfTheTargetIsInsideItsRange(t *testing.T) {
	r := plan.Decide(within(16*us), linear(8, 16, 32, 64))
	assert.Equal(t, `The most ranks with a time of at most 16 µs

ranks   time        range  meets
    8   8 µs  4.0–16.0 µs  yes
   16  16 µs      8–32 µs  yes, open
   32  32 µs     16–64 µs  no, open
   64  64 µs    32–128 µs  no

Answer: ranks 16, which takes 16 µs.
Only these values were tried. To look closer: --set 'ranks=16..32 step 2'
Safe: ranks 8, which meets the target even at the slow end of its range.
Might still do: ranks 32, which meets the target at the fast end of its range.

range: where the real value should lie, four times out of five. open: the target is inside the range.
`, text(r))
	assert.Equal(t, [3]any{json.Number("8"), json.Number("16"), json.Number("32")}, values(r.Answers[0]))

	var csv strings.Builder
	require.NoError(t, r.WriteCSV(&csv))
	assert.Contains(t, csv.String(), "cliff,error,range_low_us,range_high_us,efficiency_low,efficiency_high,open,safe,possible\n8,8,,true,false,false,,,4,16,,,false,true,false\n")
	assert.Contains(t, csv.String(), "\n32,32,,false,false,false,,,16,64,,,true,false,true\n")

	points := r.Charts()[0].(plot.Curves).Series[0].Points
	assert.Equal(t, []plot.Point{{X: 8, Y: 8, Low: 4, High: 16}, {X: 16, Y: 16, Low: 8, High: 32, Open: true}}, points[:2])
}

func TestAnOpenVerdictDoesNotChangeTheAnswer(t *testing.T) {
	missed := plan.Decide(within(6*us), linear(8, 16))
	assert.Equal(t, 1, missed.Unmet())
	assert.Regexp(t, "Nothing meets the target.*\nMight still do: ranks 8,", text(missed))

	met := plan.Decide(within(8*us), linear(8, 32))
	assert.Zero(t, met.Unmet())
	assert.Contains(t, text(met), "No value that was tried is safe")
	assert.NotContains(t, text(met), "Might")
}

func TestNothingIsOpenWithoutRanges(t *testing.T) {
	runs := linear(8, 16)
	runs[0].Steps[0].Range, runs[1].Steps[0].Range = nil, nil
	r := plan.Decide(within(10*us), runs)
	assert.Equal(t, [3]any{json.Number("8"), json.Number("8"), json.Number("8")}, values(r.Answers[0]))
	assert.NotRegexp(t, "range|open|Safe", text(r))
}

func TestTheRangeIsOfWhatIsJudged(t *testing.T) {
	runs := linear(8)
	noise := &results.Spread{P99: results.Percentile{Value: 20 * us, Range: halfToTwice(20 * us)}}
	runs[0].Steps[0].Noise = noise
	runs[0].Application = &results.Application{Iteration: 10 * us, Efficiency: 0.5, Findings: results.Findings{Noise: noise, Range: halfToTwice(10 * us)}}
	r := plan.Decide(&scenarios.Goal{Key: "ranks", Efficiency: 0.2, Percentile: 99}, runs)
	trial := r.Answers[0].Evidence[0]
	assert.Equal(t, noise.P99.Range, trial.Range)
	assert.Equal(t, &plan.EfficiencyRange{Low: 0.125, High: 0.5}, trial.EfficiencyRange)
	assert.Contains(t, text(r), "25.00%  12.5–50.0%  yes, open")
}

func TestTheSafeAndThePossibleValueAreNarrowedDown(t *testing.T) {
	const scenario = `
ranks: 2
ranks_per_node: 1
steps: [{collective: barrier}]
sweep: {machine.latency: [1us, 10ms]}
plan: {most: machine.latency, latency: 100us}`
	file := simtest.File(t, scenario)
	document, err := sweep.Run(t.Context(), sweep.Files(file), sweep.Options{})
	require.NoError(t, err)
	r := plan.Decide(file.Goal, document.Runs)
	require.NoError(t, r.Refine(t.Context(), func(o scenarios.Override) (*scenarios.File, error) { return simtest.File(t, scenario, o), nil }))

	trials := map[any]plan.Trial{}
	a := r.Answers[0]
	for _, trial := range a.Evidence {
		trials[trial.Value] = trial
	}
	for _, time := range []results.Time{trials[a.Safe].Range.High, trials[a.Value].Time, trials[a.Possible].Range.Low} {
		assert.InDelta(t, 97.5, time.Microseconds(), 2.5)
	}
}
