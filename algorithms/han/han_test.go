package han_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
)

const (
	even   = "library: openmpi-5.0, ranks: 12, ranks_per_node: 4, "
	uneven = "library: openmpi-5.0, ranks: 11, ranks_per_node: 4, "
	lonely = "library: openmpi-5.0, ranks: 4, ranks_per_node: 1, "
	// useRules starts the settings of a scenario that reads the file "rules".
	useRules = "mca: {coll_han_use_dynamic_file_rules: 1, coll_han_dynamic_rules_filename: rules"
)

func scenarioOf(t *testing.T, keys, rules string) *scenarios.Scenario {
	t.Helper()
	file, err := scenarios.Parse("s.yaml", "{"+keys+"}", scenarios.Options{FS: fstest.MapFS{"rules": {Data: []byte(rules)}}})
	require.NoError(t, err)
	s, err := file.Scenario(0)
	require.NoError(t, err)
	return s
}

func try(t *testing.T, keys, rules string) (results.Run, error) {
	t.Helper()
	return run.Run(t.Context(), scenarioOf(t, keys, rules), run.Options{Detail: true})
}

func simulate(t *testing.T, keys, rules string) results.Run {
	t.Helper()
	r, err := try(t, keys, rules)
	require.NoError(t, err, keys)
	for _, step := range r.Steps {
		require.Equal(t, results.OK, step.Check, keys)
	}
	return r
}

// served has, for each step, han's own algorithm or else who served it.
func served(r results.Run) string {
	var all []string
	for _, step := range r.Steps {
		if step.Worker() == han.ComponentName {
			all = append(all, step.Algorithm)
		} else {
			all = append(all, table.ServedBy(step.Choice))
		}
	}
	return strings.Join(all, ", ")
}

func workers(step results.Step) string {
	var all []string
	for _, call := range step.Phases() {
		all = append(all, call.Worker())
	}
	return strings.Join(all, " ")
}

func steps(collectives ...string) string {
	return "steps: [{collective: " + strings.Join(collectives, "}, {collective: ") + "}]"
}

func TestWhoServesInEachVersion(t *testing.T) {
	all := "ranks: 8, ranks_per_node: 4, " + steps("barrier", "gather", "scatter", "bcast", "alltoall")
	for settings, want := range map[string]string{
		"library: openmpi-5.0":                               "simple, simple, intra, intra, tuned",
		"library: openmpi-5.0, mca: {coll_han_priority: 30}": "tuned, tuned, tuned, tuned, tuned",
		"library: openmpi-4.1.8":                             "tuned, tuned, tuned, tuned, tuned",
		"mca: {coll_han_priority: 30}":                       "simple, intra, intra, intra, tuned",
		"mca: {coll_han_priority: 29}":                       "tuned, tuned, tuned, tuned, tuned",
		"mca: {coll_han_priority: 99, coll_han_use_simple_scatter: 1, coll_han_use_bcast_algorithm: 2}": "simple, intra, simple, intra, tuned",
		"library: openmpi-4.1.0, mca: {coll_han_priority: 99, coll_han_use_simple_scatter: 1}":          "tuned, intra, intra, intra, tuned",
	} {
		assert.Equal(t, want, served(simulate(t, settings+", "+all, "")), settings)
	}
}

func TestWhatPicksTheAlgorithm(t *testing.T) {
	const rules = "1 allreduce 1 global_communicator 1 1 3  0 han @simple  100 han  200 basic"
	sizes := steps("allreduce, size: 96", "allreduce, size: 104", "allreduce, size: 200")
	for more, want := range map[string]string{
		"":                                 "simple, intra, han → basic",
		"coll_han_use_simple_allreduce: 1": "simple, simple, han → basic",
		"coll_han_use_allreduce_algorithm: default":                "intra, intra, han → basic",
		"coll_han_use_allreduce_algorithm: 3":                      "han → tuned, han → tuned, han → basic",
		"coll_han_reproducible: 1, coll: ^tuned":                   "han → basic, han → basic, han → basic",
		"coll_han_allreduce_dynamic_global_communicator_module: 3": "simple, intra, han → basic",
	} {
		assert.Equal(t, want, served(simulate(t, even+useRules+", "+more+"}, "+sizes, rules)), more)
	}
}

