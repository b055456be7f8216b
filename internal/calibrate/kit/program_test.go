//go:build linux

package kit_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// pretendedCluster is the real program on Open MPI, with made-up nodes. Each has two
// sockets, of two NUMA domains, of two L3 caches, of two cores.
type pretendedCluster struct {
	t   *testing.T
	dir string
}

func newPretendedCluster(t *testing.T) pretendedCluster {
	if _, err := exec.LookPath("mpicc"); err != nil || testing.Short() {
		t.Skip("needs Open MPI's mpicc and mpirun, and no -short")
	}
	c := pretendedCluster{t, t.TempDir()}
	for cpu := range 16 {
		save(t, filepath.Join(c.dir, "sys", fmt.Sprint("cpu", cpu)), map[string]string{
			"topology/physical_package_id":   fmt.Sprintln(cpu / 8),
			fmt.Sprintf("node%d/cpu", cpu/4): "",
			"cache/index3/shared_cpu_list":   fmt.Sprintf("%d-%d\n", cpu&^1, cpu|1),
			"cache/index3/size":              "6144K\n",
		})
	}
	said, err := exec.CommandContext(t.Context(), "mpicc", "-O2", "-std=gnu99", "-Wall", "-Wextra", "-pedantic", "-Werror", `-DCPUS="../../sys"`,
		"-o", filepath.Join(c.dir, "measure"), "files/measure.c", "testdata/pretend.c").CombinedOutput()
	require.NoError(t, err, "%s", said)
	return c
}

// run makes one round in a new folder of results, which it returns with what mpirun said.
func (c pretendedCluster) run(ranks int, plan string, options ...string) (folder, said string, err error) {
	folder, err = os.MkdirTemp(c.dir, "results")
	require.NoError(c.t, err)
	save(c.t, folder, map[string]string{"plan.txt": plan, "round-1/finished.txt": "\n"})
	options = append(options, strings.Fields(`--allow-run-as-root --oversubscribe --bind-to none --timeout 240 --mca mpi_yield_when_idle 1
		--mca btl self,vader --mca oob_tcp_if_include lo --mca coll_tuned_use_dynamic_rules 1 -n`)...)
	job := exec.CommandContext(c.t.Context(), "mpirun", append(options, strconv.Itoa(ranks), "../../measure", "../plan.txt", ".")...)
	job.Dir = filepath.Join(folder, "round-1")
	output, err := job.CombinedOutput()
	return folder, string(output), err
}

func TestTheProgramFindsEachLevelAndPlacement(t *testing.T) {
	folder, said, err := newPretendedCluster(t).run(16+8, `
		p.csv latency - 8 8
		s.csv mbw_mr - 8 8
		c.csv gather binomial 8 8 # a comment`)
	require.NoError(t, err, said)
	results := read(t, folder)
	assert.Empty(t, results.Warnings)

	var seen []string
	for _, row := range results.Fitted {
		assert.Positive(t, row.Time)
		if row.Kind == measured.Collective {
			seen = lists.AppendNew(seen, fmt.Sprintf("%d on %d by %s", row.Ranks, row.Nodes, row.MapBy))
		} else {
			seen = lists.AppendNew(seen, fmt.Sprintf("%d at %v", row.Pairs, row.Level))
		}
	}
	assert.ElementsMatch(t, []string{
		"1 at l3", "1 at numa", "1 at socket", "1 at node", "1 at network",
		"2 at numa", "2 at socket", "2 at node", "8 at network", "2 at network",
		"8 on 1 by ppr:8:node:PE=1", "2 on 1 by ppr:2:node:PE=4", "16 on 2 by ppr:8:node:PE=1", "2 on 2 by ppr:1:node:PE=8",
	}, seen)

	m, err := results.Start("")
	require.NoError(t, err)
	assert.Equal(t, machine.Node{Sockets: 2, NumaPerSocket: 2, L3PerNuma: 2, CoresPerL3: 2}, m.Node)
	assert.Equal(t, 3*sim.MiB, m.Memory.CachePerCore)
	placement, err := os.ReadFile(filepath.Join(folder, "round-1", "placement.csv"))
	require.NoError(t, err)
	assert.Contains(t, string(placement), "\n13,0,host0,13,1,3,12\n")
	assert.Contains(t, string(placement), "\n23,1,host1,7,0,1,6\n")
}

func TestTheProgramRecordsAnUnevenNodeAsItIs(t *testing.T) {
	folder, said, err := newPretendedCluster(t).run(5, "m.csv latency - 8 8")
	require.NoError(t, err, said)
	m, err := read(t, folder).Start("")
	require.NoError(t, err)
	assert.Equal(t, machine.NodeOf([][][]int{{{2, 2}, {1}}}), m.Node)
}

// Open MPI's own count of bytes shows who got the data from the root.
func TestTheProgramRunsTheAlgorithmThatItNames(t *testing.T) {
	cluster := newPretendedCluster(t)
	for algorithm, want := range map[string][]string{"pipeline": {"1"}, "basic_linear": {"1", "2", "3"}} {
		folder, said, err := cluster.run(4, "c.csv bcast "+algorithm+" 1000000 1000000",
			strings.Fields("--mca pml_monitoring_enable 1 --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename sent")...)
		require.NoError(t, err, said)
		sent, err := os.ReadFile(filepath.Join(folder, "round-1", "sent.0.prof"))
		require.NoError(t, err)
		var receivers []string
		for _, match := range regexp.MustCompile(`(?m)^E\t0\t(\d)\t\d{7,} bytes`).FindAllStringSubmatch(string(sent), -1) {
			receivers = append(receivers, match[1])
		}
		assert.Equal(t, want, receivers, algorithm)
	}

	_, said, err := cluster.run(2, "c.csv bcast ring 8 8")
	assert.Error(t, err)
	assert.Contains(t, said, "ring: Open MPI has no such algorithm")
}
