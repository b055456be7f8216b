// Package calibrate predicts measurements, scores the predictions, and fits a
// machine to make them better.
package calibrate

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Options are what predictions need beside a machine. The zero value will do.
type Options struct {
	// MCA is what was set when the benchmarks ran.
	MCA []mca.Setting
	// FS has the files that those settings name.
	FS fs.FS
	// Keep lists parameters, or whole sections, that Fit leaves alone.
	Keep []string
	// Progress is called by Fit, from any goroutine, with the share of its work that is done.
	Progress func(stage string, done float64)
	// Sweep is how Predict runs the collectives.
	Sweep sweep.Options
}

// Prediction is what the simulator expects for a row.
type Prediction struct {
	*measured.Row
	Predicted sim.Duration
	// Low and High are its range, if the model gives one.
	Low, High sim.Duration
	// Ran is the algorithm that served a collective.
	Ran string
	// Err is why the call has no time, if it fails in Open MPI too.
	Err error

	evidence *machine.Evidence // nil if it has no range
	least    sim.Duration
}

// Predict simulates each row inside its benchmark's loop.
func Predict(ctx context.Context, m *machine.Machine, rows []measured.Row, options Options) ([]Prediction, error) {
	rows, err := launched(m, rows)
	if err != nil {
		return nil, err
	}
	var pairs []job
	calls := calls{options: &options}
	for _, repeats := range lists.GroupBy(rows, func(row measured.Row) measured.Setup { return row.Setup }) {
		if j := (job{machine: m, row: &repeats[0]}); j.row.Kind == measured.Collective {
			calls.jobs = append(calls.jobs, j)
		} else {
			pairs = append(pairs, j)
		}
	}
	p := newPool(Options{})
	defer p.close()
	if err := p.run(ctx, pairs); err != nil {
		return nil, err
	}
	if err := calls.run(ctx, options.Sweep); err != nil {
		return nil, err
	}

	done := map[measured.Setup]job{}
	for _, j := range slices.Concat(pairs, calls.jobs) {
		done[j.row.Setup] = j
	}
	predictions := make([]Prediction, len(rows))
	for i := range rows {
		j := done[rows[i].Setup]
		predictions[i] = Prediction{Row: &rows[i], Predicted: j.timeOf(&rows[i]), Ran: j.ran, Err: j.failure}
		if rows[i].Slowest {
			predictions[i].least = j.least
		}
		if m.Model == machine.Hierarchical && j.failure == nil {
			predictions[i].evidence = &m.Evidence
		}
		predictions[i].SetRange(machine.UsualWidths())
	}
	return predictions, nil
}

// SetRange works out Low and High with these widths.
func (p *Prediction) SetRange(widths machine.Widths) {
	if p.evidence == nil {
		return
	}
	call := machine.Call{Collective: p.Benchmark(), Algorithm: p.Ran, Ranks: p.Ranks, Nodes: p.Nodes, Size: p.Bytes}
	p.Low, p.High = p.evidence.Doubt(call, widths).Range(p.Predicted)
	p.Low = max(p.Low, p.least)
}

// calls are collectives as the points of a sweep, which minds memory and warns of long runs.
type calls struct {
	jobs    []job
	options *Options
}

func (c calls) Len() int { return len(c.jobs) }

func (calls) Label(int) (string, results.Point) { return "", nil }

func (calls) Fingerprint() string { return "" }

func (c calls) Scenario(i int) (*scenarios.Scenario, error) {
	return scenarioOf(c.jobs[i].machine, c.jobs[i].row, c.options), nil
}

func (c calls) run(ctx context.Context, options sweep.Options) error {
	if err := c.check(); err != nil {
		return err
	}
	document, err := sweep.Run(ctx, c, options)
	if err != nil {
		return err
	}
	for i, result := range document.Runs {
		switch j := &c.jobs[i]; result.ErrorKind {
		case results.BadInput:
			return errors.New(j.row.Where + ": " + strings.TrimPrefix(result.Error, j.row.Where+": "))
		case results.ProgramFailed:
			j.failure = errors.New(result.Error)
		default:
			j.record(&result.Steps[0])
		}
	}
	return nil
}

// check finds misspelt names before any long run.
func (c calls) check() error {
	prepared := map[stratum]bool{}
	for _, j := range c.jobs {
		if kind := stratumOf(j.row); !prepared[kind] {
			prepared[kind] = true
			if _, err := run.Prepare(scenarioOf(j.machine, j.row, c.options), run.Options{}); err != nil {
				return err
			}
		}
	}
	return nil
}
