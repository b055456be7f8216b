package kit_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/calibrate/kit"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/sim"
)

func save(t *testing.T, folder string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func read(t *testing.T, folder string) *kit.Results {
	results, err := kit.Read(input.From(nil), folder, "")
	require.NoError(t, err)
	return results
}

func microseconds(rows []measured.Row) (times []float64) {
	for _, row := range rows {
		times = append(times, row.Time.Microseconds())
	}
	return times
}

const (
	library = "# library: Open MPI v4.1.4\n"
	calls   = library + "collective,algorithm,ranks,nodes,map_by,bytes,latency_us,statistic\n"
	plan    = `# file benchmark algorithm
latency.csv latency - 8 16 2
memory.yaml memory -
streams.csv mbw_mr - 8 8
collectives.csv bcast binomial 8 8
validation.csv allreduce ring 8 8
`
)

// roundOf has three ping-pongs, a call to fit and a call to keep.
func roundOf(times ...float64) map[string]string {
	return map[string]string{
		"node.yaml":       library + "node: {sockets: 1, cores_per_l3: 2}\nmemory: {cache_per_core: 3MiB}\n",
		"memory.yaml":     library + fmt.Sprintf("memory: {copy_rate: %gGB/s}\n", 60/times[0]),
		"placement.csv":   library + "rank,node,host,cpu,socket,numa,l3\n0,0,a,0,0,0,0\n",
		"latency.csv":     library + fmt.Sprintf("level,bytes,latency_us\nl3,8,%g\nl3,16,%g\nnetwork,8,%g\n", times[0], times[1], times[2]),
		"collectives.csv": calls + fmt.Sprintf("bcast,binomial,4,2,ppr:2:node:PE=1,8,%g,avg\n", times[3]),
		"validation.csv":  calls + fmt.Sprintf("allreduce,ring,4,2,ppr:2:node:PE=1,8,%g,avg\n", times[4]),
		"finished.txt":    "Round ended.\n",
	}
}

func saveRun(t *testing.T, folder string, rounds ...map[string]string) string {
	save(t, folder, map[string]string{"plan.txt": plan})
	for i, files := range rounds {
		save(t, filepath.Join(folder, fmt.Sprint("round-", i+1)), files)
	}
	return folder
}

func TestWriteReplacesNothing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "kit")
	require.NoError(t, kit.Write(folder))
	require.NoError(t, kit.Write(folder), "the same kit again")

	require.NoError(t, os.Remove(filepath.Join(folder, kit.Program)))
	save(t, folder, map[string]string{kit.Script: "my own"})
	assert.ErrorContains(t, kit.Write(folder), "run.sh already exists")
	assert.NoFileExists(t, filepath.Join(folder, kit.Program))
	assert.ErrorContains(t, kit.Write(filepath.Join(folder, kit.Script)), "cannot make the folder")
	mine, err := os.ReadFile(filepath.Join(folder, kit.Script))
	require.NoError(t, err)
	assert.Equal(t, "my own", string(mine))
}

func TestRowsForValidationAreKeptApart(t *testing.T) {
	results := read(t, saveRun(t, t.TempDir(), roundOf(1, 2, 3, 4, 5)))
	assert.ElementsMatch(t, []float64{1, 2, 3, 4}, microseconds(results.Fitted))
	assert.Equal(t, []float64{5}, microseconds(results.Kept))
	assert.Equal(t, "Open MPI v4.1.4", results.Library)
	assert.Empty(t, results.Warnings)
}

func TestAnInterruptionChangesNoRow(t *testing.T) {
	results := read(t, saveRun(t, t.TempDir(), roundOf(90, 2, 3, 4, 50), roundOf(1, 70, 3, 80, 5), roundOf(1, 2, 60, 4, 55)))
	assert.ElementsMatch(t, []float64{1, 2, 3, 4}, microseconds(results.Fitted))
	assert.Equal(t, []float64{5}, microseconds(results.Kept))
}

// In each of the first rounds, the machine was three times as fast for some of the rows.
func TestAllRowsComeFromOneStateOfTheMachine(t *testing.T) {
	usual := roundOf(3, 6, 9, 12, 15)
	results := read(t, saveRun(t, t.TempDir(), roundOf(1, 2, 3, 12, 15), roundOf(1, 2, 3, 4, 15), roundOf(1, 2, 9, 4, 5), usual, usual, usual, usual))
	assert.ElementsMatch(t, []float64{3, 6, 9, 12}, microseconds(results.Fitted))
	assert.Equal(t, []float64{15}, microseconds(results.Kept))
	assert.Equal(t, 7, results.Rounds)
}

