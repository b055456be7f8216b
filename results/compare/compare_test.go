package compare_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/compare"
	"github.com/collsim/collsim/scenarios/batch"
	"github.com/collsim/collsim/scenarios/run"
)

const hockney = "machine: {model: hockney, latency: 1us, bandwidth: 1GB/s}\n"

func sweep(t *testing.T, text string) []results.Run {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sweep.yaml")
	require.NoError(t, os.WriteFile(path, []byte("data: none\n"+text), 0o600))
	document, _ := batch.RunFile(t.Context(), path, run.Options{})
	require.NotEmpty(t, document.Runs)
	return document.Runs
}

// cliffs gives the causes at each point that has any.
func cliffs(t *testing.T, text string) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, r := range sweep(t, text) {
		for _, timed := range r.Times() {
			for _, cliff := range timed.Cliffs {
				found[r.Point.String()] += strings.Join(cliff.Causes, "; ")
			}
		}
	}
	return found
}

// Open MPI 4.1.4 sends 160, 62 and 320 messages here.
func TestAllreduceOfSixteenElementsOn32Ranks(t *testing.T) {
	for _, machine := range []string{"", hockney} {
		found := cliffs(t, machine+"ranks: 32\nsteps: [{collective: allreduce, datatype: float64}]\nsweep: {count: [32, 15, 16]}")
		assert.Len(t, found, 2)
		assert.Regexp(t, "from recursive_doubling to basic_linear; rabenseifner falls back to basic_linear, because .*16.*32.*62 messages instead of 160", found["count=16"])
		assert.Regexp(t, "rabenseifner no longer falls back to basic_linear.*320 messages instead of 62", found["count=32"])
	}
}

func TestSmoothCurvesHaveNoCliffs(t *testing.T) {
	assert.Empty(t, cliffs(t, hockney+"steps: [{collective: bcast, algorithm: binomial}]\nsweep: {ranks: 1..64, size: 0..1MiB}"))
	assert.Empty(t, cliffs(t, hockney+"steps: [{collective: allgather, algorithm: ring, size: 1MiB / ranks}]\nsweep: {ranks: 2..128}"))
}

func TestNodesThatGiveTheRanksHaveTheirCliffs(t *testing.T) {
	const job = "ranks_per_node: 1\nsteps: [{collective: allreduce, algorithm: recursive_doubling}]\n"
	byRanks, byNodes := cliffs(t, hockney+job+"sweep: {ranks: [7, 8, 9]}"), cliffs(t, hockney+job+"sweep: {nodes: [7, 8, 9]}")
	require.NotEmpty(t, byRanks)
	assert.Equal(t, []string{byRanks["ranks=8"], byRanks["ranks=9"]}, []string{byNodes["nodes=8"], byNodes["nodes=9"]})
}

func TestCausesAreNamed(t *testing.T) {
	assert.Equal(t, map[string]string{"size=1025": "the protocol switches from eager to rendezvous"}, cliffs(t, `
machine: {model: loggops, latency: 10us, overhead: 100ns, gap: 100ns, gap_per_byte: 0ns, eager_limit: 1024}
ranks: 8
steps: [{collective: gather, algorithm: basic_linear}, {collective: scatter, algorithm: basic_linear}]
sweep: {size: [1023, 1024, 1025, 1026]}`))

	assert.Equal(t, "the number of ranks is no longer a power of two", cliffs(t, hockney+`
steps: [{collective: allreduce, algorithm: recursive_doubling}]
sweep: {ranks: [16, 20, 24]}`)["ranks=20"])

	found := cliffs(t, `
machine: {latency: 50us}
ranks_per_node: 5
steps: [{collective: scan, algorithm: linear}]
sweep: {ranks: [5, 6, 7, 10, 11, 12]}`)
	assert.Equal(t, map[string]string{"ranks=6": "messages start to cross the network", "ranks=11": "the ranks spill onto a new node, making 3"}, found)
}

func TestAnApplicationsCliffNamesTheStep(t *testing.T) {
	found := cliffs(t, hockney+`
ranks: 32
iterations: 2
steps: [{compute: 1ms}, {collective: allreduce, datatype: float64}, {collective: barrier}]
sweep: {count: [15, 16]}`)
	assert.Regexp(t, "^in step 2, the algorithm switches", found["count=16"])
	assert.NotContains(t, found["count=16"], "step 3")
}

func TestRatiosHoldOtherKeysEqual(t *testing.T) {
	runs := sweep(t, hockney+`
steps: [{collective: bcast, algorithm: binomial, size: 1, root: 1}]
sweep: {machine.latency: [1us, 2us], ranks: [1, 2, 16]}
baseline: {ranks: 2}`)
	for i, want := range []float64{0, 1, 4, 0, 1, 4} {
		if want == 0 {
			assert.NotEmpty(t, runs[i].Error)
			continue
		}
		assert.InDelta(t, want, *runs[i].Steps[0].Ratio, 1e-9)
	}

	runs = sweep(t, hockney+"ranks: 2\nsteps: [{collective: barrier}]\nsweep: {machine.latency: [1us, 2us]}\nbaseline: {machine: {latency: 2000ns}}")
	assert.Equal(t, 0.5, *runs[0].Steps[0].Ratio)
}

// Open MPI's barrier is a tree on 256 and 1,024 ranks, and Bruck's on 512.
func TestACliffNamesTheBarrierOfABenchmarksLoop(t *testing.T) {
	const job = "ranks_per_node: 128\nmachine: [ib-edr, epyc]\nsteps: [{collective: bcast, size: 1}]\nsweep: {ranks: [256, 512, 1024]}\n"
	runs := sweep(t, job+"measure: osu")
	// The times are made up, so that there is a cliff whatever the model says.
	for i, time := range []results.Time{1e6, 6e6, 2e6} {
		runs[i].Steps[0].Latency.Max = time
	}
	compare.Annotate(runs)
	const within = "in the barrier of the benchmark's loop, the algorithm switches from "
	for i, want := range []string{"tree to bruck", "bruck to tree"} {
		found := runs[i+1].Steps[0].Cliffs
		require.Len(t, found, 1)
		assert.Contains(t, found[0].Causes, within+want)
	}
	assert.Nil(t, sweep(t, job)[0].Steps[0].LoopBarrier)
}
