package explain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/command/explain"
	"github.com/collsim/collsim/results/table"
)

func TestBothLevelsAreExplained(t *testing.T) {
	runs := explained(t, "{library: openmpi-5.0, nodes: 1000, ranks_per_node: 64, steps: [{collective: allgather, size: 8}]}")
	var phases []string
	for _, call := range runs[0].Steps[0].Phases() {
		phases = append(phases, fmt.Sprintf("%s: %d ranks, %d bytes, %s", call.Name(), call.Ranks, call.Size, call.Worker()))
	}
	assert.Equal(t, []string{
		"gather within nodes: 64 ranks, 8 bytes, tuned",
		"allgather across nodes: 1000 ranks, 512 bytes, tuned",
		"bcast within nodes: 64 ranks, 512000 bytes, tuned",
	}, phases)

	var text strings.Builder
	explain.Document{Runs: runs}.Write(&text, table.Style{})
	assert.Regexp(t, `allgather across nodes +1,000 +512 B +tuned +recursive_doubling → bruck +the default for`, text.String())
}

func TestCommunicatorsOfOneSizeMayBeServedDifferently(t *testing.T) {
	// The first has two ranks on each of two nodes, and the second has three and one.
	step := explained(t, `{library: openmpi-5.0, ranks: 8, ranks_per_node: 5, steps: [{collective: bcast, comm: c}],
		communicators: {c: {split: [0, 0, 1, 1, 1, 0, 0, 1]}}}`)[0].Steps[0]
	assert.Equal(t, "han", step.Component)
	require.Len(t, step.Others, 1)
	assert.Equal(t, "tuned", step.Others[0].Component)
	assert.Equal(t, explain.Bid{Component: "han", Priority: new(35), Outcome: explain.Withdrawn, Because: "the nodes have from 1 to 3 ranks"}, step.Others[0].Bids[0])
}
