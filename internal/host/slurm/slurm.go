// Package slurm submits the shards of a command as a job array, and their merge.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/collsim/collsim/internal/files/output"
)

// Job is a collsim command to run in shards, in the working folder.
type Job struct {
	Shards int
	// Task is the command's arguments, and Merge is the flags of collsim merge.
	Task, Merge []string
	// Options are the user's own, for sbatch. They go to both jobs.
	Options []string
}

// Queued is a submitted job.
type Queued struct {
	Array, Merge ID
	// Shards are fewer than the job's if Slurm allows no array so long.
	Shards int
	Dir    string
}

// Submit queues both jobs or neither. What sbatch has to say goes to stderr.
func Submit(ctx context.Context, job Job, stderr io.Writer) (q Queued, err error) {
	words, err := options(job.Options).forSbatch()
	if err != nil {
		return q, err
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return q, errors.New("sbatch is not on the PATH: submit from a machine that has Slurm")
	}
	if job.Shards = mostTasks(ctx, words, job.Shards); job.Shards == 0 {
		return q, errors.New("this Slurm allows no job arrays, as its MaxArraySize is 0; run each --shard K/N as a job of its own")
	}
	q.Shards = job.Shards
	// A new folder each time, so that no merge takes an old shard for a new one.
	if q.Dir, err = os.MkdirTemp(".", "collsim-"); err != nil {
		return q, err
	}
	arrayScript, mergeScript, err := job.writeScripts(q.Dir)
	if err != nil {
		return q, errors.Join(err, os.RemoveAll(q.Dir))
	}

	words = append(words, "--chdir=.") // the paths of the logs start there
	switch q.Array, err = sbatch(ctx, stderr, append(words, arrayScript)...); {
	case errors.Is(err, errRefused):
		return q, errors.Join(err, os.RemoveAll(q.Dir))
	case err != nil:
		return q, fmt.Errorf("%w, so no merge is queued; if squeue shows the array, wait for it, and then run: sh %s", err, mergeScript)
	}
	// Whatever became of the tasks, the merge runs, and says which shards are missing.
	afterArray := onCluster(q.Array.Cluster, "--dependency=afterany:"+q.Array.Number, mergeScript)
	if q.Merge, err = sbatch(ctx, stderr, append(words, afterArray...)...); err == nil {
		return q, nil
	}
	if scancel(q.Array) != nil {
		return q, fmt.Errorf("%w; job %s, the array, is still queued: wait for it, and then run: sh %s", err, q.Array, mergeScript)
	}
	return q, fmt.Errorf("%w; job %s, the array, is cancelled", err, q.Array)
}

func (job Job) writeScripts(dir string) (shards, merge string, err error) {
	program, programErr := os.Executable()
	here, hereErr := os.Getwd()
	if err := errors.Join(programErr, hereErr); err != nil {
		return "", "", err
	}
	// Options in a script give way to those on the command line.
	const script = "#!/bin/sh\n#SBATCH --job-name=%s\n#SBATCH --output=%s\n%scd %s || exit 2\nexec %s\n"
	dir = filepath.Base(dir)
	task := fmt.Sprintf(`%s --shard="$SLURM_ARRAY_TASK_ID"/%d --output=%s/"$SLURM_ARRAY_TASK_ID".json %s`,
		Quote(program, job.Task[0]), job.Shards, dir, Quote(job.Task[1:]...))
	join := fmt.Sprintf("%s %s/*.json", Quote(append([]string{program, "merge"}, job.Merge...)...), dir)
	shards, merge = filepath.Join(dir, "shards.sh"), filepath.Join(dir, "merge.sh")
	return shards, merge, errors.Join(
		output.Create(shards, fmt.Appendf(nil, script, "collsim", dir+"/%a.log", fmt.Sprintf("#SBATCH --array=0-%d\n", job.Shards-1), Quote(here), task)),
		output.Create(merge, fmt.Appendf(nil, script, "collsim-merge", dir+"/merge.log", "", Quote(here), join)),
	)
}

// Quote makes words that the shell takes letter for letter.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
