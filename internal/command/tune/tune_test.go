package tune_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/algorithms/tuned/rules"
	"github.com/collsim/collsim/internal/command/rulecheck"
	"github.com/collsim/collsim/internal/command/tune"
	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
)

func points(t testing.TB, text string, overrides ...scenarios.Override) sweep.Points {
	return sweep.Files(simtest.File(t, text, overrides...))
}

func searchShard(t testing.TB, text string, options tune.Options, shard sweep.Shard) results.Document {
	s, err := tune.New(t.Context(), points(t, text), options)
	require.NoError(t, err)
	document, err := sweep.Run(t.Context(), s, sweep.Options{Shard: shard})
	require.NoError(t, err)
	for _, r := range document.Runs {
		require.Empty(t, r.Error)
	}
	return document
}

func search(t testing.TB, text string, options tune.Options) tune.Result {
	return tune.Collect(searchShard(t, text, options, sweep.Shard{}))
}

func rulesText(t *testing.T, r tune.Result) string {
	var text strings.Builder
	require.NoError(t, r.WriteRules(&text))
	return text.String()
}

func simulate(t *testing.T, text string, overrides ...scenarios.Override) []results.Run {
	document, err := sweep.Run(t.Context(), points(t, text, overrides...), sweep.Options{})
	require.NoError(t, err)
	return document.Runs
}

// A message of n bytes takes 1 µs + n ns.
const textbook = "machine: {model: hockney, latency: 1us, bandwidth: 1GB/s}\n"

func microseconds(us float64) results.Time { return results.Time(us*float64(sim.Microsecond) + 0.5) }

func TestAllreduceByHand(t *testing.T) {
	// On 8 ranks, recursive doubling takes 3(α + nβ) and Rabenseifner 6α + 1.75nβ.
	// They cross at n = 2400, but Open MPI changes over only at 8 KiB.
	result := search(t, textbook+"ranks: 8\nsteps: [{collective: allreduce}]\nsweep: {size: 1KiB..16KiB}", tune.Options{})
	require.Len(t, result, 1)
	for _, p := range result[0].Points {
		n := float64(p.Size) / 1000
		doubling, rabenseifner := microseconds(3*(1+n)), microseconds(6+1.75*n)
		assert.Equal(t, min(doubling, rabenseifner), p.Tuned.Latency, p.Size)
		assert.Equal(t, map[bool]results.Time{true: doubling, false: rabenseifner}[p.Size < 8*sim.KiB], p.Default.Latency, p.Size)
	}
	found := result[0].Rules
	require.Len(t, found, 3)
	assert.Equal(t, []int{0, 6, 0}, []int{found[0].Number, found[1].Number, found[2].Number})
	assert.InDelta(t, 2400+75, int(found[1].Size), 75)
	assert.Equal(t, 8*sim.KiB, found[2].Size)
}

func TestSegmentSizeByHand(t *testing.T) {
	// A pipeline of k segments through 4 ranks takes (k + 2)(α + nβ/k). For 1 MiB the best k is
	// √(2nβ/α) = 46; of the powers of two, 64 gives 1147.344 µs and 32 gives 1148.112 µs.
	result := search(t, textbook+"ranks: 4\nsteps: [{collective: bcast, size: 1MiB}]", tune.Options{})
	assert.Equal(t, results.Contender{Algorithm: "pipeline", SegmentSize: 16 * sim.KiB, Latency: microseconds(1147.344)}, result[0].Points[0].Tuned)
	assert.Equal(t, []results.TunedRule{{}, {Size: sim.MiB, Number: 3, SegmentSize: 16 * sim.KiB}, {Size: 2 * sim.MiB}}, result[0].Rules)
}

func TestNegligibleGainKeepsTheDefault(t *testing.T) {
	// At 2560 bytes Rabenseifner takes 10.48 µs against 10.68 µs, and saves 1.9%.
	const scenario = textbook + "ranks: 8\nsteps: [{collective: allreduce, size: 2560}]"
	assert.Equal(t, "rabenseifner", search(t, scenario, tune.Options{MinGain: 0.01})[0].Points[0].Tuned.Algorithm)
	kept := search(t, scenario, tune.Options{MinGain: tune.DefaultMinGain})
	assert.Equal(t, "recursive_doubling", kept[0].Points[0].Tuned.Algorithm)
	assert.Empty(t, rules.Dialect{}.Read(rulesText(t, kept)).Blocks)
}

const everything = `
ranks: 6
ranks_per_node: 4
data: none
steps: [{}]
sweep:
  ranks: [2, 6, 8]
  collective: [allgather, allgatherv, allreduce, alltoall, alltoallv, barrier, bcast, exscan,
               gather, reduce, reduce_scatter, reduce_scatter_block, scan, scatter]
  size: [96, 3KiB, 48KiB]
`

