package algorithms_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/batch"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// everyVersion runs a scenario from 4.1.0 to 4.1.8. Its parameters may name the file "rules".
func everyVersion(t *testing.T, keys, rules string) []results.Run {
	t.Helper()
	return underEach(t, keys, rules, "4.1.0", "4.1.1", "4.1.2", "4.1.3", "4.1.4", "4.1.5", "4.1.6", "4.1.7", "4.1.8")
}

func underEach(t *testing.T, keys, rules string, versions ...string) []results.Run {
	t.Helper()
	text := "{" + keys + ", sweep: {library: [openmpi-" + strings.Join(versions, ", openmpi-") + "]}}"
	file, err := scenarios.Parse("s.yaml", text, scenarios.Options{FS: fstest.MapFS{"rules": {Data: []byte(rules)}}})
	require.NoError(t, err)
	document, _ := batch.Run(t.Context(), file, run.Options{})
	require.Len(t, document.Runs, len(versions))
	return document.Runs
}

// patches lists the last digit of each version whose run has a property.
func patches(runs []results.Run, has func(results.Run) bool) (digits string) {
	for _, r := range runs {
		if has(r) {
			digits += strings.TrimPrefix(r.Point.Get("library").(string), "openmpi-4.1.")
		}
	}
	return digits
}

func warns(text string) func(results.Run) bool {
	return func(r results.Run) bool { return strings.Contains(strings.Join(r.Warnings, "\n"), text) }
}

const (
	// A message of n bytes takes 1 µs + n ns.
	onTextbook = "machine: {model: hockney, latency: 1us, bandwidth: 1GB/s}, "
	withRules  = "coll_tuned_use_dynamic_rules: 1, coll_tuned_dynamic_rules_filename: rules"
)

func TestEmptyBlocksAreNotSentFrom416(t *testing.T) {
	for _, way := range []string{"algorithm: basic_linear", "component: basic", "component: demo"} {
		runs := everyVersion(t, `ranks: 3, mca: {coll_tuned_use_dynamic_rules: 1, coll_tuned_alltoallv_algorithm: 1},
			steps: [{collective: alltoallv, counts: [[1, 0, 2], [0, 0, 0], [0, 3, 0]], `+way+"}]", "")
		for i, messages := range []int64{6, 6, 6, 6, 6, 6, 2, 2, 2} {
			require.Empty(t, runs[i].Error)
			assert.Equal(t, runs[i].Point.Get("library"), runs[i].Library)
			assert.Equal(t, messages, runs[i].Steps[0].Messages, "%s, %s", runs[i].Library, way)
			assert.Equal(t, results.OK, runs[i].Steps[0].Check)
		}
	}
}

func TestInPlaceAlltoallGoesByRankBefore412(t *testing.T) {
	for _, k := range []string{"alltoall", "alltoallv", "alltoallw"} {
		runs := everyVersion(t, onTextbook+"ranks: 4, steps: [{in_place: true, size: 1000, collective: "+k+"}]", "")
		const round = results.Time(2 * sim.Microsecond)
		assert.Equal(t, "01", patches(runs, func(r results.Run) bool { return r.Steps[0].Latency.Max >= 5*round }), k)
		assert.Equal(t, "2345678", patches(runs, func(r results.Run) bool { return r.Steps[0].Latency.Max == 3*round }), k)
	}
}

func TestTheOldDoubleRingLeavesTheNextBarrierAlone(t *testing.T) {
	runs := everyVersion(t, "ranks: 8, iterations: 2, steps: [{collective: barrier, algorithm: double_ring}, {collective: barrier, algorithm: bruck}]", "")
	assert.Equal(t, "012345678", patches(runs, func(r results.Run) bool { return r.Error == "" }))
}

func TestBugsAreWarnedOfInTheirVersions(t *testing.T) {
	for step, want := range map[string]string{
		"collective: alltoallv, in_place: true":                                "2",
		"collective: alltoallv":                                                "",
		"collective: reduce_scatter_block, datatype: uint8, count: 1073741824": "012",
		"collective: reduce_scatter_block, datatype: uint8, count: 1073741823": "",
	} {
		runs := everyVersion(t, "ranks: 2, data: none, steps: [{"+step+"}]", "")
		assert.Equal(t, want, patches(runs, warns("as was intended")), step)
	}
	for step, want := range map[string]bool{"algorithm: sparbit, in_place: true": true, "algorithm: sparbit": false, "in_place: true": false} {
		assert.Equal(t, want, warns("the send count")(underEach(t, "ranks: 3, steps: [{collective: allgather, "+step+"}]", "", "5.0")[0]), step)
	}
	runs := everyVersion(t, "ranks: 1, steps: [{collective: exscan, component: basic}]", "")
	assert.Equal(t, "7", patches(runs, warns("crashes Open MPI 4.1.7")))
}

func TestComponentsThatCollsimLacksBidOnlyInTheirVersions(t *testing.T) {
	isRefused := func(r results.Run) bool { return strings.Contains(r.Error, "does not model") }
	const barrier = "ranks: 4, nodes: 2, steps: [{collective: barrier}], "
	runs := everyVersion(t, barrier+"mca: {coll_ucc_enable: 1, coll_ucc_priority: 100}", "")
	assert.Equal(t, "45678", patches(runs, isRefused))
	assert.Equal(t, "0123", patches(runs, func(r results.Run) bool { return r.Error == "" }))
}

