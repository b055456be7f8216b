//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func needSlurm(t *testing.T) {
	if os.Getenv("COLLSIM_TEST_SLURM") == "" {
		t.Skip("no Slurm for tests is running: use .ci/slurm go test ./cmd/collsim")
	}
}

func awaitEmptyQueue(t *testing.T) {
	require.Eventually(t, func() bool {
		queue, err := exec.CommandContext(t.Context(), "squeue", "--noheader", "--name=collsim,collsim-merge").Output()
		return err == nil && len(queue) == 0
	}, 3*time.Minute, 200*time.Millisecond)
}

// inSlurmFolder runs a line of the shell beside a small sweep, and returns all that it prints.
func inSlurmFolder(t *testing.T, line string) (dir, said string) {
	needSlurm(t)
	dir = folderWith(t, "work", "data: none\nsteps: [{collective: bcast}]\nsweep: {ranks: [4, 8]}")
	output, err := commandIn(t, dir, "sh", "-ec", line).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return dir, string(output)
}

func TestSubmitToSlurm(t *testing.T) {
	needSlurm(t)
	const awkward = "it's $(touch hit) `touch hit` 100%j\n#SBATCH --hold"
	dir := folderWith(t, "a $HOME's work", "steps: [{collective: bcast}]\nsweep: {ranks: [4, 40], size: 8..64, algorithm: all}")
	flags := []string{"run", "s.yaml", "--set", "name=" + awkward, "--mca", "coll", "^sm", "--detail", "--format", "json"}
	want, err := commandIn(t, dir, "collsim", flags...).Output()
	require.NoError(t, err)

	submit := func(options ...string) ([]byte, error) {
		words := append(append([]string{"submit"}, flags...), "--shards", "3", "-o", "all results", "--")
		return commandIn(t, dir, "collsim", append(words, options...)...).CombinedOutput()
	}
	said, err := submit("--partition=nowhere")
	assert.Equal(t, 2, statusOf(err))
	assert.Contains(t, string(said), "nowhere")

	said, err = submit("--partition=test", "--time", "5")
	require.NoError(t, err, "%s", said)
	awaitEmptyQueue(t)
	got, err := os.ReadFile(filepath.Join(dir, "all results"))
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got))
	assert.NoFileExists(t, filepath.Join(dir, "hit"))
	logs, _ := filepath.Glob(filepath.Join(dir, "collsim-*", "*.log"))
	assert.Len(t, logs, 4)

	tune := []string{"tune", "s.yaml", "--set", "size=8..64KiB", "--min-gain", "1", "-o"}
	require.NoError(t, commandIn(t, dir, "collsim", append(tune, "here.rules")...).Run())
	said, err = commandIn(t, dir, "collsim", append(append([]string{"submit"}, tune...), "there.rules", "--shards", "3")...).CombinedOutput()
	require.NoError(t, err, "%s", said)
	awaitEmptyQueue(t)
	want, _ = os.ReadFile(filepath.Join(dir, "here.rules"))
	got, err = os.ReadFile(filepath.Join(dir, "there.rules"))
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got))
}

func TestSlurmSettingsThatWouldHideOrChangeTheArray(t *testing.T) {
	dir, said := inSlurmFolder(t, "SBATCH_ARRAY_INX=5-7 collsim submit run s.yaml --shards 2 -o out.csv -- --quiet --chdir=/")
	assert.Regexp(t, `Job \d+ runs 2 shards, and job \d+ merges`, said)
	awaitEmptyQueue(t)
	got, err := os.ReadFile(filepath.Join(dir, "out.csv"))
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(got), "bcast"))
}

func TestSlurmsLongestArray(t *testing.T) {
	_, said := inSlurmFolder(t, `collsim submit run s.yaml --shards 5000 -o out.csv -- --hold
		squeue --noheader --format=%K --name=collsim; grep -o /1001 collsim-*/shards.sh; scancel --name=collsim-merge; scancel --name=collsim`)
	assert.Regexp(t, `(?s)MaxArraySize allows only 1001 tasks.*runs 1001 shards.*\n0-1000\n/1001\n`, said)
}

func TestALoneSlurmTaskDoesNotRunTheWholeSweep(t *testing.T) {
	dir, said := inSlurmFolder(t, "! sbatch --wait --array=3 --output=log --wrap='collsim run s.yaml --shard slurm -o 3.json'; cat log")
	assert.Contains(t, said, "this job array has one task")
	assert.NoFileExists(t, filepath.Join(dir, "3.json"))
}

func TestSlurmsMemoryPerCPU(t *testing.T) {
	_, said := inSlurmFolder(t, "! sbatch --wait --mem-per-cpu=1 --output=log --wrap='collsim run s.yaml --set ranks=1000000'; cat log")
	assert.Contains(t, said, "would need about")
}
