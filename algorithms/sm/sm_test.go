package sm_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// The messages and the bytes in the segment are held to recordings in internal/conformance.

func simulate(t *testing.T, top, mca, step string) (results.Run, error) {
	t.Helper()
	text := fmt.Sprintf("{%s, mca: {%s}, steps: [{component: sm, %s}]}", top, mca, step)
	return run.Run(t.Context(), simtest.Scenario(t, text), run.Options{})
}

func succeed(t *testing.T, top, mca, step string) results.Step {
	t.Helper()
	result, err := simulate(t, top, mca, step)
	require.NoError(t, err)
	require.NotEqual(t, results.Wrong, result.Steps[0].Check)
	return result.Steps[0]
}

func TestTrafficCountedByHand(t *testing.T) {
	// Six ranks: 0 has the children 1 to 4, and 1 has 5. Five fragments take two passes.
	const p, n, k, passes = 6, 40000, 5, 2
	const mapped = 4*4096 + 2*4096 + 8*p*(2*4096+8192)
	for step, want := range map[string]results.Shared{
		"collective: barrier": {FlagWrites: 3*(p-1) + 2, MappedBytes: mapped},
		"collective: bcast, size: 40000": {
			Fragments: 2 * k, FlagWrites: passes*(2+p-1) + 2*k*(p-1), BytesCopied: (2 + p - 1) * n, MappedBytes: mapped,
		},
		"collective: reduce, size: 40000": {
			Fragments: (p - 1) * k, FlagWrites: passes*(2+p) + 2*k*(p-1), BytesCopied: 2 * (p - 1) * n, MappedBytes: mapped,
		},
	} {
		got := succeed(t, "ranks: 6", "", step)
		assert.Equal(t, &want, got.Shared, step)
		assert.Zero(t, got.Messages)
	}
}

func TestTimesWorkedByHand(t *testing.T) {
	const top = "ranks: 2, machine: {model: hockney, latency: 1us, bandwidth: 1GB/s}"
	for step, want := range map[string]sim.Duration{
		// The child adds, the root sees it, and the child sees its release.
		"collective: barrier": 3 * sim.Microsecond,
		// The root sees the set idle; the child sees the claim and the notice, reads, and signs off
		// on the line that it has just fetched but does not own.
		"collective: bcast, size: 1000": 5 * sim.Microsecond,
	} {
		assert.Equal(t, results.Time(want), succeed(t, top, "", step).Latency.Max, step)
	}
}

func TestSpreadOutRanksAreSlower(t *testing.T) {
	for _, step := range []string{"collective: barrier", "collective: bcast, size: 1MiB", "collective: reduce, size: 64"} {
		near, far := succeed(t, "ranks: 4, map_by: core", "", step), succeed(t, "ranks: 4, map_by: socket", "", step)
		assert.Greater(t, far.Latency.Max, near.Latency.Max*3/2, step)
	}
}

func TestSettingsThatBreakOpenMPIAreRefused(t *testing.T) {
	for _, c := range []struct{ ranks, mca, step, want string }{
		{"4", "coll_sm_comm_num_segments: 2", "collective: reduce, count: 4096", "past the end of its mapping"},
		{"4", "coll_sm_control_size: 16", "collective: reduce, count: 64, root: 3", "it must be at least 32"},
		{"4", "coll_sm_control_size: 16", "collective: allreduce", "would spill out of it"},
		{"2", "coll_sm_control_size: 8", "collective: reduce, op: maxloc", "larger than coll_sm_control_size"},
		{"2", "coll_sm_control_size: 4", "collective: bcast", "would overwrite each other"},
		{"2", "coll_sm_control_size: 130", "collective: barrier", "a multiple of 4"},
		{"2", "coll_sm_control_size: 0", "collective: barrier", "test.yaml:1: coll_sm_control_size is 0"},
		{"2", "coll_sm_tree_degree: 0", "collective: barrier", "coll_sm_tree_degree is 0"},
		{"2", "coll_sm_fragment_size: 0", "collective: bcast", "coll_sm_fragment_size is 0"},
		{"64", "coll_sm_fragment_size: 2000000000, coll_sm_comm_num_segments: 2000000000", "collective: bcast", "the limit of 4 GiB"},
		{"65", "", "collective: bcast", "not all on one node"},
	} {
		_, err := simulate(t, "ranks: "+c.ranks, c.mca, c.step)
		assert.ErrorContains(t, err, c.want)
		_, isFailure := errors.AsType[*run.Failure](err)
		assert.False(t, isFailure, "%v is bad input", err)
	}
}

func TestATailOfAnElementIsBroadcastWithAWarning(t *testing.T) {
	for count, warnings := range map[int]int{1: 0, 682: 0, 683: 1, 684: 0} {
		result, err := simulate(t, "ranks: 2", "", fmt.Sprintf("collective: allreduce, op: maxloc, count: %d", count))
		require.NoError(t, err)
		assert.Equal(t, results.OK, result.Steps[0].Check)
		assert.Len(t, result.Warnings, warnings, count)
	}
}
