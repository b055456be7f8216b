package tune_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/command/rulecheck"
	"github.com/collsim/collsim/internal/command/tune"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
)

const five = "library: openmpi-5.0\n"

// filesOf is the rules files of a result by name, and the parameters that load them from a folder.
func filesOf(t *testing.T, r tune.Result, folder string) (files, parameters map[string]string) {
	files = map[string]string{"tuned.rules": rulesText(t, r)}
	parameters = map[string]string{tuned.UseDynamicRules: "1", tuned.RulesFilename: filepath.Join(folder, "tuned.rules")}
	if r.HasHanRules() {
		var text strings.Builder
		require.NoError(t, r.WriteHanRules(&text))
		files["han.rules"] = text.String()
		parameters[han.UseRules], parameters[han.RulesFilename] = "1", filepath.Join(folder, "han.rules")
	}
	return files, parameters
}

// withFiles writes a result's files, and returns the settings that load them.
func withFiles(t *testing.T, r tune.Result) (settings []scenarios.Override) {
	folder := t.TempDir()
	files, parameters := filesOf(t, r, folder)
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	for name, value := range parameters {
		settings = append(settings, scenarios.Override{Key: "mca." + name, Value: value})
	}
	return settings
}

func TestHanOffByHand(t *testing.T) {
	// Every message takes 1 µs. On 2 nodes of 2 ranks, han's barrier has three rounds: within, across and within.
	// A leader receives one message at a time, and the other rank's last one comes with that from across: 4 µs.
	// Recursive doubling on all 4 has two rounds, and tuned's default, linear, has a rank 0 that serves three others twice.
	result := search(t, textbook+five+"nodes: 2\nranks_per_node: 2\nsteps: [{collective: barrier}]", tune.Options{})
	p := result[len(result)-1].Points[0]
	assert.Equal(t, results.Contender{Component: "han", Algorithm: "simple", Latency: microseconds(4)}, p.Default)
	assert.Equal(t, results.Contender{Component: "tuned", Algorithm: "recursive_doubling", Latency: microseconds(2)}, p.Tuned)
	assert.Equal(t, &results.Contender{Component: "tuned", Algorithm: "linear", Latency: microseconds(6)}, p.HanOff)
	assert.Contains(t, report(result), "Turning han off is better wherever it serves (1 point)")
	assert.Contains(t, report(result), "those points are 0.67× as fast as with han")
}

func TestHanStaysWhereItWinsAndItsPartsAreTuned(t *testing.T) {
	// Dealt out by node, nearly every message of a flat gather crosses the network.
	result := search(t, five+"nodes: 4\nranks_per_node: 16\nmap_by: node\nsteps: [{collective: gather, size: 4KiB}]", tune.Options{})
	require.Len(t, result, 3)
	assert.Equal(t, []int{4, 16, 64}, []int{result[0].Ranks, result[1].Ranks, result[2].Ranks})
	within, whole := result[1].Parts[0], result[2].Points[0]
	assert.Equal(t, "within nodes", within.Level)
	assert.Less(t, within.Tuned.Latency, within.Default.Latency)
	assert.Equal(t, "han", whole.Tuned.Component)
	assert.Less(t, whole.Tuned.Latency, whole.Default.Latency)
	assert.False(t, result.HasHanRules())
	assert.Contains(t, report(result), "Keep han on")
	assert.NotContains(t, rulesText(t, result), "coll_han")
}

const acrossNodes = `
ranks_per_node: 4
data: none
steps: [{}]
sweep:
  collective: [allgather, allgatherv, allreduce, barrier, bcast, gather, reduce, reduce_scatter, reduce_scatter_block, scatter]
  size: [1920, 480KiB]
`

