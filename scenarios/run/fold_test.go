package run_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// docs/folding.md runs the same test with more and larger cases.
var (
	foldCases = flag.Int("fold.cases", 40, "random machines on which a folded run is compared with the full one")
	foldRanks = flag.Int("fold.ranks", 256, "about the most ranks in an algorithm with long loops")
	foldSeed  = flag.Uint64("fold.seed", 1, "")
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// symmetric is the algorithms that a step can force, and that state a symmetry.
func symmetric() (found []*coll.Algorithm) {
	for _, k := range coll.Collectives() {
		for _, entry := range algorithms.Default().Menus("tuned").Entries(k) {
			if entry.Symmetry != nil {
				found = append(found, entry.Algorithm)
			}
		}
	}
	return found
}

func randomMachine(random *rand.Rand, nodes int) string {
	if random.IntN(10) == 0 {
		return pick(random, "{model: loggops}", "{model: hockney}")
	}
	perSwitch := min(pick(random, 2, 4, 6, 8, 16, 18, 20, 32), max(nodes/2, 2))
	return fmt.Sprintf("{preset: [%s, %s], network: {topology: %s, nodes_per_switch: %d, switches_per_group: %d, oversubscription: %d, group_oversubscription: %d, nics: %d}}",
		pick(random, "epyc", "xeon-icelake", "genoa", "sapphire-rapids"), pick(random, "ib-edr", "ib-hdr", "ib-ndr", "efa", "slingshot-11", "roce-25g", "tcp-10g"),
		pick(random, "fat_tree", "fat_tree", "fat_tree", "dragonfly"), perSwitch, pick(random, 2, 3, 4, 8), pick(random, 1, 1, 2, 4), pick(random, 1, 1, 2), pick(random, 1, 1, 2, 4))
}

func randomFoldCase(random *rand.Rand, a *coll.Algorithm) string {
	most, perNode := *foldRanks, pick(random, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64)
	if a.Symmetry.Rounds == nil {
		most *= 16
	}
	perNode = min(perNode, most/16)
	nodes := most / perNode * (5 + random.IntN(6)) / 10
	nodes -= nodes % pick(random, 1, 2, 4, 8)
	if a.Symmetry.Xor {
		perNode, nodes = 1<<int(math.Log2(float64(perNode))), 1<<int(math.Log2(float64(nodes)))
	}
	count := 1 << random.IntN(19)
	if k := a.Collective; k.Flow() == coll.Whole && a.Name != "recursive_doubling" {
		count = max(count/64, 1) * nodes * perNode
	} else if a.Symmetry.Rounds == nil && k.Flow() != coll.Whole {
		count = max(count/256, 1)
	}
	length := fmt.Sprintf(", count: %d", count)
	if a.Collective == coll.Barrier {
		length = ""
	}
	return fmt.Sprintf("{nodes: %d, ranks_per_node: %d, map_by: %s, measure: %s, data: none, machine: %s, steps: [{collective: %v, algorithm: %s%s}]}",
		nodes, perNode, pick(random, "core", "numa", "socket"), pick(random, "once", "once", "once", "osu"), randomMachine(random, nodes),
		a.Collective, a.Name, length)
}

func runFolded(t *testing.T, text string, fold scenarios.Fold) results.Run {
	t.Helper()
	s := simtest.Scenario(t, text)
	s.Fold = fold
	result, err := run.Run(t.Context(), s, run.Options{})
	require.NoError(t, err, text)
	return result
}

func TestFoldedAgreesWithFull(t *testing.T) {
	if testing.Short() {
		t.Skip("the full runs take too long for -short")
	}
	all, folded, worst := symmetric(), 0, 0.0
	for i := range *foldCases {
		text := randomFoldCase(rand.New(rand.NewPCG(*foldSeed, uint64(i))), all[i%len(all)])
		result := runFolded(t, text, scenarios.FoldOn)
		got := result.Steps[0]
		if !result.IsFolded(&got) {
			t.Logf("%d full: %s %v", i, text, result.Warnings)
			continue
		}
		want := runFolded(t, text, scenarios.FoldOff).Steps[0]
		relative := func(got, want results.Time) float64 { return float64(got-want) / float64(max(want, 1)) }
		slowest, mean := relative(got.Latency.Max, want.Latency.Max), relative(got.Latency.Avg, want.Latency.Avg)
		t.Logf("%d folded to %d ranks, slowest %+.2f%%, mean %+.2f%%: %s", i, got.SimulatedRanks, 100*slowest, 100*mean, text)
		folded, worst = folded+1, max(worst, math.Abs(slowest), math.Abs(mean))

		assert.LessOrEqual(t, max(math.Abs(slowest), math.Abs(mean)), 0.02, text)
		assert.Equal(t, want.ByLevel, got.ByLevel, text)
		assert.Equal(t, want.Rendezvous, got.Rendezvous, text)
		if want.BusiestLink != nil {
			assert.InEpsilon(t, float64(want.BusiestLink.Busy), float64(got.BusiestLink.Busy), 0.02, text)
		}
	}
	t.Logf("%d of %d cases were folded; the worst error is %.2f%%", folded, *foldCases, 100*worst)
	assert.Greater(t, folded, *foldCases/3)
}

func TestALongStepFoldsByItselfAndKeepsItsCounts(t *testing.T) {
	const ranks, block = 1 << 20, 1000
	text := fmt.Sprintf("{ranks: %d, data: none, machine: {model: hockney, latency: 1us, bandwidth: 1GB/s}, "+
		"steps: [{collective: allgather, size: %d, algorithm: ring}, {compute: 1ms}]}", ranks, block)
	result := runFolded(t, text, scenarios.FoldAuto)
	step := result.Steps[0]
	assert.Less(t, step.SimulatedRanks, 1000)
	assert.EqualValues(t, ranks*(ranks-1), step.Messages)
	assert.EqualValues(t, ranks*(ranks-1)*block, step.Bytes)
	assert.EqualValues(t, (ranks-1)*2*sim.Microsecond, step.Latency.Max)
	assert.Equal(t, ranks, result.Steps[1].SimulatedRanks)

	plan, err := run.Prepare(simtest.Scenario(t, text), run.Options{})
	require.NoError(t, err)
	effort, err := plan.Estimate(t.Context())
	require.NoError(t, err)
	assert.Less(t, effort.Messages, int64(10_000_000))
}

func TestTheKeyAlsoTakesBooleans(t *testing.T) {
	for text, want := range map[string]scenarios.Fold{
		"auto": scenarios.FoldAuto, "off": scenarios.FoldOff, "false": scenarios.FoldOff, "On": scenarios.FoldOn, "true": scenarios.FoldOn,
	} {
		assert.Equal(t, want, simtest.Scenario(t, "{ranks: 2, steps: [{collective: barrier}], fold: "+text+"}").Fold, text)
	}
}

func TestAShortStepRunsInFull(t *testing.T) {
	result := runFolded(t, "{ranks: 2048, data: none, steps: [{collective: barrier, algorithm: bruck}]}", scenarios.FoldAuto)
	assert.False(t, result.HasFolded())
}

func TestWhatCannotBeFoldedSaysWhy(t *testing.T) {
	const ring = "steps: [{collective: allgather, algorithm: ring}]"
	for want, keys := range map[string]string{
		"do not all do the same":    "steps: [{collective: bcast}]",
		"equal blocks":              "steps: [{collective: allreduce, algorithm: ring, count: 100}]",
		"blocks differ in length":   "steps: [{collective: reduce_scatter, algorithm: ring, size: 400}]",
		"limit on requests":         "steps: [{collective: alltoall, algorithm: linear_sync, max_requests: 2}]",
		"power of two":              "steps: [{collective: barrier, algorithm: recursive_doubling}]",
		"all ranks together":        "steps: [{collective: allgather, algorithm: ring, comm: row}]",
		"not consecutive":           "map_by: node, " + ring,
		"noise":                     "noise: {late: 1us, repetitions: 2}, " + ring,
		"real data":                 "data: real, " + ring,
		"critical path":             "bottleneck: true, " + ring,
		"measure: once or osu":      "measure: flow, " + ring,
		"has another pattern":       "measure: osu, mca: {coll_tuned_use_dynamic_rules: 1, coll_tuned_barrier_algorithm: 1}, " + ring,
		"which nodes":               "machine: {network: {nodes_per_switch: 5, oversubscription: 20}}, steps: [{collective: alltoall, algorithm: linear, size: 1MiB}]",
		"too much on which":         "machine: {network: {topology: dragonfly, nodes_per_switch: 1, switches_per_group: 1}}, steps: [{collective: barrier, algorithm: bruck}]",
		"which nodes are simulated": "machine: {network: {nodes_per_switch: 5, hop_latency: 5us}}, steps: [{collective: allgather, algorithm: neighbor}]",
	} {
		result := runFolded(t, "{ranks: 48, ranks_per_node: 4, "+keys+"}", scenarios.FoldOn)
		assert.False(t, result.HasFolded(), want)
		assert.Contains(t, fmt.Sprint(result.Warnings), want)
	}
	assert.Contains(t, fmt.Sprint(runFolded(t, "{ranks: 50, ranks_per_node: 4, "+ring+"}", scenarios.FoldOn).Warnings), "nodes differ")
}

func TestALargerOrbitFindsOutAFalseSymmetry(t *testing.T) {
	s := simtest.Scenario(t, "{nodes: 16, ranks_per_node: 2, fold: on, data: none, steps: [{collective: barrier}]}")
	s.Steps[0].Custom = &coll.Algorithm{Collective: coll.Barrier, Name: "mine", Symmetry: &coll.Symmetry{}, Run: func(c coll.Comm, _ coll.Args) {
		c.Compute(sim.Duration(c.Rank()) * sim.Microsecond)
	}}
	result, err := run.Run(t.Context(), s, run.Options{})
	require.NoError(t, err)
	assert.EqualValues(t, 31*sim.Microsecond, result.Steps[0].Latency.Max)
}

func TestAFailedFoldCanBeRefusedBeforeTheFullRun(t *testing.T) {
	s := simtest.Scenario(t, "{nodes: 4096, ranks_per_node: 2, data: none, machine: {network: {nodes_per_switch: 1000, hop_latency: 5us}}, "+
		"steps: [{collective: allgather, algorithm: neighbor}]}")
	refusal := errors.New("too long")
	_, err := run.Run(t.Context(), s, run.Options{FoldFailed: func(full run.Effort) error {
		assert.InEpsilon(t, 8192*4096, full.Messages, 0.01)
		assert.Contains(t, full.Unfolded, "which nodes")
		return refusal
	}})
	assert.ErrorIs(t, err, refusal)
}