func TestRulesLimitRequestsIn418(t *testing.T) {
	const version2 = "rule-file-version-2\n"
	for _, c := range []struct {
		collective, rules string
		want              int32
	}{
		{"alltoall", "1 3 1 2 1\n0 4 0 0", 3},
		{"reduce", "1 11 1 2 1\n0 3 0 0", 3},
		{"alltoall", version2 + "1 3 1 2 1\n0 4 0 0 2", 2},
		{"alltoall", version2 + "1 3 1 2 1\n0 4 0 0 0", 0},
		{"scatter", version2 + "1 15 1 2 1\n0 3 0 0 2", 0},
	} {
		limit := func(library string) int32 {
			text := "{ranks: 8, library: " + library + ", mca: {coll_tuned_alltoall_algorithm_max_requests: 3, " + withRules + "}, steps: [{collective: " + c.collective + "}]}"
			file, err := scenarios.Parse("s.yaml", text, scenarios.Options{FS: fstest.MapFS{"rules": {Data: []byte(c.rules)}}})
			require.NoError(t, err)
			scenario, err := file.Scenario(0)
			require.NoError(t, err)
			plan, err := run.Prepare(scenario, run.Options{})
			require.NoError(t, err)
			return plan.Steps[0].Choice.Tuning.MaxRequests
		}
		assert.Equal(t, c.want, limit("openmpi-4.1.8"), c)
		if !strings.HasPrefix(c.rules, version2) {
			assert.Zero(t, limit("openmpi-4.1.7"), c)
		}
	}
}

func TestVersion2RulesApplyOnlyIn418(t *testing.T) {
	const keys, rules = "ranks: 4, mca: {" + withRules + "}, steps: [{collective: bcast}]", "rule-file-version-2\r\n1 7 1 2 1\r\n0 9 0 0 4\r\n"
	runs := everyVersion(t, keys, rules)
	assert.Equal(t, "8", patches(runs, func(r results.Run) bool { return r.Steps[0].Selected == "scatter_allgather_ring" }))
	assert.Equal(t, "01234567", patches(runs, warns("rules")))
	assert.Equal(t, "8", patches(everyVersion(t, keys, "\ufeff"+rules), warns("without a byte order mark")))
}

func TestWhatChangesIn50(t *testing.T) {
	const rule = "1 7 1 2 1 0 1 0 0" // bcast by basic_linear
	for keys, want := range map[string][2]string{
		"mca: {coll_tuned_bcast_algorithm: pipeline, " + withRules + "}, steps: [{collective: bcast}]": {"tuned basic_linear 2", "tuned pipeline 2"},
		"mca: {" + withRules + "}, steps: [{collective: bcast}]":                                       {"tuned basic_linear 2", "tuned basic_linear 2"},
		"mca: {coll_basic_priority: 30}, steps: [{collective: barrier}]":                               {"basic linear 4", "tuned recursive_doubling 4"},
		"mca: {coll_sm_priority: 30}, steps: [{collective: barrier}]":                                  {"tuned recursive_doubling 4", "sm tree 0"},
		"steps: [{collective: allgather, algorithm: sparbit}]":                                         {`unknown allgather algorithm "sparbit"`, "tuned sparbit 6"},
		"steps: [{collective: allgatherv, counts: [1, 0, 2], algorithm: 6}]":                           {"has no algorithm 6", "tuned sparbit 4"},
		"steps: [{collective: alltoallv, counts: [[1, 0, 2], [0, 0, 0], [0, 3, 0]], algorithm: 2}]":    {"tuned pairwise 6", "tuned pairwise 3"},
		"mca: {coll_ucc_enable: 1, coll_ucc_priority: 99}, steps: [{collective: scatterv}]":            {"basic linear 2", "hand scatterv to ucc"},
		"mca: {coll_hcoll_enable: 1}, steps: [{collective: gather}]":                                   {"tuned linear_sync", "tuned linear_sync"},
		"mca: {coll: 'ftagree,basic,libnbc,self'}, steps: [{collective: barrier}]":                     {`unknown component "ftagree"`, "basic linear 4"},
	} {
		for i, r := range underEach(t, "ranks: 3, "+keys, rule, "4.1.8", "5.0") {
			got := r.Error
			if got == "" {
				got = fmt.Sprint(r.Steps[0].Component, " ", r.Steps[0].Algorithm, " ", r.Steps[0].Messages)
			}
			assert.Contains(t, got, want[i], "%s in %s", keys, r.Point)
		}
	}
}

func TestRecognize(t *testing.T) {
	for text, want := range map[string]string{
		"openmpi-4.1.8": "openmpi-4.1.8", "Open MPI v4.1.6, package: Open MPI": "openmpi-4.1.6", "OpenMPI/4.1.5-GCC-12": "openmpi-4.1.5",
		"4.1.7rc1": "openmpi-4.1.7", "Open MPI v4.1.10": "", "Open MPI v5.0.3": "openmpi-5.0", "OpenMPI/5.0": "openmpi-5.0", "5.0.x": "openmpi-5.0",
		"Open MPI v5.1.0": "", "openmpi-5.01": "", "MPICH Version: 4.1.2": "", "openmpi-4.1": "",
	} {
		if library, err := algorithms.Recognize(text); want == "" {
			assert.ErrorContains(t, err, "openmpi-4.1.7, openmpi-4.1.8", text)
		} else if assert.NoError(t, err) {
			assert.Equal(t, want, library.Name)
		}
	}
}
