package tune_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/command/tune"
	"github.com/collsim/collsim/internal/conformance"
	"github.com/collsim/collsim/internal/conformance/openmpi"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
)

// The real library loads the file, and makes a call at each point and on both sides of each crossover.
func TestOpenMPISendsThePredictedMessages(t *testing.T) {
	// A textbook model needs no margin, so it gives the most rules.
	predicted := replayTuned(t, openmpi.System, textbook, map[string]any{"ranks": 6})
	assert.Greater(t, count(predicted, func(s results.Step) bool { return strings.HasPrefix(s.Reason, "the rule at") }), len(predicted)/4)
}

func TestOpenMPI5ObeysBothFilesOnSeveralNodes(t *testing.T) {
	var predicted []results.Step
	for mapBy, machine := range map[string]string{"core": textbook, "node": "machine: tcp-10g\n"} {
		job := map[string]any{"library": "openmpi-5.0", "ranks": 12, "ranks_per_node": 4, "map_by": mapBy}
		predicted = append(predicted, replayTuned(t, openmpi.Five, machine, job)...)
	}
	byRule := func(reason string) bool { return strings.Contains(reason, "tuned.rules:") }
	for what, is := range map[string]func(results.Step) bool{
		"han hands to a rule of tuned's": func(s results.Step) bool { return byRule(s.Reason) && strings.Contains(s.Reason, "names tuned") },
		"han's rule makes simple": func(s results.Step) bool {
			return s.Algorithm == "simple" && strings.Contains(s.Reason, "han.rules:")
		},
		"han keeps, with a rule for a part": func(s results.Step) bool {
			return s.Algorithm == "intra" && slices.ContainsFunc(s.Nested, func(c results.Call) bool { return strings.HasPrefix(c.Reason, "the rule at") })
		},
	} {
		t.Logf("of %d calls, %d that %s", len(predicted), count(predicted, is), what)
		assert.Positive(t, count(predicted, is), what)
	}
}

func count(steps []results.Step, is func(results.Step) bool) int {
	return len(slices.DeleteFunc(slices.Clone(steps), func(s results.Step) bool { return !is(s) }))
}

// replayTuned tunes a job, and demands that the real library then sends the messages of the steps that it returns.
func replayTuned(t *testing.T, find func(context.Context) (openmpi.Installation, error), machine string, job map[string]any) []results.Step {
	installed, err := find(t.Context())
	if err != nil || testing.Short() {
		t.Skip("needs the real library, and no -short: ", err)
	}
	scenario := machine + `steps: [{datatype: int64}]
sweep:
  collective: [allgather, allgatherv, allreduce, alltoall, barrier, bcast, gather, reduce, reduce_scatter_block, scan, scatter]
  size: [96, 3KiB, 24KiB, 192KiB]
`
	for _, key := range slices.Sorted(maps.Keys(job)) {
		scenario += fmt.Sprintf("%s: %v\n", key, job[key])
	}
	result := search(t, scenario, tune.Options{Commutative: true})
	files, parameters := filesOf(t, result, "")
	steps := callsAroundRules(t, result)
	job["steps"], job["mca"] = steps, parameters

	recording, err := conformance.Recorder{OpenMPI: installed, Log: t.Output()}.Replay(t.Context(), &conformance.Case{Scenario: job, Files: files})
	require.NoError(t, err)
	require.Len(t, recording.Expect.Steps, len(steps), recording.Fault)
	checker := conformance.NewChecker()
	defer checker.Close()
	require.NoError(t, checker.Check(t.Context(), recording))
	predicted, err := checker.Simulate(t.Context(), recording)
	require.NoError(t, err)

	for name, text := range files {
		recording.Files[name] = ""
		assert.Error(t, checker.Check(t.Context(), recording), "without %s the messages differ", name)
		recording.Files[name] = text
	}
	return predicted.Steps
}

func callsAroundRules(t *testing.T, result tune.Result) (steps []map[string]any) {
	const element = 8
	for _, series := range result {
		if len(series.Points) == 0 { // only han calls it
			continue
		}
		k, err := scenarios.ParseCollective(series.Collective)
		require.NoError(t, err)
		perCount := int64(element)
		if measure := tuned.RuleMeasure(k); measure == tuned.AllBlocks || measure == tuned.AllBlocks32 {
			perCount *= int64(series.Ranks)
		}
		var counts []int64
		for _, p := range series.Points {
			counts = append(counts, int64(p.Size)/element)
		}
		for _, rule := range series.Rules[1:] {
			counts = append(counts, int64(rule.Size)/perCount-1, int64(rule.Size)/perCount)
		}
		for _, count := range counts {
			step := map[string]any{"collective": series.Collective, "count": count, "datatype": "int64", "root": 0, "op": "sum"}
			if k.Varies() {
				delete(step, "count")
				step["counts"] = slices.Repeat([]int64{count}, series.Ranks)
			}
			steps = append(steps, step)
		}
	}
	return steps
}
