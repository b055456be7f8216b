package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
)

// ID names a job. Each cluster counts its own jobs, so a number alone may be another job's.
type ID struct {
	Number  string
	Cluster string // "" is the usual one
}

func (id ID) String() string {
	if id.Cluster == "" {
		return id.Number
	}
	return id.Number + " on cluster " + id.Cluster
}

func onCluster(name string, words ...string) []string {
	if name == "" {
		return words
	}
	return append([]string{"--clusters=" + name}, words...)
}

// errRefused is the one failure after which it is sure that no job is queued.
var errRefused = errors.New("sbatch failed")

// A site's plugins may print lines of their own beside the answer.
var parsableID = input.Pattern(`(?m)^(\d+)(?:;(\S+))?$`)

func sbatch(ctx context.Context, stderr io.Writer, words ...string) (ID, error) {
	command := exec.CommandContext(ctx, "sbatch", append([]string{"--parsable"}, words...)...)
	command.Stderr = stderr
	// This variable would win over a script's --array, and make an array of the merge.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SBATCH_ARRAY_INX=") })
	answer, err := command.Output()
	// A number counts even with an error: under --wait, the status is that of the job.
	if found := parsableID().FindAllStringSubmatch(string(answer), -1); found != nil {
		last := found[len(found)-1]
		return ID{Number: last[1], Cluster: last[2]}, nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return ID{}, fmt.Errorf("%w: %w", errRefused, err)
	}
	_, _ = stderr.Write(answer)
	return ID{}, cmp.Or(ctx.Err(), err, errors.New("sbatch gave no job number"))
}

func scancel(id ID) error { return exec.Command("scancel", onCluster(id.Cluster, id.Number)...).Run() }

var arrayLimit = input.Pattern(`(?i)\b(?:MaxArraySize|max_array_tasks) *= *(\d+)`)

// mostTasks is the longest array, up to wanted, that every cluster of the job
// allows. A cluster that does not say is left to refuse the job itself.
func mostTasks(ctx context.Context, words options, wanted int) int {
	names, _ := words.value(clusters)
	for name := range strings.SplitSeq(cmp.Or(names, os.Getenv("SBATCH_CLUSTERS")), ",") {
		config, _ := exec.CommandContext(ctx, "scontrol", onCluster(name, "show", "config")...).Output()
		for _, found := range arrayLimit().FindAllStringSubmatch(string(config), -1) {
			if limit, err := strconv.Atoi(found[1]); err == nil {
				wanted = min(wanted, limit)
			}
		}
	}
	return wanted
}
