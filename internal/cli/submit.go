package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/collsim/collsim/internal/host/slurm"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/scenarios/run"
)

func submitCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "submit",
		Short: "Spread a command over a Slurm job array, and merge its shards",
		Long: `Submit sends Slurm a job array that runs a command in shards, and a job that
merges them into the file after -o. What follows -- goes to sbatch.`,
		Example: "  collsim submit run sweep.yaml --shards 16 -o results.csv -- --partition=short --time=30",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	// Each of these has sweepFlags, and refuses bad input in its PreRunE.
	for _, command := range []*cobra.Command{runCommand(a), tuneCommand(a)} {
		c.AddCommand(submitted(a, command, c.Long))
	}
	return c
}

// submitted turns a command into the one that submits it.
func submitted(a *app, c *cobra.Command, help string) *cobra.Command {
	job, check, needsFiles := slurm.Job{}, c.PreRunE, c.Args
	c.Use += " --shards N -o FILE [-- SBATCH_OPTION...]"
	c.Short, c.Long = "Submit collsim "+c.Name(), help
	c.Example = fmt.Sprintf("  collsim submit %s sweep.yaml --shards 16 -o results.txt -- --partition=short --time=30", c.Name())
	c.Flags().IntVar(&job.Shards, "shards", 0, "the number `N` of tasks in the array")
	_ = c.Flags().MarkHidden("shard")
	c.Args, c.PreRunE = cobra.ArbitraryArgs, nil
	c.RunE = func(c *cobra.Command, files []string) error {
		if dash := c.ArgsLenAtDash(); dash >= 0 {
			files, job.Options = files[:dash], files[dash:]
		}
		if err := needsFiles(c, files); err != nil {
			return err
		}
		switch {
		case job.Shards < 1 || job.Shards > sweep.MaxShards:
			return fmt.Errorf("--shards takes the number of tasks, from 1 to %d", sweep.MaxShards)
		case !c.Flags().Changed("output"):
			return errors.New("name the file for the merged results with -o")
		case c.Flags().Changed("shard"):
			return errors.New("submit gives each task its own --shard")
		case c.Flags().Changed("timeline") || slices.ContainsFunc(pictures(), func(p picture) bool { return p.needsTrace && c.Flags().Changed(p.flag) }):
			return errors.New("shards keep no traces to draw from: run one point here for that picture")
		}
		if err := check(c, files); err != nil {
			return err
		}
		job.Task, job.Merge = splitFlags(c, mergeCommand(a))
		job.Task = slices.Concat([]string{c.Name()}, job.Task, files)
		queued, err := slurm.Submit(c.Context(), job, a.stderr)
		if err != nil {
			return err
		}
		if queued.Shards < job.Shards {
			a.warn(fmt.Sprintf("Slurm's MaxArraySize allows only %d tasks, so there are fewer shards than %d, and each takes longer", queued.Shards, job.Shards))
		}
		return a.print(func(w io.Writer) error {
			_, err := fmt.Fprintf(w, "Job %s runs %d shards, and job %s merges them into %s.\nThe scripts, logs and shards are in %s.\n",
				queued.Array, queued.Shards, queued.Merge, c.Flag("output").Value, queued.Dir)
			return err
		})
	}
	return c
}

// checkSomeCanStart keeps a sweep out of the queue if all its points are bad input, as with a missing rules file.
func checkSomeCanStart(points sweep.Points) (first error) {
	for i := range points.Len() {
		scenario, err := points.Scenario(i)
		if err == nil {
			_, err = run.Prepare(scenario, run.Options{})
		}
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

// splitFlags gives merge the flags that it has, and the tasks the rest.
func splitFlags(c, merge *cobra.Command) (forTasks, forMerge []string) {
	c.Flags().Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if word := "--" + f.Name + "=" + value; merge.Flags().Lookup(f.Name) != nil {
				forMerge = append(forMerge, word)
			} else if f.Name != "shards" {
				forTasks = append(forTasks, word)
			}
		}
	})
	return forTasks, forMerge
}