func TestTheStartIsTheKitsNodeUnderTheGivenMachine(t *testing.T) {
	folder := saveRun(t, t.TempDir(), roundOf(6, 2, 3, 4, 5), roundOf(2, 2, 3, 4, 5), roundOf(3, 2, 3, 4, 5), roundOf(4, 2, 3, 4, 5))
	save(t, folder, map[string]string{"mine.yaml": "memory: {cache_per_core: 1MiB}\nnetwork: {nics: 2}"})
	results := read(t, folder)
	m, err := results.Start(filepath.Join(folder, "mine.yaml"))
	require.NoError(t, err)
	assert.Equal(t, 2, m.Node.Cores())
	assert.Equal(t, 20*sim.GBps, m.Memory.CopyRate, "the upper quartile of 10, 30, 20 and 15")
	assert.Equal(t, sim.MiB, m.Memory.CachePerCore)
	assert.Equal(t, 2, m.Network.NICs)
	assert.Subset(t, results.MeasuredIn(&m), []string{"node.sockets", "memory.copy_rate"})
	assert.NotContains(t, results.MeasuredIn(&m), "memory.cache_per_core")
	assert.NotContains(t, results.MeasuredIn(&m), "memory.reduce_rate")
	assert.Empty(t, results.Warnings)

	_, err = results.Start("epyc")
	require.NoError(t, err)
	assert.Contains(t, strings.Join(results.Warnings, "\n"), "the node of epyc is laid out differently")
}

func TestAFileThatIsCutAnywhereGivesNoWrongRow(t *testing.T) {
	whole := roundOf(1.25, 22.5, 333, 44.5, 55.5)
	folder := t.TempDir()
	for _, name := range []string{"latency.csv", "memory.yaml", "validation.csv"} {
		for length := range len(whole[name]) {
			cut := maps.Clone(whole)
			cut[name] = whole[name][:length]
			results := read(t, saveRun(t, folder, cut))
			assert.Subset(t, []float64{1.25, 22.5, 333, 44.5}, microseconds(results.Fitted), cut[name])
			assert.Contains(t, microseconds(results.Fitted), 44.5)
			assert.NotEmpty(t, results.Warnings, cut[name])
		}
	}
}

func TestARunThatWasCutShortSaysWhatIsMissing(t *testing.T) {
	folder := saveRun(t, t.TempDir(), map[string]string{
		"node.yaml":   "# library: Open MPI v4.0.3\nnode: {sockets: 2, cores_per_l3: 2}\n# cores in all: 6\n",
		"latency.csv": library + "level,bytes,latency_us\nl3,8,0.25\nnode,8,0",
	})
	results := read(t, folder)
	assert.Equal(t, []float64{0.25}, microseconds(results.Fitted))
	round := filepath.Join(folder, "round-1")
	assert.Equal(t, []string{
		filepath.Join(round, "latency.csv") + ":4: this line has no end, so it may be cut short, and is left out",
		round + " did not finish: the run was cut short, or is still going",
		"the run used only 4 of a node's 6 cores, and the machine has only those; for all, give the job whole nodes",
		"not measured: the ping-pong at level node, memory, mbw_mr, bcast/binomial, allreduce/ring",
		"there is no ping-pong between two nodes, so the network was not measured",
	}, results.Warnings)
}

func TestTheLatestRunThatMeasuredAnythingIsRead(t *testing.T) {
	folder := t.TempDir()
	_, err := kit.Read(input.From(nil), folder, "")
	assert.ErrorContains(t, err, "holds no results of the kit")

	saveRun(t, filepath.Join(folder, "results-9"), roundOf(1, 2, 3, 4, 9))
	saveRun(t, filepath.Join(folder, "results-10"), roundOf(1, 2, 3, 4, 10))
	failed := saveRun(t, filepath.Join(folder, "results-11"))
	results := read(t, folder)
	assert.Equal(t, []float64{10}, microseconds(results.Kept))
	assert.Equal(t, []string{failed + " holds no measurements, so an earlier run is used"}, results.Warnings)
	assert.Equal(t, []float64{9}, microseconds(read(t, filepath.Join(folder, "results-9")).Kept))
}

func TestAKitMayHaveRunOnALibraryThatCollsimLacks(t *testing.T) {
	round := roundOf(1, 2, 3, 4, 9)
	for name, text := range round {
		round[name] = strings.Replace(text, "v4.1.4", "v4.0.3", 1)
	}
	folder := saveRun(t, t.TempDir(), round, round)
	const warning = `"Open MPI v4.0.3", which collsim does not have`
	assert.Equal(t, 1, strings.Count(fmt.Sprint(read(t, folder).Warnings), warning))

	results, err := kit.Read(input.From(nil), folder, "openmpi-4.1.8")
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprint(results.Warnings), warning)
	assert.Equal(t, "openmpi-4.1.8", results.Kept[0].Library.Name)
}
