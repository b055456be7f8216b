package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
)

func sweepOf(step, sweep string) string { return withStep(step) + "sweep: {" + sweep + "}" }

// labels has the values of each point, joined by "/".
func labels(file *scenarios.File) string {
	points := make([]string, file.Len())
	for i := range points {
		var values []string
		for _, c := range file.Point(i) {
			values = append(values, fmt.Sprint(c.Value))
		}
		points[i] = strings.Join(values, "/")
	}
	return strings.Join(points, " ")
}

func TestPoints(t *testing.T) {
	for sweep, want := range map[string]string{
		"root: [0, 1], size: [1K, 4kB]":                         "0/1024 0/4000 1/1024 1/4000",
		"size: 256..1KiB":                                       "256 512 1024",
		"size: 0..5":                                            "0 1 2 4",
		"count: [3, 10..1000 x10, 2..6 step 2]":                 "3 10 100 1000 2 4 6",
		"size: 1M..3M step 1M":                                  "1048576 2097152 3145728",
		"machine.network.hop_latency: 500ns..2us":               "500ns 1000ns 2000ns",
		"machine.network.hop_latency: 0..0.3us step 100ns":      "0us 0.1us 0.2us 0.3us",
		"mca.coll_sm_fragment_size: [4kB, 010, 0x10]":           "4096 8 16",
		"mca: {coll_sm_priority: [0, '90']}":                    "0 90",
		"collective: [MPI_Bcast, Gather], datatype: MPI_DOUBLE": "bcast/float64 gather/float64",
	} {
		file, err := parse(sweepOf("collective: bcast", sweep))
		require.NoError(t, err, sweep)
		assert.Equal(t, want, labels(file), sweep)
	}
}

func TestAllIsTheDefaultAndWhatApplies(t *testing.T) {
	const barriers = "default linear double_ring recursive_doubling bruck tree"
	for _, c := range []struct{ step, sweep, want string }{
		{"collective: barrier", "algorithm: all", barriers},
		{"collective: reduce, op: affine", "algorithm: all", "default linear in-order_binary rabenseifner"}, // the last falls back to linear
		{"collective: allgatherv", "algorithm: all", "default 1 bruck ring neighbor"},
		{"collective: bcast, comm: sides", "algorithm: all", "default"},
		{"collective: bcast", "algorithm: all, mca.coll: ['^tuned']", "default/^tuned"},
		{"count: 1", "collective: [scan, gatherv], algorithm: all", "scan/default scan/linear scan/recursive_doubling gatherv/default"},
		{"collective: scan", "algorithm: all, component: [basic, tuned]", "default/basic default/tuned linear/tuned recursive_doubling/tuned"},
	} {
		file, err := parse(sweepOf(c.step, c.sweep))
		require.NoError(t, err, c.sweep)
		assert.Equal(t, c.want, labels(file), c.step)
	}
	file, err := parse("steps: [{collective: barrier}]\nsweep: {ranks: [1, 2], algorithm: all}")
	require.NoError(t, err)
	assert.Equal(t, "1/default 2/default 2/linear 2/double_ring 2/recursive_doubling 2/bruck 2/two_proc 2/tree", labels(file))
}

func TestAKeyGoesToTheStepsThatHaveAUseForIt(t *testing.T) {
	s, err := first(`ranks: 2
steps:
  - {collective: allreduce, count: 1}
  - {compute: 1us}
  - {collective: bcast}
  - {collective: barrier}
  - {collective: gatherv, counts: [1, 2]}
sweep: {size: 64, root: 1, algorithm: ring, segment_size: 8, compute: 2us, steps.3.datatype: int64}`)
	require.NoError(t, err)
	var got []string
	for _, step := range s.Steps {
		got = append(got, fmt.Sprintf("%d %d %q %t", step.Count, step.Root, step.Forcing.Algorithm, step.Forcing.SegmentSize != nil))
	}
	assert.Equal(t, []string{`16 0 "ring" true`, `0 0 "" false`, `8 1 "" false`, `0 0 "" false`, `0 1 "" false`}, got)
	assert.Equal(t, 2*sim.Microsecond, s.Steps[1].Compute)
}

func TestOverrides(t *testing.T) {
	text := sweepOf("collective: bcast", "root: [0, 1], count: [1, 2]")
	for set, want := range map[string]string{
		"root=3": "3/1 3/2", "size=8..16": "0/8 0/16 1/8 1/16", "ROOT=[2]": "2/1 2/2", "name=x": "0/1 0/2 1/1 1/2", "sweep.map_by=node": "0/1/node 0/2/node 1/1/node 1/2/node",
		"mca.coll_sm_priority=[90]": "0/1/90 0/2/90 1/1/90 1/2/90", "mca.coll=[basic, self]": "0/1 0/2 1/1 1/2",
	} {
		file, err := parse(text, set)
		require.NoError(t, err, set)
		assert.Equal(t, want, labels(file), set)
	}
	s, err := first(text, "machine.network.nics=3", "machine=ib-hdr", "ranks_per_node=1", "ranks_per_node=2")
	require.NoError(t, err)
	assert.Equal(t, []any{"ib-hdr", 3, 2}, []any{s.Machine.Name, s.Machine.Network.NICs, s.RanksPerNode})
}

func TestASlipFailsTheFileAndAMisfitOnlyItsPoint(t *testing.T) {
	for sweep, want := range map[string]string{
		"sise: [1]":                      `did you mean "size"`,
		"coll_sm_priority: [1]":          `did you mean "mca.coll_sm_priority"`,
		"size: [8, 9 KiBs]":              "unknown unit",
		"size: []":                       "no values",
		"size: 64..8":                    "backwards",
		"size: 1..8 x1":                  "factor above 1",
		"size: [1], count: [1]":          "already has size",
		"op: [sum]":                      "no step has a use for op",
		"steps.2.size: [1]":              "no step has a use",
		"algorithm: [binomial, binomal]": `did you mean "binomial"`,
		"machine.network.nic: [1]":       `did you mean "nics"`,
		"size: 1..1G step 1":             "limit of 1000000 points",
		"size: 1..2000 step 1, root: 0..2000 step 1": "limit of 1000000 points",
	} {
		_, err := parse(sweepOf("collective: bcast", sweep))
		assert.ErrorContains(t, err, want, sweep)
		assert.ErrorContains(t, err, "s.yaml:8:", sweep)
	}
	for _, sweep := range []string{"root: [4, 3]", "size: [1, 4], datatype: int32", "algorithm: [ring, chain]", "ranks: [3, 4]"} {
		file, err := parse(sweepOf("collective: bcast", sweep))
		require.NoError(t, err, sweep)
		_, err = file.Scenario(0)
		assert.Error(t, err, sweep)
		_, err = file.Scenario(1)
		assert.NoError(t, err, sweep)
	}
}