// This also shows that the search knows every nested call, and the barrier of OSU's loop.
func TestTheFileGivesTheReportedTimes(t *testing.T) {
	for _, c := range []struct {
		measure string
		options tune.Options
	}{{"once", tune.Options{}}, {"once", tune.Options{Commutative: true}}, {"osu", tune.Options{Average: true}}} {
		scenario := everything + "measure: " + c.measure
		result, path := search(t, scenario, c.options), filepath.Join(t.TempDir(), "rules")
		require.NoError(t, os.WriteFile(path, []byte(rulesText(t, result)), 0o600))
		latencies := func(overrides ...scenarios.Override) map[string]results.Time {
			byPoint := map[string]results.Time{}
			for _, r := range simulate(t, scenario, overrides...) {
				require.Empty(t, r.Error)
				if byPoint[r.Point.String()] = r.Steps[0].Latency.Max; c.options.Average {
					byPoint[r.Point.String()] = r.Steps[0].Latency.Avg
				}
			}
			return byPoint
		}
		before := latencies()
		after := latencies(scenarios.Override{Key: "mca." + tuned.UseDynamicRules, Value: "1"}, scenarios.Override{Key: "mca." + tuned.RulesFilename, Value: path})
		require.Len(t, result, 3*14)
		for _, series := range result {
			for _, p := range series.Points {
				assert.Equal(t, before[p.Point.String()], p.Default.Latency, "%v %v", c, p.Point)
				assert.Equal(t, after[p.Point.String()], p.Tuned.Latency, "%v %v", c, p.Point)
			}
		}
	}
}

func TestCuttingOffLosesNoWinner(t *testing.T) {
	for _, machine := range []string{"", textbook, "machine: {model: loggops}\n"} {
		for _, k := range []string{"bcast", "reduce"} {
			scenario := machine + "ranks: 12\nranks_per_node: 4\ndata: none\nsteps: [{collective: " + k + ", size: 32KiB}]\n"
			all := simulate(t, scenario+"sweep: {algorithm: all, segment_size: [0, 1KiB..16KiB], fanout: [2, 4, 8]}")
			fastest := slices.MinFunc(all, func(a, b results.Run) int { return cmp.Compare(a.Steps[0].Latency.Max, b.Steps[0].Latency.Max) })
			series := search(t, scenario, tune.Options{Commutative: true})[0]
			p := series.Points[0]
			assert.Equal(t, fastest.Steps[0].Latency.Max, cmp.Or(p.TooClose, &p.Tuned).Latency, scenario)
			assert.Positive(t, series.Effort.CutOff)
		}
	}
}

func TestTheWinnerGetsFinerSegments(t *testing.T) {
	// With α = 10 ns the best k for 2 MiB through 8 ranks is √(6nβ/α) = 1122.
	result := search(t, "machine: {model: hockney, latency: 10ns, bandwidth: 1GB/s}\nranks: 8\nsteps: [{collective: bcast, size: 2MiB}]", tune.Options{})
	assert.Equal(t, results.Contender{Algorithm: "pipeline", SegmentSize: 2 * sim.KiB, Latency: microseconds((1024 + 6) * 2.058)}, result[0].Points[0].Tuned)
}

func TestRulesAreSafe(t *testing.T) {
	// A textbook model needs no margin, so it gives the most rules.
	safe, fast := search(t, textbook+everything, tune.Options{}), search(t, textbook+everything, tune.Options{Commutative: true})
	report, err := rulecheck.Check(algorithms.Default(), "rules", rulesText(t, safe), false)
	require.NoError(t, err)
	assert.Zero(t, report.Faults(), report.Findings)
	report, err = rulecheck.Check(algorithms.Default(), "rules", rulesText(t, fast), false)
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(report.Findings, func(f rulecheck.Finding) bool { return f.Kind == rulecheck.Unsafe }))

	// What the report promises for the flag is what the flag gives.
	for i, series := range safe {
		for j, p := range series.Points {
			assert.Equal(t, fast[i].Points[j].Tuned, *cmp.Or(p.IfCommutative, &p.Tuned), p.Point)
		}
	}

	// The rules cover more rank counts than were tried, and every operation.
	path := filepath.Join(t.TempDir(), "rules")
	require.NoError(t, os.WriteFile(path, []byte(rulesText(t, safe)), 0o600))
	runs := simulate(t, fmt.Sprintf(`
ranks: 2
mca: {%s: 1, %s: %q}
steps: [{op: affine, datatype: uint64}]
sweep: {ranks: [2, 3, 5, 7, 11], count: [12, 400, 3000], collective: [allgather, allreduce, alltoall, barrier, reduce, reduce_scatter, reduce_scatter_block, scan]}`,
		tuned.UseDynamicRules, tuned.RulesFilename, path))
	for _, r := range runs {
		require.Empty(t, r.Error, r.Point)
		assert.Equal(t, results.OK, r.Steps[0].Check, r.Point)
	}

	file := rules.Dialect{}.Read(rulesText(t, safe))
	for _, ranks := range []int{4, 5, 16, 1000} {
		assert.Equal(t, 0, file.Band(coll.Bcast, ranks).Rule(48*sim.KiB).Algorithm, "nothing was tried near %d ranks", ranks)
	}
}