func TestWhatPicksTheComponentOfAPhase(t *testing.T) {
	const byLevel = "coll_han_bcast_dynamic_intra_node_module: 1, coll_han_reduce_dynamic_intra_node_module: 4"
	for _, c := range []struct{ keys, mca, intra, simple string }{
		{even, "", "tuned libnbc libnbc tuned", "tuned tuned tuned"},
		{even, "coll_han_allreduce_low_module: 1", "sm libnbc libnbc sm", "tuned tuned tuned"},
		{even, byLevel, "tuned libnbc libnbc tuned", "tuned tuned basic"}, // sm is not enabled at priority 0
		{even, byLevel + ", coll_sm_priority: 20", "tuned libnbc libnbc tuned", "sm tuned basic"},
		{even, "coll_sm_priority: 99", "tuned libnbc libnbc tuned", "tuned tuned tuned"},
		{"ranks: 12, ranks_per_node: 4, ", byLevel + ", coll_sm_priority: 99", "tuned libnbc libnbc tuned", "sm tuned sm"},
		{even, "coll_han_allreduce_up_module: 1, coll: ^adapt", "tuned libnbc libnbc tuned", "tuned tuned tuned"},
	} {
		r := simulate(t, c.keys+"mca: {"+c.mca+"}, "+steps("allreduce, component: han, algorithm: intra", "allreduce, component: han, algorithm: simple"), "")
		assert.Equal(t, [2]string{c.intra, c.simple}, [2]string{workers(r.Steps[0]), workers(r.Steps[1])}, c.mca)
	}
}

func TestARuleForALevelSeesTheRanksAndTheSizeOfThePhase(t *testing.T) {
	// Across the 3 nodes, a block has the 4 blocks of a node.
	const rules = "1 gather 1 inter_node 3  1 1 0 tuned  3 2 0 tuned 400 basic  4 1 0 tuned"
	r := simulate(t, even+useRules+"}, "+steps("gather, size: 99", "gather, size: 100"), rules)
	assert.Equal(t, "tuned tuned", workers(r.Steps[0]))
	assert.Equal(t, "tuned basic", workers(r.Steps[1]))
}

func TestFallbacksAndWithdrawals(t *testing.T) {
	const (
		ordered       = "reduce, op: affine, datatype: uint64"
		halves        = "communicators: {half: {split: [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1]}}, "
		simpleScatter = "mca: {coll_han_use_simple_scatter: 1}, "
	)
	for keys, want := range map[string]string{
		even + steps(ordered, "reduce", ordered):                                  "han → tuned, intra, han → tuned",
		uneven + steps(ordered, "bcast", ordered, "reduce", ordered, "allreduce"): "han → tuned, tuned, han → tuned, tuned, tuned, intra",
		uneven + steps("scatter", "allreduce", "barrier"):                         "tuned, intra, simple",
		lonely + steps(ordered, "barrier", ordered):                               "han → tuned, tuned, tuned",

		uneven + simpleScatter + steps("allreduce", "scatter", "allreduce", "barrier"): "intra, tuned, tuned, tuned",
		uneven + simpleScatter + "iterations: 2, " + steps("allreduce", "scatter"):     "tuned, tuned",
		// Its scatter is a nested call.
		uneven + simpleScatter + steps("reduce_scatter_block, algorithm: basic_linear", "barrier"): "tuned, tuned",
		uneven + simpleScatter + halves + steps("scatter, comm: half", "barrier"):                  "tuned, simple",
		uneven + steps("scatter, algorithm: simple", "barrier"):                                    "han → tuned, simple",
		uneven + "mca: {coll_demo_priority: 90}, " + steps("bcast", "barrier"):                     "demo → tuned, simple",
		uneven + steps("bcast", "bcast, component: han"):                                           "tuned, han → tuned",
	} {
		assert.Equal(t, want, served(simulate(t, keys, "")), keys)
	}
}

func TestAResultSaysWhyHanHasWithdrawn(t *testing.T) {
	var said []string
	for _, step := range simulate(t, uneven+steps("bcast", "bcast, algorithm: binomial", "allreduce", "alltoall"), "").Steps {
		said = append(said, step.Withdrawal)
	}
	assert.Equal(t, []string{"han has withdrawn, as the nodes have from 3 to 4 ranks", "", "", ""}, said)
}

func TestARuleNoLongerCountsOnceHanHasWithdrawn(t *testing.T) {
	const rules = "1 bcast 1 2 1 1 2  0 basic  100 han"
	r := simulate(t, uneven+useRules+"}, "+steps("bcast, size: 8", "bcast, size: 100", "bcast, size: 8"), rules)
	assert.Equal(t, "han → basic, tuned, tuned", served(r))
}

// A step's Phases come from what the algorithm declares. Here its code runs without them.
func TestTheDeclaredPhasesAreTheCallsThatAreMade(t *testing.T) {
	five, err := algorithms.Find("openmpi-5.0")
	require.NoError(t, err)
	for _, a := range five.Component(han.ComponentName).Algorithms {
		for _, size := range []string{"64", "96KiB"} {
			if a.Run == nil {
				continue
			}
			step := fmt.Sprintf("%v, algorithm: %s, size: %s", a.Collective, a.Name, size)
			if a.Collective == coll.Barrier {
				step = "barrier"
			}
			s := scenarioOf(t, even+steps(step), "")
			plan, err := run.Prepare(s, run.Options{})
			require.NoError(t, err)
			declared := describe(plan.Steps[0].Describe().Nested)
			plan.Steps[0].Choice.Phases = nil
			runner := run.NewRunner(run.Options{})
			r, err := runner.RunPlan(t.Context(), plan, 0)
			runner.Close()
			require.NoError(t, err)
			made := describe(r.Steps[0].Nested)
			if size == "64" {
				assert.Equal(t, declared[:len(made)], made, step) // a call that comes again is listed once
			}
			assert.Subset(t, made, declared, step)
		}
	}
}

