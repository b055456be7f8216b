package scenarios_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

func parse(text string, set ...string) (*scenarios.File, error) {
	return scenarios.Parse("s.yaml", text, scenarios.Options{Overrides: simtest.Set(set...)})
}

func first(text string, set ...string) (*scenarios.Scenario, error) {
	file, err := parse(text, set...)
	if err != nil {
		return nil, err
	}
	return file.Scenario(0)
}

// withStep is four ranks, a communicator of each kind, and one step on line 7.
func withStep(step string) string {
	return `ranks: 4
communicators:
  halves: {split: [0, 0, 0, 1]}
  sides: {inter: [[3], [0, 1]]}
  line: {cart: {dims: [4]}}
steps:
  - {` + step + "}\n"
}

func TestSpellingsReadAlike(t *testing.T) {
	plain, err := first("ranks: 8\nmap_by: socket\nmca: {coll: 'basic,self'}\nsteps:\n- {collective: allreduce, size: 4096, datatype: float64, op: max, in_place: true}\n- compute: 2us")
	require.NoError(t, err)
	spelt, err := first("Ranks: '8'\nmap-by: SOCKET\nMCA: {COLL: [basic, self]}\nsteps:\n- {Collective: MPI_Allreduce, size: 4 KiB, datatype: MPI_DOUBLE, op: MPI_MAX, in_place: yes}\n- compute: 2µs")
	require.NoError(t, err)
	assert.Equal(t, plain, spelt)
	assert.Equal(t, []mca.Setting{{Name: "coll", Value: "basic,self", Source: "s.yaml:3"}}, plain.MCA)
	assert.Equal(t, scenarios.Step{Where: "s.yaml:5", Collective: coll.Allreduce, Count: 512, Type: data.Float64, Op: data.Max, InPlace: true}, plain.Steps[0])
	assert.Equal(t, 2*sim.Microsecond, plain.Steps[1].Compute)
}

func TestLengths(t *testing.T) {
	for step, want := range map[string]scenarios.Step{
		"collective: bcast":                                                    {Count: 1, Type: data.Byte},
		"collective: reduce, op: maxloc, size: 24":                             {Count: 2, Type: data.DoubleInt},
		"collective: alltoall, size: 1K":                                       {Count: 1024, Type: data.Byte},
		"collective: reduce_scatter, size: 40":                                 {Count: 10, Type: data.Int32, Shared: true},
		"collective: reduce_scatter_block, count: 3":                           {Count: 3, Type: data.Int32},
		"collective: scatter, root: 1, input: [[], [1,2,3,4,5,6,7,8], [], []]": {Count: 2, Type: data.Byte},
		"collective: gatherv, input: [[1], [], [2, 3], 4]":                     {Counts: []int64{1, 0, 2, 1}, Type: data.Byte},
	} {
		s, err := first(withStep(step))
		require.NoError(t, err, step)
		got := s.Steps[0]
		assert.Equal(t, want, scenarios.Step{Count: got.Count, Counts: got.Counts, Type: got.Type, Shared: got.Shared}, step)
	}
}

func TestInputIsReadExactly(t *testing.T) {
	for step, want := range map[string]string{
		"datatype: int64, input: [9007199254740993, -1, 0x10, 1e3]": "[9007199254742008]",
		"datatype: float64, input: [0.5, -2, 1e1, .25]":             "[8.75]",
		"op: maxloc, input: [1, [[7, 42]], 7, 3]":                   "[[7,2]]",
	} {
		s, err := first(withStep("collective: allreduce, " + step))
		require.NoError(t, err, step)
		r, err := run.Run(t.Context(), s, run.Options{Detail: true})
		require.NoError(t, err)
		assert.Equal(t, want, string(r.Steps[0].Output[3]))
	}
}