func searchInShards(t *testing.T, scenario string) results.Document {
	var parts []sweep.Part
	for i := range 3 {
		parts = append(parts, sweep.Part{Path: fmt.Sprint(i), Document: searchShard(t, scenario, tune.Options{}, sweep.Shard{Index: i, Count: 3})})
	}
	merged, err := sweep.Merge(parts)
	require.NoError(t, err)
	return merged
}

func TestShardsMergeToTheWhole(t *testing.T) {
	assert.Equal(t, searchShard(t, everything, tune.Options{}, sweep.Shard{}), searchInShards(t, everything))
}

func TestTheCommandHasTheMapping(t *testing.T) {
	for placement, want := range map[string]string{
		"ranks: 8":                                                 "THIS_FILE --map-by numa\n",
		"ranks: 8\nnodes: 2\nmap_by: Package":                      "THIS_FILE --map-by socket --npernode 4\n",
		"nodes: 2\nmap_by: ppr:2:node:pe=8":                        "THIS_FILE --map-by ppr:2:node:PE=8\n",
		"ranks: 8\nnodes: 2\nmap_by: node":                         "THIS_FILE --map-by node\n",
		five + "ranks: 8\nnodes: 2":                                "HAN_FILE --map-by ppr:4:node --bind-to core\n",
		five + "ranks: 8\nmap_by: socket:PE=2":                     "THIS_FILE --map-by package:PE=2\n",
		five + "ranks: 3\nranks_per_node: 3\nmap_by: socket":       "THIS_FILE --map-by package  # with 3 slots on each node\n",
		"ranks: 8\nsweep: {library: [openmpi-4.1.4, openmpi-5.0]}": "THIS_FILE --map-by core  # under openmpi-5.0; for ranks: 8\n",
		"sweep: {ranks: [2, 4, 8]}":                                "THIS_FILE --map-by numa  # for ranks: 4 8\n",
	} {
		assert.Contains(t, rulesText(t, search(t, "steps: [{collective: barrier}]\n"+placement, tune.Options{})), want)
	}
}

func TestOnePlacement(t *testing.T) {
	const scenario = "ranks: 64\nsteps: [{collective: allreduce, size: 32KiB}]\n"
	assert.Contains(t, rulesText(t, search(t, scenario+"ranks_per_node: 32", tune.Options{})), "good for one placement, as it sees only ranks and sizes. This one is for\n#   64 ranks on 2 nodes")

	both := searchShard(t, scenario+"sweep: {ranks_per_node: [1, 32]}", tune.Options{}, sweep.Shard{})
	require.Len(t, both.Runs, 1)
	assert.Contains(t, both.Runs[0].Warnings[0], "compromise between: 64 ranks on 64 nodes")
	for _, p := range both.Runs[0].Tuning.Points {
		assert.LessOrEqual(t, p.Tuned.Latency, p.Default.Latency)
	}
}

func TestWhatCannotBeTuned(t *testing.T) {
	for steps, want := range map[string]string{
		"[{collective: gatherv}]":                            "left out 1 call: basic serves gatherv",
		"[{collective: bcast}]\nmca: {coll_sm_priority: 99}": "sm serves bcast",
		"[{compute: 1us}]":                                   "there is nothing to tune",
		"[{collective: reduce, op: affine}]":                 "--commutative says that all operations are",
		"[{collective: bcast, root: 9}]":                     "root 9 is out of range",
	} {
		_, err := tune.New(t.Context(), points(t, "ranks: 4\nsteps: "+steps), tune.Options{Commutative: true})
		assert.ErrorContains(t, err, want)
	}
}

func TestAnInvalidStepLeavesTheOthersOfItsPoint(t *testing.T) {
	const scenario = textbook + "ranks: 4\nsteps: [{collective: reduce_scatter_block}, {collective: allreduce}, {collective: bcast}]\nsweep: {size: 1..32}"
	sizes := map[string]int{}
	for _, series := range search(t, scenario, tune.Options{}) {
		sizes[series.Collective] = len(series.Points)
	}
	assert.Equal(t, map[string]int{"bcast": 6, "allreduce": 4, "reduce_scatter_block": 2}, sizes)
}
