package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/cli/internal/heap"
	"github.com/collsim/collsim/internal/host/progress"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// sweepFlags are those of every command that runs a list of points.
type sweepFlags struct {
	shard, memory, checkpoints string
	jobs                       int
}

func (f *sweepFlags) bind(c *cobra.Command) {
	c.Flags().StringVar(&f.shard, "shard", "", "run only part `K/N` (K from 0) for collsim merge; \"slurm\" takes both from the job array")
	f.bindResources(c)
	c.Flags().StringVar(&f.checkpoints, "checkpoints", "", "keep finished points in `DIR` until the end; by default, in your cache folder")
}

func (f *sweepFlags) bindResources(c *cobra.Command) {
	c.Flags().IntVarP(&f.jobs, "jobs", "j", 0, "run up to `N` points at once; by default, one for each core")
	c.Flags().StringVar(&f.memory, "memory", "", "keep the points that run at once within `SIZE`; by default, half the machine's memory")
}

func (f *sweepFlags) options() (options sweep.Options, err error) {
	options.Heap = heap.Tuner{}
	if options.Workers = f.jobs; f.jobs < 0 {
		return options, fmt.Errorf("--jobs cannot be %d", f.jobs)
	}
	if f.shard != "" {
		if options.Shard, err = sweep.ParseShard(f.shard, os.Getenv); err != nil {
			return options, fmt.Errorf("--shard: %w", err)
		}
	}
	if f.memory != "" {
		if options.Memory, err = sim.ParseBytes(f.memory); err != nil {
			return options, fmt.Errorf("--memory: %w", err)
		}
	}
	return options, nil
}

// run simulates points with their progress shown, and hands the results to
// deliver. Until deliver has succeeded, the same command can resume from the
// points that are finished.
func (f *sweepFlags) run(a *app, c *cobra.Command, points sweep.Points, each run.Options, deliver func(results.Document) error) error {
	options, err := f.options()
	if err != nil {
		return err
	}
	each.Log = a.log
	options.Run, options.Notice, options.Progress = each, a.note, new(sweep.Progress)
	if points.Len() > 1 && !each.Trace { // recordings are not saved
		options.Checkpoint = &sweep.Checkpoint{Dir: cmp.Or(f.checkpoints, cacheDir())}
	}

	stop := a.stderr.Follow(func() progress.State { return stateOf(options.Progress) })
	document, err := sweep.Run(c.Context(), points, options)
	if stop(); err == nil {
		if document.Shard != nil {
			document.Shard.Command, document.Shard.Version = c.Name(), version()
		}
		for _, r := range document.Runs {
			a.warn(r.Warnings...)
		}
		err = deliver(document)
	}
	if err == nil {
		options.Checkpoint.Discard()
	} else if kept, _ := options.Checkpoint.Save(); kept > 0 {
		a.note(fmt.Sprintf("%d of %d points are kept; the same command resumes from them", kept, options.Progress.Points.Load()))
	}
	return err
}

func stateOf(p *sweep.Progress) progress.State {
	state := progress.State{Fraction: float64(p.WorkDone.Load()) / float64(max(p.Work.Load(), 1))}
	if points := p.Points.Load(); points > 1 {
		state.Note = fmt.Sprintf("%d/%d points", p.PointsDone.Load(), points)
	}
	return state
}

func cacheDir() string {
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "collsim")
	}
	return "."
}
