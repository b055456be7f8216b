package tune_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/command/tune"
	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/sim/machine"
)

func report(r tune.Result) string {
	var text strings.Builder
	r.WriteReport(&text, table.Style{}, "")
	return text.String()
}

func TestARuleMustGainMoreThanTheModelMayBeWrong(t *testing.T) {
	const job = "ranks: 16\nranks_per_node: 8\nsteps: [{collective: bcast}]\n"
	m := simtest.Scenario(t, job).Machine
	result := search(t, job+"sweep: {collective: [bcast, reduce, alltoall], size: 8..128KiB}", tune.Options{})
	kept, tooClose := 0, 0
	for _, p := range slices.Concat(result[0].Points, result[1].Points, result[2].Points) {
		doubt := func(c results.Contender) machine.Doubt {
			d, _ := m.Doubt(machine.Call{Collective: fmt.Sprint(p.Point.Get("collective")), Algorithm: c.Algorithm, Ranks: 16, Nodes: 2, Size: p.Size})
			return d
		}
		margin := func(c results.Contender) float64 { return doubt(p.Default).Against(doubt(c)) }
		gain := func(c results.Contender) float64 { return float64(p.Default.Latency) / float64(c.Latency) }
		if p.Tuned != p.Default {
			kept++
			assert.Equal(t, margin(p.Tuned), p.Margin, p.Size)
			assert.Greater(t, gain(p.Tuned), p.Margin, p.Size)
		}
		if p.TooClose != nil {
			tooClose++
			assert.Less(t, p.TooClose.Latency, p.Tuned.Latency, p.Size)
			assert.LessOrEqual(t, gain(*p.TooClose), margin(*p.TooClose), p.Size)
		}
	}
	require.Positive(t, kept)
	require.Positive(t, tooClose)
	assert.Contains(t, report(result), fmt.Sprintf("At %d of 45 points, marked *, a faster candidate was left out", tooClose))
	assert.Equal(t, tooClose, strings.Count(report(result), " *")-1)
}

func TestTheReportGivesTheLeastAndTheGreatestMargin(t *testing.T) {
	result := tune.Result{{Points: []results.TunedPoint{{Margin: 1.3}, {Margin: 1.15}}}}
	assert.Regexp(t, "had to be over 1.15× to 1.30× as fast.*\nNo faster candidate was left out", report(result))
}

func TestTheTextbookModelsNeedNoMargin(t *testing.T) {
	result := search(t, textbook+"ranks: 8\nsteps: [{collective: allreduce, size: 2560}]", tune.Options{})
	assert.Zero(t, result[0].Points[0].Margin)
	assert.NotContains(t, report(result), "too close")
}
