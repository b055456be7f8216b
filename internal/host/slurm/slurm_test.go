//go:build unix

package slurm

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// submitTo submits to stand-ins for Slurm's programs, as several real clusters need a database.
// It returns how they were called. The tests with real Slurm are in cmd/collsim.
func submitTo(t *testing.T, sbatch, words string) (q Queued, calls string, err error) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("PATH", dir)
	for name, body := range map[string]string{
		"sbatch": sbatch, "scancel": "",
		"scontrol": `case $1 in *small) echo 'MaxArraySize  = 4';; *few) echo 'SchedulerParameters = a,max_array_tasks=3';; *none) echo 'MaxArraySize = 0';; esac`,
	} {
		require.NoError(t, os.WriteFile(name, []byte("#!/bin/sh\necho "+name+" \"$@\" >> calls\n"+body), 0o700))
	}
	q, err = Submit(t.Context(), Job{Shards: 8, Task: []string{"run"}, Options: strings.Fields(words)}, io.Discard)
	log, _ := os.ReadFile("calls")
	return q, string(log), err
}

func TestBothJobsAndTheCancellingGoToTheArraysCluster(t *testing.T) {
	q, calls, err := submitTo(t, "echo Welcome; echo '12;b'", "--clusters=a,b")
	require.NoError(t, err)
	assert.Equal(t, "12 on cluster b", q.Array.String())
	assert.Regexp(t, "--clusters=a,b .*--clusters=b --dependency=afterany:12 ", calls)

	_, calls, err = submitTo(t, "case $* in *merge.sh) exit 1;; esac; echo '12;b'", "-M b")
	assert.ErrorContains(t, err, "job 12 on cluster b, the array, is cancelled")
	assert.Contains(t, calls, "scancel --clusters=b 12\n")
}

func TestTheFolderGoesOnlyIfNothingIsQueued(t *testing.T) {
	for sbatch, stays := range map[string]bool{"exit 1": false, "exit 0": true, "echo Queued.": true, "kill -9 $$": true} {
		q, _, err := submitTo(t, sbatch, "")
		require.Error(t, err)
		_, err = os.Stat(filepath.Join(q.Dir, "shards.sh"))
		assert.Equal(t, stays, err == nil, sbatch)
	}
}

func TestTheArrayFitsEveryCluster(t *testing.T) {
	for words, want := range map[string]int{"": 8, "-Msmall": 4, "--cluster small,few": 3, "--cluster-constraint=small": 8, "-HM none": 0} {
		q, _, err := submitTo(t, "echo 12", words)
		assert.Equal(t, want, q.Shards, words)
		assert.Equal(t, want == 0, err != nil, words)
	}
}

func TestOptionsAreKnownInEverySpelling(t *testing.T) {
	words, err := options(strings.Fields("--quiet --qui -Q -HQs -QpQueue -JQ --qos=a --account Q")).forSbatch()
	require.NoError(t, err)
	assert.Equal(t, options(strings.Fields("-Hs -pQueue -JQ --qos=a --account Q")), words)
	for _, spelling := range []string{"--array=3", "--arr 3", "-a3", "-Ha 3"} {
		_, err := options(strings.Fields(spelling)).forSbatch()
		assert.ErrorContains(t, err, "leave --array", spelling)
	}
}
