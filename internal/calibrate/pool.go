package calibrate

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/host"
	"github.com/collsim/collsim/internal/host/parallel"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// job is one simulation, and then its outcome.
type job struct {
	machine *machine.Machine
	row     *measured.Row

	mean, slowest sim.Duration
	least         sim.Duration // that the slowest rank can take
	ran           string
	failure       error
}

func (j *job) record(step *results.Step) {
	j.mean, j.slowest, j.ran = sim.Duration(step.Latency.Avg), sim.Duration(step.Latency.Max), step.Algorithm
	j.least = sim.Duration(step.LinkBound())
}

func (j *job) timeOf(row *measured.Row) sim.Duration {
	if row.Slowest {
		return j.slowest
	}
	return j.mean
}

// pool runs the many small simulations of a fit side by side, on actors that it keeps.
type pool struct {
	options Options
	workers []worker
	stage   stage
}

// stage is a stretch of the work, for showing progress.
type stage struct {
	name     string
	from, to float64
}

type worker struct {
	runner *run.Runner
	world  *ranks.World // for point-to-point benchmarks, which are no scenario
}

func newPool(options Options) *pool {
	p := &pool{options: options, workers: make([]worker, host.Cores())}
	for i := range p.workers {
		p.workers[i] = worker{run.NewRunner(run.Options{}), ranks.NewWorld()}
	}
	return p
}

func (p *pool) close() {
	for _, w := range p.workers {
		w.runner.Close()
		w.world.Close()
	}
}

// run does the jobs. Its error is that of the first job that has one.
func (p *pool) run(ctx context.Context, jobs []job) error {
	var done atomic.Int64
	return parallel.Each(ctx, len(p.workers), len(jobs), func(w, i int) error {
		err := p.do(ctx, p.workers[w], &jobs[i])
		if p.options.Progress != nil {
			p.options.Progress(p.stage.name, p.stage.from+(p.stage.to-p.stage.from)*float64(done.Add(1))/float64(len(jobs)))
		}
		return err
	})
}

func (p *pool) do(ctx context.Context, w worker, j *job) (err error) {
	if j.row.Kind != measured.Collective {
		j.mean, err = timePairs(ctx, w.world, j.machine, &j.row.Setup)
		if err != nil {
			return fmt.Errorf("%s: %w", j.row.Where, err)
		}
		return nil
	}
	result, err := w.runner.Run(ctx, scenarioOf(j.machine, j.row, &p.options))
	if _, failed := errors.AsType[*run.Failure](err); failed {
		j.failure = err
		return nil
	} else if err != nil {
		return err
	}
	j.record(&result.Steps[0])
	return nil
}
