package explain_test

import (
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/command/explain"
	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
)

func explained(t *testing.T, text string) []explain.Run {
	document, err := explain.Explain(t.Context(), sweep.Files(simtest.File(t, text)))
	require.NoError(t, err)
	return document.Runs
}

// The table has the default choices of the real library, for 3 to 16,384 ranks.
func TestDefaultDecisionsAreOpenMPIs(t *testing.T) {
	file, err := os.Open("testdata/decisions.csv.gz")
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	rows, err := csv.NewReader(unzipped).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 17187)

	byRanks := map[string][][]string{}
	for _, row := range rows[1:] {
		byRanks[row[2]] = append(byRanks[row[2]], row)
	}
	for ranks, rows := range byRanks {
		text := "ranks: " + ranks + "\nmca: {coll: ^han}\nsweep: {library: [openmpi-4.1.4, openmpi-5.0]}\nsteps:\n"
		for _, row := range rows {
			text += fmt.Sprintf("- {collective: %s, op: %s, count: %s, datatype: uint64}\n", row[0], cmp.Or(row[1], "sum"), row[3])
		}
		versions := explained(t, text)
		require.Len(t, versions, 2)
		for _, version := range versions {
			require.Len(t, version.Steps, len(rows))
			for i, row := range rows {
				k, _ := scenarios.ParseCollective(row[0])
				number, _ := strconv.Atoi(row[4])
				require.Equal(t, "tuned", version.Steps[i].Component, row)
				require.Equal(t, tuned.OpenMPI41().Menu.Name(k, number), version.Steps[i].Selected, row)
			}
		}
	}
}

func TestReasons(t *testing.T) {
	const dynamic = "mca: {coll_tuned_use_dynamic_rules: 1, "
	for text, want := range map[string]string{
		"ranks: 4194304\nsteps: [{collective: allreduce, size: 16KiB}]":                          "recursive_doubling: the default for 4096 or more ranks and a message from 16 KiB to below 32 KiB",
		"ranks: 8\nsteps: [{collective: allreduce, size: 1MiB, op: affine}]":                     "nonoverlapping: the default for 8 to 15 ranks and a message of 1 MiB or more, with a non-commutative operation",
		"ranks: 2\nsteps: [{collective: allgather}]":                                             "two_proc: the default for 2 ranks",
		"ranks: 8\nsteps: [{collective: bcast}]\n" + dynamic + "coll_tuned_bcast_algorithm: 3}":  "pipeline: coll_tuned_bcast_algorithm=3 (test.yaml:3) forces it",
		"ranks: 8\nsteps: [{collective: bcast}]\n" + dynamic + "coll_tuned_bcast_algorithm: 10}": "knomial: the default for 8 to 15 ranks and a message below 8 B",
		"ranks: 8\nsteps: [{collective: scan, algorithm: 2}]\n" + dynamic + "coll: '^sm,hcoll'}": "recursive_doubling: the step names it",
	} {
		step := explained(t, text)[0].Steps[0]
		assert.Equal(t, want, step.Selected+": "+step.Reason)
	}
}

func TestBids(t *testing.T) {
	step := explained(t, "ranks: 5\ncommunicators: {c: {split: [0, 0, 0, 0, 1]}}\nsteps: [{collective: gatherv, comm: c}]")[0].Steps[0]
	assert.Equal(t, []explain.Bid{
		{Component: "tuned", Priority: new(30), Outcome: explain.Lacks},
		{Component: "basic", Priority: new(10), Outcome: explain.Serves},
	}, step.Bids[:2])
	require.Len(t, step.Others, 1)
	assert.Equal(t, "self", step.Others[0].Component)
}

func TestComponentsThatWeLack(t *testing.T) {
	for _, c := range []struct {
		mca, step string
		ranks     int
		refused   string
	}{
		{"coll: 'hcoll,tuned,basic,self,libnbc'", "bcast", 8, "hcoll"},
		{"coll_hcoll_enable: 1", "barrier", 8, "hcoll"},
		{"coll_hcoll_enable: 1, coll_hcoll_np: 16", "barrier", 8, ""},
		{"coll_hcoll_enable: 0", "barrier", 8, ""},
		{"coll_ucc_enable: 1", "allreduce", 8, ""}, // its priority is 10
		{"coll_ucc_enable: 1, coll_ucc_priority: 100", "allreduce", 8, "ucc"},
		{"coll_adapt_priority: 50", "reduce", 8, "adapt"},
		{"coll_sync_barrier_before: 100", "bcast", 8, "sync"},
	} {
		r := explained(t, fmt.Sprintf("ranks: %d\nsteps: [{collective: %s}]\nmca: {%s}", c.ranks, c.step, c.mca))[0]
		if c.refused == "" {
			assert.Empty(t, r.Error, c)
			assert.Equal(t, "tuned", r.Steps[0].Component, c)
		} else {
			assert.Contains(t, r.Error, fmt.Sprintf("test.yaml:3 Open MPI would hand %s to %s", c.step, c.refused), c)
			assert.Equal(t, results.BadInput, r.ErrorKind, c)
		}
	}
}