// The rank counts have one node, even nodes, uneven ones, and as many nodes as ranks on each.
func TestBothFilesGiveTheReportedTimes(t *testing.T) {
	for _, keys := range []string{
		"  ranks: [4, 8, 10, 16]\n" + five,
		"  ranks: [2, 12]\nmeasure: osu\nmap_by: node\n" + five + textbook,
		"  library: [openmpi-4.1.4, openmpi-5.0]\nranks: 8\n" + textbook,
		"  library: [openmpi-4.1.0, openmpi-4.1.8]\nranks: 8\nmca: {coll_han_priority: 100}\n" + textbook,
	} {
		scenario := acrossNodes + keys
		result := search(t, scenario, tune.Options{})
		require.True(t, result.HasHanRules(), keys)
		latencies := func(overrides ...scenarios.Override) map[string]results.Time {
			byPoint := map[string]results.Time{}
			for _, r := range simulate(t, scenario, overrides...) {
				require.Empty(t, r.Error, r.Point)
				byPoint[r.Point.String()] = r.Steps[0].Latency.Max
			}
			return byPoint
		}
		before, after := latencies(), latencies(withFiles(t, result)...)
		hanOff := latencies(scenarios.Override{Key: "mca.coll", Value: "^han"})
		for _, series := range result {
			for _, p := range series.Points {
				at := p.Point.String()
				assert.Equal(t, before[at], p.Default.Latency, "%s%s", keys, at)
				assert.Equal(t, after[at], p.Tuned.Latency, "%s%s", keys, at)
				if p.HanOff != nil {
					assert.Equal(t, hanOff[at], p.HanOff.Latency, "%s%s", keys, at)
				}
			}
		}
	}
}

func TestVerifyReportsTheTimeUnderTheWholeFiles(t *testing.T) {
	const scenario = textbook + five + "nodes: 2\nranks_per_node: 2\nsteps: [{collective: barrier}]"
	s, err := tune.New(t.Context(), points(t, scenario), tune.Options{})
	require.NoError(t, err)
	result := search(t, scenario, tune.Options{})
	whole := result[len(result)-1]
	whole.Rules = nil
	require.NoError(t, s.Verify(t.Context(), result))
	assert.Equal(t, microseconds(4), whole.Points[0].Tuned.Latency)
}

func TestShardsWithHanMergeToTheWhole(t *testing.T) {
	const scenario = acrossNodes + "  ranks: [4, 8]\n" + five
	merged := searchInShards(t, scenario)
	assert.Equal(t, searchShard(t, scenario, tune.Options{}, sweep.Shard{}), merged)

	library, err := algorithms.Find("openmpi-5.0")
	require.NoError(t, err)
	files, _ := filesOf(t, tune.Collect(merged), "")
	require.Len(t, files, 2)
	for name, text := range files {
		checked, err := rulecheck.Check(library, name, text, false)
		require.NoError(t, err)
		assert.Equal(t, name, checked.Component+".rules")
		assert.Zero(t, checked.Faults(), checked.Findings)
	}
}

func TestNoRuleNamesAnAlgorithmWithABug(t *testing.T) {
	const job = five + "nodes: 4\nranks_per_node: 16\ndata: none\nmca: {coll: ^han}\nsteps: [{collective: allgather, size: 64KiB}]\n"
	sparbit := simulate(t, job+"sweep: {algorithm: [sparbit]}")[0].Steps[0].Latency.Max
	p := search(t, job, tune.Options{})[0].Points[0]
	assert.Greater(t, cmp.Or(p.TooClose, &p.Tuned).Latency, sparbit)
}

func TestNothingIsHandedToATunedThatIsNotLoaded(t *testing.T) {
	result := search(t, textbook+five+"nodes: 2\nranks_per_node: 2\nmca: {coll: ^tuned, coll_basic_crossover: 0}\nsteps: [{collective: barrier}]", tune.Options{})
	p := result[0].Points[0]
	require.Less(t, p.HanOff.Latency, p.Default.Latency, "basic alone is faster")
	assert.False(t, result.HasHanRules())
}

func TestSettingsThatBeatTheRulesAreLeftOut(t *testing.T) {
	const settings = "mca: {coll_tuned_use_dynamic_rules: 1, coll_tuned_bcast_algorithm: 1, coll_han_use_bcast_algorithm: simple}\n"
	document := searchShard(t, five+settings+"nodes: 2\nranks_per_node: 4\nsteps: [{collective: bcast}]", tune.Options{}, sweep.Shard{})
	warnings := strings.Join(document.Runs[0].Warnings, "\n")
	assert.Contains(t, warnings, "ignores coll_tuned_bcast_algorithm; leave that out")
	assert.Contains(t, warnings, "ignores coll_han_use_bcast_algorithm; leave that out")
	result := tune.Collect(document)
	assert.Equal(t, "intra", result[len(result)-1].Points[0].Default.Algorithm)
}
