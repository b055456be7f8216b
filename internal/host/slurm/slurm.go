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
	"slices"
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
	Array, Merge string // Slurm's job numbers
	Dir          string
}

// Submit queues both jobs or neither. What sbatch has to say goes to stderr.
func Submit(ctx context.Context, job Job, stderr io.Writer) (q Queued, err error) {
	if slices.ContainsFunc(job.Options, func(o string) bool { return strings.HasPrefix(o, "--array") || strings.HasPrefix(o, "-a") }) {
		return q, errors.New("leave --array to collsim, which makes it from --shards")
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return q, errors.New("sbatch is not on the PATH: submit from a machine that has Slurm")
	}
	// A new folder each time, so that no merge takes an old shard for a new one.
	if q.Dir, err = os.MkdirTemp(".", "collsim-"); err != nil {
		return q, err
	}
	arrayScript, mergeScript, err := job.writeScripts(q.Dir)
	if err == nil {
		q.Array, err = sbatch(ctx, stderr, job.Options, arrayScript)
	}
	if err == nil {
		// Whatever became of the tasks, the merge runs, and says which shards are missing.
		q.Merge, err = sbatch(ctx, stderr, job.Options, "--dependency=afterany:"+q.Array, mergeScript)
	}
	switch {
	case err != nil && q.Array == "":
		_ = os.RemoveAll(q.Dir)
	case err != nil && exec.Command("scancel", q.Array).Run() == nil:
		err = fmt.Errorf("%w; job %s, the array, is cancelled", err, q.Array)
	}
	return q, err
}

func (job Job) writeScripts(dir string) (array, merge string, err error) {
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
	array, merge = filepath.Join(dir, "shards.sh"), filepath.Join(dir, "merge.sh")
	return array, merge, errors.Join(
		output.Create(array, fmt.Appendf(nil, script, "collsim", dir+"/%a.log", fmt.Sprintf("#SBATCH --array=0-%d\n", job.Shards-1), Quote(here), task)),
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

func sbatch(ctx context.Context, stderr io.Writer, options []string, rest ...string) (id string, err error) {
	command := exec.CommandContext(ctx, "sbatch", slices.Concat([]string{"--parsable"}, options, rest)...)
	command.Stderr = stderr
	answer, err := command.Output()
	// It prints "ID" or "ID;CLUSTER". With --wait, its status is that of the job.
	if id, _, _ = strings.Cut(strings.TrimSpace(string(answer)), ";"); id != "" && strings.Trim(id, "0123456789") == "" {
		return id, nil
	} else if err != nil {
		return "", fmt.Errorf("sbatch failed: %w", err)
	}
	return "", fmt.Errorf("sbatch gave no job number, but %q", answer)
}
