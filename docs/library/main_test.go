package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
)

func TestAnotherModuleComparesItsLibraryWithOpenMPI(t *testing.T) {
	// Two levels reach the 3 other nodes with a message each. In each of the 4 nodes tuned
	// then scatters with 15 messages, and gathers in 4 rounds of 16.
	const twoLevels = "levels two_level, 3 of 319 messages between nodes, data ok"
	const binomial = "tuned binomial, 53 of 63 messages between nodes, data ok"
	want := []string{
		"library=openmpi-4.1.4 algorithm=binomial: " + binomial,
		`library=openmpi-4.1.4 algorithm=two_level: compare.yaml:10:25: unknown bcast algorithm "two_level"`,
		"library=openmpi-4.1.4 algorithm=default: tuned knomial",
		"library=mine algorithm=binomial: " + binomial,
		"library=mine algorithm=two_level: " + twoLevels,
		"library=mine algorithm=default: " + twoLevels,
	}
	got := strings.Split(strings.TrimSpace(simtest.RunInOwnModule(t)), "\n")
	require.Len(t, got, len(want))
	for i := range want {
		assert.Contains(t, got[i], want[i])
	}
}
