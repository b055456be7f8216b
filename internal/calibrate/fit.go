package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Origin says where a parameter's value came from.
type Origin uint8

// The origins.
const (
	Unchanged Origin = iota // as in the machine that fitting started from
	Estimated               // typical of machines with the measured figures
	Fitted
	Measured // read off a ping-pong curve
)

// Result is a fitted machine.
type Result struct {
	// Given is what the user gave, and Start is that with the Presets under it.
	Given, Start, Machine machine.Machine
	Presets               []string
	Origins               map[string]Origin // by path
	// Before and After are the error on the rows that were fitted.
	Before, After Error
	Warnings      []string

	keep    []string
	curves  map[string]machine.Curve // as they were measured, by path
	unknown []string                 // the essential parameters that are only guessed
	heldOut []float64
	// knowsNIC: the preset is the measured network, and says more of its NIC than the rows can.
	knowsNIC bool
	misfit   float64 // where the last search ended
}

func (r *Result) mark(origin Origin, paths ...string) {
	for _, path := range paths {
		r.Origins[path] = origin
	}
}

func (r *Result) keeps(path string) bool {
	return slices.ContainsFunc(r.keep, func(kept string) bool { return covers(kept, path) })
}

func covers(section, path string) bool { return strings.HasPrefix(path+".", section+".") }

func (o *Options) check() error {
	var paths []string
	for _, p := range machine.Parameters() {
		paths = append(paths, p.Path)
	}
	for _, kept := range o.Keep {
		if !slices.ContainsFunc(paths, func(path string) bool { return covers(kept, path) }) {
			return suggest.Unknown("parameter", kept, paths)
		}
	}
	return nil
}

// poorFit is a median error that points to wrong facts about the data.
const poorFit = 0.3

// Fit adopts the ping-pong curves among the rows, and then moves the other
// parameters to where they best predict the other rows.
func Fit(ctx context.Context, start *machine.Machine, rows []measured.Row, options Options) (*Result, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	r := &Result{Given: *start, Start: *start, Machine: *start, keep: options.Keep, Origins: map[string]Origin{}}
	rows, err := launched(start, rows)
	if err != nil {
		return nil, err
	}
	rows, r.Warnings = withoutOutliers(slices.DeleteFunc(rows, func(row measured.Row) bool { return row.Time == 0 }))
	targets := slices.DeleteFunc(slices.Clone(rows), func(row measured.Row) bool {
		return row.Bytes == 0 && row.Kind == measured.Collective && row.Benchmark() != "barrier" // MPI returns at once
	})
	pool := newPool(options)
	defer pool.close()
	if start.Model == machine.Hierarchical {
		if err := r.chooseStart(ctx, pool, targets); err != nil {
			return nil, err
		}
		loose, err := r.followPingPongs(ctx, pool, rows)
		if err != nil {
			return nil, err
		}
		// The other ping-pongs would dilute the error of the rest, which cannot move them.
		if rest := slices.DeleteFunc(slices.Clone(targets), isPingPong); len(rest) > 0 {
			targets = append(rest, loose...)
		}
	}
	probes, err := sample(&r.Machine, targets, &options)
	if err != nil {
		return nil, err
	}
	pool.stage = stage{"starting", 0, 0}
	before, err := pool.predict(ctx, &r.Start, probes)
	if err != nil {
		return nil, err
	}
	r.Before, r.Warnings = Summarize(before).Error, append(r.Warnings, Warnings(start, before)...)
	if probes = withoutFailures(probes, before); len(probes) == 0 {
		return nil, noUsableRow(before)
	}
	if start.Model != machine.Hierarchical || targets[0].Kind != measured.PingPong {
		if err := r.minimize(ctx, pool, probes, ""); err != nil {
			return nil, err
		}
	}
	if start.Model == machine.LogGOPS {
		if err := r.tryCPUCosts(ctx, pool, probes); err != nil {
			return nil, err
		}
	}
	pool.stage = stage{"checking", 1, 1}
	after, err := pool.predict(ctx, &r.Machine, probes)
	if r.After = Summarize(after).Error; r.After.Median > poorFit {
		r.Warnings = append(r.Warnings, "the fit is poor: check the node's layout, and each file's ranks, nodes, algorithm and units; fit jobs with different placements apart")
	}
	r.noteEvidence(after)
	r.askForUnknowns(rows)
	return r, err
}

