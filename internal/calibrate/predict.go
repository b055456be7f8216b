// Package calibrate predicts measurements, scores the predictions, and fits a
// machine to make them better.
package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/measured"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Options are what predictions need beside a machine. The zero value will do.
type Options struct {
	// MCA is what was set when the benchmarks ran.
	MCA []mca.Setting
	// Keep lists parameters, or whole sections, that fitting leaves alone.
	Keep []string
	// Progress is called, from any goroutine, with the share of the work that is done.
	Progress func(stage string, done float64)
}

// Prediction is what the simulator expects for a row.
type Prediction struct {
	*measured.Row
	Predicted sim.Duration
	// Ran is the algorithm that served a collective.
	Ran string
	// Err is why the call has no time, if it fails in Open MPI too.
	Err error
}

// Predict simulates each row inside its benchmark's loop.
func Predict(ctx context.Context, m *machine.Machine, rows []measured.Row, options Options) ([]Prediction, error) {
	var jobs []job
	jobOf := map[measured.Setup]int{}
	for i := range rows {
		if _, ok := jobOf[rows[i].Setup]; !ok {
			jobOf[rows[i].Setup] = len(jobs)
			jobs = append(jobs, job{machine: m, row: &rows[i]})
		}
	}
	p := newPool(options)
	defer p.close()
	p.stage = stage{"predicting", 0, 1}
	if err := p.run(ctx, jobs); err != nil {
		return nil, err
	}
	predictions := make([]Prediction, len(rows))
	for i := range rows {
		j := &jobs[jobOf[rows[i].Setup]]
		predictions[i] = Prediction{&rows[i], j.timeOf(&rows[i]), j.ran, j.failure}
	}
	return predictions, nil
}

// job is one simulation, and then its outcome.
type job struct {
	machine *machine.Machine
	row     *measured.Row

	mean, slowest sim.Duration
	ran           string
	failure       error
}

func (j *job) timeOf(row *measured.Row) sim.Duration {
	if row.Slowest {
		return j.slowest
	}
	return j.mean
}

// pool runs simulations side by side.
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
	p := &pool{options: options, workers: make([]worker, runtime.GOMAXPROCS(0))}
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
	var group sync.WaitGroup
	var next, done atomic.Int64
	errs := make([]error, len(jobs))
	for _, w := range p.workers {
		group.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(jobs)); i = next.Add(1) - 1 {
				if errs[i] = p.do(ctx, w, &jobs[i]); errs[i] != nil {
					next.Store(int64(len(jobs)))
				}
				if p.options.Progress != nil {
					p.options.Progress(p.stage.name, p.stage.from+(p.stage.to-p.stage.from)*float64(done.Add(1))/float64(len(jobs)))
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}

func (p *pool) do(ctx context.Context, w worker, j *job) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if j.row.Kind != measured.Collective {
		j.mean, err = timePairs(ctx, w.world, j.machine, &j.row.Setup)
		if err != nil {
			return fmt.Errorf("%s: %w", j.row.Where, err)
		}
		return nil
	}
	s, err := scenarioOf(j.machine, j.row, p.options.MCA)
	if err != nil {
		return err
	}
	result, err := w.runner.Run(ctx, s)
	if _, failed := errors.AsType[*run.Failure](err); failed {
		j.failure = err
		return nil
	} else if err != nil {
		return err
	}
	step := result.Steps[0]
	j.mean, j.slowest, j.ran = sim.Duration(step.Latency.Avg), sim.Duration(step.Latency.Max), step.Algorithm
	return nil
}
