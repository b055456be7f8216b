package libnbc_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
)

// The real library did each of these things when it was tried.

func TestNeighboursOnBothSidesGetTheirBlocksSwapped(t *testing.T) {
	const text = "ranks: %d\ncommunicators: {ring: {cart: {dims: [%[1]d], periods: [true]}}}\nsteps: [{collective: %s, comm: ring}]"
	r := simulate(t, fmt.Sprintf(text, 2, "ineighbor_alltoall"))
	assert.Equal(t, results.Wrong, r.Steps[0].Check)
	assert.Equal(t, []string{"ineighbor_alltoall in Open MPI 4.1.4 swaps the two blocks of a periodic dimension of 1 or 2 ranks; collsim does the same"}, r.Warnings)

	for ranks, call := range map[int]string{2: "ineighbor_allgather", 3: "ineighbor_alltoall"} {
		r = simulate(t, fmt.Sprintf(text, ranks, call))
		assert.Equal(t, results.OK, r.Steps[0].Check)
		assert.Empty(t, r.Warnings)
	}
}

func TestABarrierBetweenGroupsLetsARankLeaveEarly(t *testing.T) {
	r := simulate(t, textbook+`ranks: 4
communicators: {sides: {inter: [[0, 1], [2, 3]]}}
steps: [{collective: ibarrier, comm: sides}]`)
	require.Len(t, r.Warnings, 1)
	assert.Contains(t, r.Warnings[0], "can let a rank leave before the whole other side")
	// Rank 3 hears only from rank 0, and rank 0 only from ranks 2 and 3. So neither waits for rank 1.
	assert.Equal(t, [][2]int64{{0, 0}}, r.Steps[0].Recvs[3])
	assert.Equal(t, [][2]int64{{3, 0}, {2, 0}}, r.Steps[0].Recvs[0])
}

func TestTheRingChangedIn412(t *testing.T) {
	const text = "library: openmpi-%s\nranks: 4\nsteps: [{collective: iallreduce, algorithm: ring, count: 5, in_place: %t}]"
	before, after := simulate(t, fmt.Sprintf(text, "4.1.1", false)), simulate(t, fmt.Sprintf(text, "4.1.2", false))
	assert.Equal(t, [][2]int64{{1, 8}, {1, 8}, {1, 0}, {1, 4}, {1, 8}, {1, 8}}, before.Steps[0].Sends[0])
	assert.Equal(t, [][2]int64{{1, 4}, {1, 8}, {1, 4}, {1, 4}, {1, 4}, {1, 8}}, after.Steps[0].Sends[0])

	before, after = simulate(t, fmt.Sprintf(text, "4.1.1", true)), simulate(t, fmt.Sprintf(text, "4.1.2", true))
	assert.Equal(t, results.Wrong, before.Steps[0].Check)
	assert.Len(t, before.Warnings, 1)
	assert.Equal(t, results.OK, after.Steps[0].Check)
	assert.Empty(t, after.Warnings)
}

func TestEmptyBlocksInPlaceRunAsWasIntended(t *testing.T) {
	for text, messages := range map[string]int64{
		// Rank 0 saves the block for rank 2 while that for rank 3 is still on its way.
		"ranks: 4\nsteps: [{collective: ialltoallv, in_place: true, counts: [[0, 0, 300000, 300000], [0, 1, 0, 0], [300000, 0, 0, 0], [300000, 0, 0, 0]]}]": 4,
		// Rank 1 has nothing to do, and so never answers rank 0's empty message.
		"ranks: 2\nsteps: [{collective: ialltoallw, in_place: true, counts: [[1, 0], [0, 0]]}]": 0,
		"ranks: 2\nsteps: [{collective: ialltoallw, in_place: true, counts: [[1, 0], [0, 1]]}]": 2,
	} {
		r := simulate(t, text)
		assert.Equal(t, results.OK, r.Steps[0].Check, text)
		assert.Equal(t, messages, r.Steps[0].Messages, text)
		require.Len(t, r.Warnings, 1)
		assert.Contains(t, r.Warnings[0], "if some blocks are empty; here it runs as was intended")
	}
}

func TestAChainKeepsTheOrderOnlyTowardsRankZero(t *testing.T) {
	for keys, want := range map[string]results.Check{"root: 0": results.OK, "root: 1": results.Wrong, "in_place: true": results.Wrong} {
		r := simulate(t, "ranks: 3\nsteps: [{collective: ireduce, algorithm: chain, op: affine, "+keys+"}]")
		assert.Equal(t, want, r.Steps[0].Check, keys)
	}
}

func TestFaultsAreKnownInARunThatIsTooLargeToCheck(t *testing.T) {
	for step, want := range map[string]results.Check{
		"ineighbor_alltoall, comm: pairs":                results.Wrong,
		"ineighbor_alltoall, comm: pairs, count: 0":      results.Skipped,
		"ireduce, algorithm: chain, op: affine, root: 1": results.Wrong,
		"ireduce, algorithm: chain, op: affine, root: 0": results.Skipped,
	} {
		// The all-to-all has too many blocks to follow, though it sends nothing.
		s := simtest.Scenario(t, textbook+`ranks: 2000
communicators: {pairs: {cart: {dims: [1000, 2], periods: [true, true]}}}
steps: [{collective: alltoall, count: 0}, {collective: `+step+"}]")
		r, err := run.Run(t.Context(), s, run.Options{DataBudget: 1})
		require.NoError(t, err)
		assert.Equal(t, want, r.Steps[1].Check, step)
		assert.NotEqual(t, results.ByContributions, r.Steps[1].CheckedBy)
	}
}