func (r *Result) chooseStart(ctx context.Context, pool *pool, rows []measured.Row) error {
	probes, err := sample(&r.Machine, slices.DeleteFunc(slices.Clone(rows), isPingPong), &pool.options)
	if err != nil {
		return err
	}
	pool.stage = stage{"finding the nearest presets", 0, 0}
	err = r.startFromPresets(ctx, pool, rows, probes)
	r.Start = r.Machine
	for _, p := range machine.Parameters() {
		if r.keeps(p.Path) {
			p.Copy(&r.Start, &r.Given)
		}
	}
	r.Machine = r.Start
	return err
}

func isPingPong(row measured.Row) bool { return row.Kind == measured.PingPong }

// closeFit is the error up to which a ping-pong counts as reproduced.
const closeFit = 0.05

// followPingPongs makes the machine reproduce the ping-pongs. It returns those
// that depend on more than their curve, and so must have a say in the fit.
func (r *Result) followPingPongs(ctx context.Context, pool *pool, rows []measured.Row) (loose []measured.Row, err error) {
	pingPongs, err := r.adoptCurves(rows)
	if err != nil {
		return nil, err
	}
	r.restoreKept()
	var probes, held []probe
	for _, row := range pingPongs {
		probes = append(probes, probe{rows: []measured.Row{row}, simulated: row, scale: 1})
	}
	pool.stage = stage{"starting", 0, 0}
	predictions, err := pool.predict(ctx, &r.Machine, probes)
	if err != nil {
		return nil, err
	}
	for i, p := range predictions {
		slow := p.Level != machine.Network && p.Predicted > p.Time.Scale(1+closeFit) && p.Bytes >= sim.KiB
		if slow {
			held = append(held, probes[i])
		}
		if slow || r.Origins[latencyPath(p.Level)] == Estimated {
			loose = append(loose, *p.Row)
		}
	}
	if held == nil {
		return loose, nil
	}
	// Only the memory holds back a message that is alone, so it is faster than was assumed.
	return loose, r.minimize(ctx, pool, held, "memory")
}

func (r *Result) restoreKept() {
	for _, p := range machine.Parameters() {
		if p.Spread > 0 && r.keeps(p.Path) {
			p.SetNumber(&r.Machine, p.Number(&r.Start))
			r.mark(Unchanged, p.Path)
		}
	}
}

func withoutFailures(probes []probe, predictions []Prediction) []probe {
	return slices.DeleteFunc(probes, func(p probe) bool {
		return slices.ContainsFunc(predictions, func(q Prediction) bool { return q.Err != nil && q.Setup == p.rows[0].Setup })
	})
}

func noUsableRow(predictions []Prediction) error {
	if len(predictions) == 0 {
		return errors.New("there is nothing to fit: every row has the value 0, or is of a call that moves no data")
	}
	return fmt.Errorf("no row can be simulated: %v", predictions[0].Err) //nolint:errorlint // bad input, not a failed run
}

// predict runs the probes on a machine.
func (p *pool) predict(ctx context.Context, m *machine.Machine, probes []probe) ([]Prediction, error) {
	jobs := make([]job, len(probes))
	for i := range probes {
		jobs[i] = job{machine: m, row: &probes[i].simulated}
	}
	if err := p.run(ctx, jobs); err != nil {
		return nil, err
	}
	var predictions []Prediction
	for i := range probes {
		for k := range probes[i].rows {
			row := &probes[i].rows[k]
			predictions = append(predictions, Prediction{Row: row, Predicted: probes[i].timeOf(&jobs[i], row), Ran: jobs[i].ran, Err: jobs[i].failure})
		}
	}
	return predictions, nil
}

// misfit is the mean error of a machine on the probes that it can run.
func (p *pool) misfit(ctx context.Context, m *machine.Machine, probes []probe) (float64, error) {
	predictions, err := p.predict(ctx, m, probes)
	return misfit(residualsOf(slices.DeleteFunc(predictions, func(p Prediction) bool { return p.Err != nil }))), err
}

func residualsOf(predictions []Prediction) []float64 {
	residuals := make([]float64, len(predictions))
	for i, p := range predictions {
		residuals[i] = math.Log(float64(p.Predicted) / float64(p.Time))
	}
	return residuals
}

func (p *probe) timeOf(j *job, row *measured.Row) sim.Duration {
	return max(j.timeOf(row).Scale(p.scale), 1)
}
