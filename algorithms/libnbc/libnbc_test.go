package libnbc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// textbook is a machine on which n bytes take 1 µs + n ns.
const textbook = "machine: {model: hockney, latency: 1us, bandwidth: 1GB/s}\n"

func simulate(t *testing.T, text string) results.Run {
	t.Helper()
	result, err := run.Run(t.Context(), simtest.Scenario(t, text), run.Options{Detail: true})
	require.NoError(t, err, text)
	return result
}

// chosen is the algorithm of a step, with its segment size if it has one.
func chosen(t *testing.T, ranks int, step, mca string) string {
	t.Helper()
	plan, err := run.Prepare(simtest.Scenario(t, fmt.Sprintf("ranks: %d\nmca: {%s}\nsteps: [{collective: %s}]", ranks, mca, step)), run.Options{})
	require.NoError(t, err)
	choice := plan.Steps[0].Describe().Choice
	if choice.SegmentSize > 0 {
		return choice.Algorithm + " " + choice.SegmentSize.Exact()
	}
	return choice.Algorithm
}

func TestChoicesOnBothSidesOfEachThreshold(t *testing.T) {
	const bySize = "coll_libnbc_ibcast_skip_dt_decision: false"
	for _, c := range []struct {
		ranks           int
		step, mca, want string
	}{
		{3, "iallreduce, size: 64KiB", "", "binomial"},
		{4, "iallreduce, size: 64KiB", "", "rabenseifner"},
		{4, "iallreduce, size: 65532", "", "binomial"},
		{4, "iallreduce, size: 64KiB, in_place: true", "", "binomial"},
		{4, "iallreduce, size: 64KiB, op: affine", "", "binomial"},
		{32767, "iallreduce, size: 64KiB", "", "rabenseifner"},
		{32768, "iallreduce, size: 64KiB", "", "ring"},
		{7, "iallreduce, count: 4", "coll_libnbc_iallreduce_algorithm: 3", "rabenseifner"},
		{7, "iallreduce, count: 3", "coll_libnbc_iallreduce_algorithm: 3", "ring"},
		{7, "iallreduce, algorithm: 4", "coll_libnbc_iallreduce_algorithm: ring", "recursive_doubling"},

		{4, "ibcast, size: 1MiB", bySize, "linear"},
		{5, "ibcast, size: 1MiB", "", "binomial"},
		{5, "ibcast, size: 65535", bySize, "binomial"},
		{5, "ibcast, size: 64KiB", bySize, "chain 8 KiB"},
		{5, "ibcast, size: 524287", bySize, "chain 8 KiB"},
		{5, "ibcast, size: 512KiB", bySize, "chain 32 KiB"},
		{5, "ibcast", "coll_libnbc_ibcast_algorithm: chain", "chain 16 KiB"},
		{5, "ibcast, algorithm: chain, segment_size: 1KiB", "", "chain 1 KiB"},
		{5, "ibcast, algorithm: knomial", "coll_libnbc_ibcast_knomial_radix: 2", "knomial"},
		{5, "ibcast, algorithm: knomial", "coll_libnbc_ibcast_knomial_radix: 1", "linear"},

		{2, "ireduce, size: 65532", "", "binomial"},
		{2, "ireduce, size: 64KiB", "", "chain 8 KiB"},
		{2, "ireduce, size: 64KiB, op: affine", "", "binomial"},
		{3, "ireduce, count: 1", "", "binomial"},
		{3, "ireduce, count: 2", "", "rabenseifner"},
		{32768, "ireduce, size: 64KiB", "", "binomial"},
		{2, "ireduce, count: 2, algorithm: rabenseifner", "", "chain 8 KiB"},

		{4, "iallgather", "coll_libnbc_iallgather_algorithm: 2", "recursive_doubling"},
		{6, "iallgather", "coll_libnbc_iallgather_algorithm: 2", "linear"},
	} {
		assert.Equal(t, c.want, chosen(t, c.ranks, c.step, c.mca), c)
	}
}

// Only the first round is posted when a call starts. Here each message takes 2 µs.
func TestWhatIsLeftAfterALongComputation(t *testing.T) {
	for step, rounds := range map[string]int{
		"iallgather": 0,
		"iallgather, algorithm: recursive_doubling": 0,
		"ialltoall":                                                0,
		"ialltoall, in_place: true":                                1, // the first round saves a block
		"iallreduce, algorithm: ring, size: 2000":                  1,
		"iallreduce, algorithm: recursive_doubling":                1, // the first round copies the input
		"iallreduce, algorithm: rabenseifner, size: 2000":          2,
		"iallreduce, algorithm: 3, size: 2000, in_place: true":     1,
		"iallreduce, algorithm: binomial":                          1,
		"iallreduce, algorithm: binomial, in_place: true":          2,
		"ibcast, algorithm: chain, size: 3000, segment_size: 1000": 2,
		"iscan, algorithm: linear":                                 0,
		"iscan, algorithm: recursive_doubling":                     1,
		"iexscan, algorithm: recursive_doubling":                   1,
	} {
		if !strings.Contains(step, "size") {
			step += ", size: 1000"
		}
		r := simulate(t, textbook+"ranks: 2\nsteps: [{collective: "+step+"}, {compute: 1ms}]")
		want := sim.Millisecond + sim.Duration(rounds)*2*sim.Microsecond
		assert.Equal(t, results.Time(want), r.Application.Iteration, step)
	}
}

func TestOnlySomeCallsReturnAtOnceIfTheyAreEmpty(t *testing.T) {
	for call, want := range map[string]int64{
		"iallgather": 6, "iallgatherv": 6, "ialltoall": 6, "iexscan": 2, "igather": 2, "iscatterv": 2,
		"iallreduce": 0, "ialltoallv": 0, "ibcast": 0, "ireduce": 0, "ireduce_scatter_block": 0, "iscan": 0,
	} {
		assert.Equal(t, want, simulate(t, "ranks: 3\nsteps: [{collective: "+call+", count: 0}]").Steps[0].Messages, call)
	}
}

func TestWithoutLibnbcOnlyBlockingStepsRun(t *testing.T) {
	for _, mca := range []string{"coll: ^libnbc", "coll_libnbc_priority: -1"} {
		text := "ranks: 2\nmca: {" + mca + "}\nsteps: [{collective: %s}]"
		r := simulate(t, fmt.Sprintf(text, "bcast"))
		require.Len(t, r.Warnings, 1)
		assert.Contains(t, r.Warnings[0], "without it MPI_Init fails")

		_, err := run.Prepare(simtest.Scenario(t, fmt.Sprintf(text, "ibcast, count: 0")), run.Options{})
		assert.ErrorContains(t, err, "ibcast: no component serves it; load libnbc")
	}
}

func TestACallThatAnUnmodelledComponentWinsIsRefused(t *testing.T) {
	const text = "ranks: 2\nmca: {coll_adapt_priority: 11}\nsteps: [{collective: %s}]"
	_, err := run.Run(t.Context(), simtest.Scenario(t, fmt.Sprintf(text, "ibcast")), run.Options{})
	assert.ErrorContains(t, err, "would hand ibcast to adapt")
	assert.Equal(t, "libnbc", simulate(t, fmt.Sprintf(text, "iallreduce")).Steps[0].Component)
}