func describe(calls []results.Call) (all []string) {
	for _, call := range calls {
		all = append(all, fmt.Sprintf("%s of %d on %d", table.DescribeCall(call), call.Size, call.Ranks))
	}
	return all
}

func TestASmallerNodeIsAnExceptionAndNoFurtherPhase(t *testing.T) {
	step := simulate(t, "library: openmpi-5.0, ranks: 5, ranks_per_node: 4, "+steps("allreduce, algorithm: simple"), "").Steps[0]
	assert.Equal(t, "tuned tuned tuned", workers(step))
	assert.Contains(t, table.DescribeCalls(step.Nested),
		"; on some nodes or for the last segment, reduce within nodes (self copy) and bcast within nodes (self nothing)")
}

func TestOnlyLeadersUseTheNetwork(t *testing.T) {
	// By node, ranks 6, 7 and 8 have the third place on the nodes.
	step := simulate(t, even+"map_by: node, "+steps("bcast, root: 7, size: 200KiB"), "").Steps[0]
	var crossing [][2]int
	for rank, sends := range step.Sends {
		for _, send := range sends {
			if peer := int(send[0]); peer%3 != rank%3 {
				crossing = append(crossing, [2]int{rank, peer})
			}
		}
	}
	assert.Len(t, crossing, 2*4, "each of 4 segments enters two nodes")
	assert.Subset(t, [][2]int{{7, 6}, {7, 8}, {8, 6}}, crossing)
}

func TestSettingsThatAreRefused(t *testing.T) {
	const old = "ranks: 8, ranks_per_node: 4, mca: {coll_han_priority: 99, "
	for keys, want := range map[string]string{
		even + "mca: {coll_han_allreduce_low_module: tuned}":              "crashes Open MPI 5.0: write 0 for tuned or 1 for sm",
		even + "mca: {coll_han_allreduce_up_module: fast}":                `"fast" is no module: write 0 for libnbc or 1 for adapt`,
		even + "mca: {coll_han_allreduce_up_module: 1}":                   "would use adapt for allreduce, which collsim does not model",
		even + "mca: {coll_han_use_allreduce_algorithm: simpel}":          `did you mean "simple"`,
		even + "mca: {coll_han_allreduce_segsiz: 1}":                      `did you mean "coll_han_allreduce_segsize"`,
		even + "mca: {coll_libnbc_priority: -1}":                          "load libnbc",
		even + useRules + ".txt}":                                         "the rules file cannot be read",
		old + "coll_han_allreduce_low_module: -1}":                        "crashes Open MPI 4.1.4",
		old + "coll_han_allreduce_dynamic_global_communicator_module: 3}": "gives allreduce to tuned, which crashes Open MPI 4.1.4",
	} {
		_, err := try(t, keys+", "+steps("allreduce"), "")
		assert.ErrorContains(t, err, want)
	}
	_, err := try(t, "ranks: 8, ranks_per_node: 4, "+steps("allreduce, algorithm: intra"), "")
	assert.ErrorContains(t, err, "raise coll_han_priority")
	_, err = try(t, even+useRules+"}, "+steps("bcast"), "1 alltoall 1 2 1 1 1\n0 han @simple")
	assert.ErrorContains(t, err, "rules:2: han has no algorithms for alltoall, and Open MPI 5.0 crashes")
}

func TestWarningsAboutTheRulesFile(t *testing.T) {
	const good = "1 bcast 1 0 1 1 1 0 basic\n"
	var utf16 strings.Builder
	for _, b := range []byte(good) {
		utf16.Write([]byte{b, 0})
	}
	for _, c := range []struct{ keys, rules, want string }{
		{even + "mca: {coll_han_dynamic_rules_filename: rules}", good, "has no effect without coll_han_use_dynamic_file_rules=1"},
		{even + useRules + "}", "1 bcast 1 2 1 1 1\n0 3", "rules:2: han's rules file has no effect, as Open MPI 5.0 drops all of it"},
		{even + useRules + "}", "\xff\xfe" + utf16.String(), "Open MPI 5.0 would not read them"},
		{even + useRules + "}", "1 bcast 1 2 1 1 1 0 libnbc", "names no component that can serve this bcast"},
		{"ranks: 4, " + useRules + "}", good, "heeds only the rules for level 2"},
	} {
		warnings := simulate(t, c.keys+", "+steps("bcast"), c.rules).Warnings
		require.Len(t, warnings, 1, c.want)
		assert.Contains(t, warnings[0], c.want)
	}
	assert.Empty(t, simulate(t, even+useRules+"}, "+steps("bcast"), "\xef\xbb\xbf"+strings.ReplaceAll(good, " ", "\r\n")).Warnings)
}