func TestBadSteps(t *testing.T) {
	for step, want := range map[string]string{
		"collective: alreduce":                                   `did you mean "allreduce"`,
		"collective: bcast, cuont: 1":                            `did you mean "count"`,
		"collective: bcast, count: 10.000":                       "count: 10.000 is ambiguous: the point may mark decimals or thousands; write 10 or 10000",
		"collective: bcast, size: 100.000 / ranks":               "size: 100.000 is ambiguous",
		"collective: bcast, root: 1.000":                         "root: 1.000 is ambiguous",
		"collective: bcast, algorithm: 3, segment_size: 8.000 B": "segment_size: 8.000 is ambiguous",
		"collective: bcast, script: ''":                          "script: the value is empty",
		"collective: bcast, size: ":                              "size has no value",
		"collective: bcast, count: 2.7":                          "not a whole number",
		"collective: bcast, count: 1, size: 1":                   "not both",
		"collective: bcast, compute: 1us":                        "not both",
		"collective: bcast, size: 8..1MiB":                       "put it under sweep",
		"collective: [bcast, gather]":                            "put it under sweep",
		"collective: bcast, ranks: 8":                            "belongs at the top level",
		"collective: reduce, op: maxloc, input: [1, .nan, 3, 2]": "NaN has no order",
		"collective: bcast, size: 1,5KiB":                        "the comma before 5KiB is ambiguous",
		"size: 8":                                                "needs the key collective",
		"compute: 50":                                            "no unit",
		"collective: reduce, size: 6":                            "not a whole number of int32",
		"collective: bcast, root: 4":                             "root 4 is out of range",
		"collective: bcast, root: 1, comm: halves":               "ranks are 0 to 0",
		"collective: bcast, root: 2, comm: sides":                "on neither side",
		"collective: bcast, comm: halfs":                         `did you mean "halves"`,
		"collective: bcast, component: smm":                      `did you mean "sm"`,
		"collective: bcast, algorithm: binomal":                  `did you mean "binomial"`,
		"collective: bcast, algorithm: 10":                       "numbers are 1 to 9",
		"collective: gatherv, algorithm: 1":                      "tuned has no gatherv",
		"collective: bcast, in_place: true":                      "no in_place form",
		"collective: reduce, in_place: true, comm: sides":        "in_place on an intercommunicator",
		"collective: scan, comm: sides":                          "does not define scan",
		"collective: neighbor_alltoall":                          "needs neighbours",
		"collective: reduce, op: band, datatype: float32":        "band is not defined on float32",
		"collective: reduce_scatter, comm: sides, count: 1":      "equal totals",
		"collective: reduce_scatter_block, size: 24":             "cannot share 6 elements",
		"collective: gather, counts: [1, 1, 1, 1]":               "not counts",
		"collective: gatherv, counts: [1, 1]":                    "each of the 4 ranks",
		"collective: gatherv, counts: []":                        "each of the 4 ranks",
		"collective: alltoallv, counts: [1, 1, 1, 1]":            "counts[source][destination]",
		"collective: alltoall, size: 128PiB":                     "limit of 1 EiB",
		"collective: reduce, input: [1, 2, 3]":                   "each of the 4 ranks",
		"collective: reduce, input: [1, 2, 3, [4, 5]]":           "rank 3 has 2 values",
		"collective: reduce, input: [1, 2, 3, 0.5]":              "set datatype: float64",
		"collective: bcast, input: [256, 0, 0, 0]":               "not a value of the datatype byte",
		"collective: alltoallv, in_place: true, counts: [[0,1,0,0],[0,0,0,0],[0,0,0,0],[0,0,0,0]]":      "symmetric",
		"collective: neighbor_alltoallv, comm: line, counts: [[0,0,1,0],[0,0,0,0],[0,0,0,0],[0,0,0,0]]": "do not talk",
	} {
		_, err := first(withStep(step))
		assert.ErrorContains(t, err, want, step)
		assert.ErrorContains(t, err, "s.yaml:7:", step)
	}
}

