package tune_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/command/tune"
	"github.com/collsim/collsim/internal/conformance"
	"github.com/collsim/collsim/scenarios"
)

// The real library loads the file, and makes a call at each point and on both sides of each crossover.
func TestOpenMPISendsThePredictedMessages(t *testing.T) {
	version, _ := exec.CommandContext(t.Context(), "mpirun", "--version").Output()
	_, noCompiler := exec.LookPath("mpicc")
	if !strings.Contains(string(version), "(Open MPI) 4.1.4") || noCompiler != nil || testing.Short() {
		t.Skip("needs the mpirun and mpicc of Open MPI 4.1.4, and no -short")
	}
	const ranks, element = 6, 8
	// A textbook model needs no margin, so it gives the most rules.
	result := search(t, textbook+`
ranks: 6
steps: [{datatype: int64}]
sweep:
  collective: [allgather, allgatherv, allreduce, alltoall, barrier, bcast, gather, reduce, reduce_scatter_block, scan, scatter]
  size: [48, 3KiB, 24KiB, 192KiB]`, tune.Options{Commutative: true})

	var steps []map[string]any
	for _, series := range result {
		k, err := scenarios.ParseCollective(series.Collective)
		require.NoError(t, err)
		perCount := int64(element)
		if measure := tuned.RuleMeasure(k); measure == tuned.AllBlocks || measure == tuned.AllBlocks32 {
			perCount *= ranks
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
				step["counts"] = []int64{count, count, count, count, count, count}
			}
			steps = append(steps, step)
		}
	}
	request, err := json.Marshal(conformance.Case{
		Scenario: map[string]any{"ranks": ranks, "steps": steps, "mca": map[string]string{tuned.UseDynamicRules: "1", tuned.RulesFilename: "tuned.rules"}},
		Files:    map[string]string{"tuned.rules": rulesText(t, result)},
	})
	require.NoError(t, err)

	record := exec.CommandContext(t.Context(), "python3", "-B", "../../conformance/recorder/record.py", "replay")
	record.Stdin, record.Stderr = bytes.NewReader(request), t.Output()
	recording, err := record.Output()
	require.NoError(t, err)
	require.NotEmpty(t, recording)
	checker := conformance.NewChecker()
	defer checker.Close()
	for c, err := range conformance.Read(bytes.NewReader(recording)) {
		require.NoError(t, err)
		require.Len(t, c.Expect.Steps, len(steps), c.Fault)
		require.NoError(t, checker.Check(t.Context(), c))

		predicted, err := checker.Simulate(t.Context(), c)
		require.NoError(t, err)
		byRule := 0
		for _, step := range predicted.Steps {
			if strings.HasPrefix(step.Reason, "the rule at") {
				byRule++
			}
		}
		t.Logf("%d calls, %d of them chosen by a rule", len(steps), byRule)
		assert.Greater(t, byRule, len(steps)/4)
		c.Files["tuned.rules"] = ""
		assert.Error(t, checker.Check(t.Context(), c), "without the file the messages differ")
	}
}