func TestBadFiles(t *testing.T) {
	const steps = "\nsteps: [{collective: barrier}]"
	for text, want := range map[string]string{
		"":        "s.yaml: the file is empty",
		"[ranks]": "a scenario is a mapping",
		steps:     `"ranks" is missing`,
		"sweep: {ranks: 1..900000 step 1}\nsteps: [{compute: 0}, {compute: 0}, {compute: 0}]": "limit of 2000000 results",
		"ranks: 2.5" + steps:                                           "s.yaml:1:8: ranks: 2.5 is not a whole number",
		"sweep: {ranks: [2, 2.5]}" + steps:                             "s.yaml:1:20: ranks: 2.5 is not a whole number",
		"sweep: {ranks: [512, 1,024]}" + steps:                         "ranks: the comma in 1,024 is ambiguous",
		"sweep: {ranks: 2..16.000}" + steps:                            "16.000 is ambiguous",
		"steps:\n- collective: bcast\n-\nranks: 4":                     "s.yaml:3:1: steps: this item of the list is empty",
		"ranks: 2\nmachine: ''" + steps:                                "machine: the value is empty",
		"ranks: 2\nmachine: {network: {nics: 1.5}}" + steps:            "nics: 1.5 is not a whole number",
		"ranks: 2\nmachine: {network: {curve: {8: 1}}}" + steps:        `curve: "1" is not a time`,
		"ranks: [2, 4]" + steps:                                        "s.yaml:1:8: ranks takes a single value",
		"ranks: 2\nsize: 8" + steps:                                    "belongs in one of the steps",
		"ranks: 2\nranks_per_node: 65" + steps:                         "s.yaml:2:17: ranks_per_node: 65 ranks per node do not fit",
		"ranks: 2\nmca: {coll: ^tuned,sm}" + steps:                     "put quotes around a value that has a comma",
		"ranks: 2\nmca:\n  coll_tuned_priority:" + steps:               "has no value",
		"ranks: 2\ndata:none" + steps:                                  "a colon, a space and a value",
		"ranks: 2\nsteps: []":                                          "there are 0 steps",
		"ranks: 1000000000" + steps:                                    "out of range",
		"format: 2\nwarp: 9" + steps:                                   "install a newer collsim",
		"ranks: 2\nmachine: ib-hrd" + steps:                            `did you mean "ib-hdr"`,
		"ranks: 2\ncommunicators: {c: {split: [0]}}" + steps:           "s.yaml:2:17: communicator c: split has 1 colours",
		"ranks: 2\ncommunicators: {c: {inter: [[0], [0]]}}" + steps:    "listed twice",
		"ranks: 2\ncommunicators: {c: {inter: [[0], [2]]}}" + steps:    "no rank 2",
		"ranks: 2\ncommunicators: {c: {cart: {dims: [3]}}}" + steps:    "a grid of 3",
		"ranks: 2\ncommunicators: {c: {graph: [[1], []]}}" + steps:     "not symmetric",
		"ranks: 2\ncommunicators: {c: {graph: [], split: []}}" + steps: "exactly one",
	} {
		_, err := first(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestKeysWithoutEffectAreReported(t *testing.T) {
	file, err := parse(withStep("collective: allgather, root: 9, segment_size: 1K"))
	require.NoError(t, err)
	assert.Equal(t, []string{"s.yaml:7: root has no effect on allgather", "s.yaml:7: segment_size has no effect unless the step forces an algorithm"}, file.Warnings)

	const ring = "collective: allreduce, algorithm: ring, segment_size: 1K"
	file, err = parse(withStep(ring + ", radix: 2"))
	require.NoError(t, err)
	assert.Equal(t, []string{"s.yaml:7: segment_size has no effect on ring, only on segmented_ring, intra", "s.yaml:7: radix has no effect on any algorithm of allreduce"}, file.Warnings)
	file, err = parse(withStep(ring), "algorithm=all")
	require.NoError(t, err)
	assert.Empty(t, file.Warnings)

	file, err = parse(withStep("collective: allgatherv, algorithm: default"))
	require.NoError(t, err)
	assert.Contains(t, file.Warnings[0], "default forces algorithm 1")

	// A sweep that was written for one collective can be tried on another.
	file, err = parse(withStep("collective: bcast")+"sweep: {root: [0, 1]}", "collective=barrier")
	require.NoError(t, err)
	assert.Equal(t, []string{"s.yaml:8: no step has a use for root in s.yaml"}, file.Warnings)
}

func TestValidateGuardsScenariosBuiltInGo(t *testing.T) {
	s, err := first(withStep("collective: bcast"))
	require.NoError(t, err)
	s.Steps = []scenarios.Step{{Collective: coll.Gather, Count: -1}}
	_, err = run.Run(t.Context(), s, run.Options{})
	assert.EqualError(t, err, "step 1: a count is negative")
}

func TestFingerprintFollowsNamedFilesButNotComments(t *testing.T) {
	fingerprint := func(comment, latency, rules string) string {
		dir := t.TempDir()
		for name, text := range map[string]string{
			"s.yaml": comment + "ranks: 2\nmachine: m.yaml\nmca: {coll_tuned_dynamic_rules_filename: rules}\nsteps: [{collective: barrier}]",
			"m.yaml": "{model: hockney, latency: " + latency + "}", "rules": rules,
		} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
		file, err := scenarios.Load(filepath.Join(dir, "s.yaml"), scenarios.Options{})
		require.NoError(t, err)
		return file.Fingerprint()
	}
	base := fingerprint("", "1us", "0")
	assert.Equal(t, base, fingerprint("# a note\n", "1us", "0"))
	assert.NotEqual(t, base, fingerprint("", "1.000001us", "0"))
	assert.NotEqual(t, base, fingerprint("", "1us", "1"))
}

// Whatever the parser lets through must run, or be refused with a reason.
func FuzzScenario(f *testing.F) {
	for _, name := range []string{"allreduce.yaml", "examples/communicators.yaml"} {
		text, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(string(text))
	}
	for _, step := range []string{
		"collective: reduce_scatter, comm: sides, counts: [1, 2, 0, 3]", "collective: neighbor_alltoallv, comm: line, input: [[1], [2, 3], [4, 5], [6]]",
		"collective: scatterv, comm: halves, count: 1, input: [[1, 2, 3], [], [], [4]]", "collective: reduce, op: minloc, root: 2, in_place: true",
	} {
		f.Add(withStep(step))
	}
	f.Add("steps: [{collective: bcast}]\nsweep: {ranks: 1..5 step 2, size: [0, 8..64 x4], algorithm: all, mca.coll_sm_priority: [0]}")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, `/\`) { // no paths
			t.Skip()
		}
		file, err := parse(text)
		if err != nil {
			return
		}
		s, err := file.Scenario(file.Len() - 1)
		if err != nil || s.Ranks > 16 {
			return
		}
		plan, err := run.Prepare(s, run.Options{})
		if err != nil {
			return
		}
		if effort, err := plan.Estimate(t.Context()); err != nil || effort.Messages > 10_000 || effort.Memory > 8*sim.MiB {
			return
		}
		r, err := run.Run(t.Context(), s, run.Options{Detail: true})
		if err != nil {
			assert.NotContains(t, err.Error(), "runtime error")
		}
		for _, step := range r.Steps {
			assert.False(t, step.Check == results.Wrong && step.Op != "affine", step.Fault)
		}
	})
}
