package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/sim/machine"
)

// The search. Its variables are the logarithms of the parameters over their starting values.
const (
	mostSteps = 14
	// nudge is the step of finite differences: wide, because simulated times have small jumps.
	nudge       = 0.08
	longestStep = 0.8
	// softness is the error below which the loss is quadratic; above it, outliers count linearly.
	softness = 0.1
	// enough is the gain in loss below which a step was not worth taking.
	enough = 3e-4
	// flat is a slope that is too small to follow.
	flat        = 0.02
	cheapEffort = 5000
	// A parameter is fitted if the rows remove leastShown of the doubt about it. Another
	// goes back to its start, unless it has followed its relatives by more than leastMove.
	leastShown = 0.25
	leastMove  = 0.05
	// kinship is the correlation between parameters that tend to rise together.
	kinship = 0.9
)

// slopesAt are the steps before which slopes are measured. Between them they are only corrected.
var slopesAt = []int{0, 2, 5, 9}

// roundsEnd is roughly the share of the work that is done after each of those.
var roundsEnd = []float64{0, 0.35, 0.65, 0.8, 0.97}

// problem is to minimize mean(sqrt(r² + softness²)) + x'·prior·x / 2, where r is
// log(predicted / measured), by reweighted Levenberg-Marquardt.
type problem struct {
	pool   *pool
	start  machine.Machine
	free   []*machine.Parameter
	probes []probe
	prior  *mat.SymDense
	// determined: the parameters are so few that the prior need only break ties.
	determined bool
	knowsNIC   bool // as in Result

	x, residuals *mat.VecDense
	slopes       *mat.Dense
	heldOut      []float64       // the residuals of rows that a fit did not see; nil if there are too few
	unfitted     []float64       // the residuals at the start
	lowered      []int           // the ceilings that lowerCeilings moved
	related      map[string]bool // families of which a member was measured
}

// minimize fits the parameters of a section, or all if that is "".
func (r *Result) minimize(ctx context.Context, pool *pool, probes []probe, section string) error {
	p := &problem{related: map[string]bool{}, pool: pool, start: r.Machine, probes: probes, knowsNIC: r.knowsNIC}
	hasCollectives := slices.ContainsFunc(probes, func(q probe) bool { return q.simulated.Kind == measured.Collective })
	p.determined = !hasCollectives || r.Machine.Model != machine.Hierarchical
	for _, parameter := range machine.Parameters() {
		if parameter.Spread > 0 && parameter.Matters(&p.start) && parameter.Number(&p.start) > 0 &&
			r.Origins[parameter.Path] != Measured && !r.keeps(parameter.Path) && (section == "" || covers(section, parameter.Path)) {
			p.free = append(p.free, parameter)
		} else if r.Origins[parameter.Path] == Measured {
			p.related[family(parameter)] = true
		}
	}
	if len(p.free) == 0 {
		return nil
	}
	if err := p.solve(ctx); err != nil {
		return err
	}
	if p.heldOut != nil && misfit(p.heldOut) >= misfit(p.unfitted) {
		r.heldOut = p.unfitted
		r.Warnings = append(r.Warnings, "fitting did not help on rows that were held out, so only the ping-pongs changed the machine; measure more algorithms and rank counts")
		return nil
	}
	shown, err := p.shown()
	if err != nil {
		return err
	}
	r.Machine, r.misfit, r.heldOut = *p.machineAt(p.x), misfit(p.residuals.RawVector().Data), p.heldOut
	for i, parameter := range p.free {
		switch {
		case shown[i] >= leastShown && mat.Norm(p.slopes.ColView(i), math.Inf(1)) > flat:
			r.mark(Fitted, parameter.Path)
		case math.Abs(p.x.AtVec(i)) > leastMove:
			r.mark(Estimated, parameter.Path)
		default:
			parameter.SetNumber(&r.Machine, parameter.Number(&p.start))
		}
	}
	return nil
}

func (p *problem) solve(ctx context.Context) (err error) {
	p.x = mat.NewVecDense(len(p.free), nil)
	if p.residuals, err = p.residualsAt(ctx, p.x); err != nil {
		return err
	}
	p.unfitted = p.residuals.RawVector().Data
	if err := p.setPrior(); err != nil {
		return err
	}
	p.slopes = mat.NewDense(p.residuals.Len(), len(p.free), nil)
	damping, stalled := 0.02, 0
	for step := 0; step < mostSteps && stalled < 3; step++ {
		if round := slices.Index(slopesAt, step); round >= 0 {
			p.pool.stage = stage{fmt.Sprintf("fitting, error %.1f%%", 100*p.typicalError()), roundsEnd[round], roundsEnd[round+1]}
			if round == 1 {
				if p.lowered, err = p.lowerCeilings(ctx); err != nil {
					return err
				}
			}
			if err := p.measureSlopes(ctx, round); err != nil {
				return err
			}
			p.pool.stage.from = p.pool.stage.to
		}
		x, err := p.propose(damping, longestStep)
		if err != nil {
			return err
		}
		residuals, err := p.residualsAt(ctx, x)
		if err != nil {
			return err
		}
		p.correctSlopes(x, residuals)
		gain := p.loss(p.x, p.residuals) - p.loss(x, residuals)
		if gain > 0 {
			p.x, p.residuals, damping = x, residuals, damping/3
		} else {
			damping = max(4*damping, 0.05)
		}
		if stalled++; gain > enough || step < slopesAt[2] {
			stalled = 0
		}
	}
	if folds := p.folds(); !p.determined && len(folds) > 1 {
		p.heldOut, err = p.heldOutResiduals(folds)
	}
	return err
}

// setPrior holds parameters near their start, the more firmly the fewer rows there are.
func (p *problem) setPrior() error {
	covariance := mat.NewSymDense(len(p.free), nil)
	for i, a := range p.free {
		for j, b := range p.free {
			// A relative that was measured has settled most of what they have in common.
			known := 0.0
			if p.related[family(a)] {
				known = kinship * kinship
			}
			if i == j {
				covariance.SetSym(i, j, p.spread(a)*p.spread(b)*(1-known))
			} else if family(a) == family(b) {
				covariance.SetSym(i, j, p.spread(a)*p.spread(b)*(kinship-known))
			}
		}
	}
	var factors mat.Cholesky
	if !factors.Factorize(covariance) {
		return errors.New("internal error: the prior is not positive definite")
	}
	p.prior = mat.NewSymDense(len(p.free), nil)
	if err := factors.InverseTo(p.prior); err != nil {
		return err
	}
	firmness := max(0.01, 0.5/float64(p.residuals.Len()))
	if p.determined {
		firmness = 0.001
	}
	p.prior.ScaleSym(firmness, p.prior)
	return nil
}

// spread is how far a parameter may be from its start.
func (p *problem) spread(parameter *machine.Parameter) float64 {
	const narrower = 8
	typical := machine.Default()
	if p.knowsNIC && covers("network", parameter.Path) && parameter.Number(&p.start) != parameter.Number(&typical) {
		return parameter.Spread / narrower
	}
	return parameter.Spread
}

// family is the same for one figure at different levels, so that a level which
// the rows do not show follows those that they do.
func family(p *machine.Parameter) string {
	if p.Level != nil {
		return "levels" + p.Path[strings.LastIndex(p.Path, "."):]
	}
	if p.Path == "network.send_overhead" || p.Path == "mpi.skew" {
		return "latency" // a slow network is mostly slow software
	}
	return p.Path
}

func (p *problem) machineAt(x mat.Vector) *machine.Machine {
	m := p.start
	for i, parameter := range p.free {
		parameter.SetNumber(&m, parameter.Number(&p.start)*math.Exp(x.AtVec(i)))
	}
	return &m
}

func (p *problem) residualsAt(ctx context.Context, x mat.Vector) (*mat.VecDense, error) {
	predictions, err := p.pool.predict(ctx, p.machineAt(x), p.probes)
	if err != nil {
		return nil, err
	}
	return mat.NewVecDense(len(predictions), residualsOf(predictions)), nil
}

func (p *problem) loss(x, residuals *mat.VecDense) float64 {
	return misfit(residuals.RawVector().Data) + mat.Inner(x, p.prior, x)/2
}

func misfit(residuals []float64) float64 {
	var sum float64
	for _, r := range residuals {
		sum += math.Hypot(r, softness)
	}
	return sum / float64(max(len(residuals), 1))
}

func (p *problem) typicalError() float64 {
	errs := make([]float64, p.residuals.Len())
	for i := range errs {
		errs[i] = math.Abs(math.Expm1(p.residuals.AtVec(i)))
	}
	return quantile(0.5, errs)
}

// bounds are those of one variable.
func (p *problem) bounds(i int) (least, most float64) {
	start := p.free[i].Number(&p.start)
	return math.Log(p.free[i].Min / start), math.Log(p.free[i].Max / start)
}

// worthMeasuring spares the simulations whose slopes were flat. The second round
// looks again at the cheap ones: the first steps may have moved the bottleneck.
func (p *problem) worthMeasuring(round, parameter int, probe *probe, row int) bool {
	return round == 0 || round == 1 && (probe.effort < cheapEffort || slices.Contains(p.lowered, parameter)) ||
		math.Abs(p.slopes.At(row, parameter)) > flat
}

// measureSlopes nudges each parameter in turn.
func (p *problem) measureSlopes(ctx context.Context, round int) error {
	type cell struct{ parameter, probe, firstRow int }
	var jobs []job
	var cells []cell
	nudges := make([]float64, len(p.free))
	for i := range p.free {
		nudges[i] = nudge
		if _, most := p.bounds(i); p.x.AtVec(i)+nudge > most {
			nudges[i] = -nudge
		}
		x := mat.VecDenseCopyOf(p.x)
		x.SetVec(i, x.AtVec(i)+nudges[i])
		m, row := p.machineAt(x), 0
		for k := range p.probes {
			if p.worthMeasuring(round, i, &p.probes[k], row) {
				jobs, cells = append(jobs, job{machine: m, row: &p.probes[k].simulated}), append(cells, cell{i, k, row})
			}
			row += len(p.probes[k].rows)
		}
	}
	if err := p.pool.run(ctx, jobs); err != nil {
		return err
	}
	for j, c := range cells {
		probe := &p.probes[c.probe]
		for k := range probe.rows {
			row := &probe.rows[k]
			change := math.Log(float64(probe.timeOf(&jobs[j], row))/float64(row.Time)) - p.residuals.AtVec(c.firstRow+k)
			p.slopes.Set(c.firstRow+k, c.parameter, change/nudges[c.parameter])
		}
	}
	return nil
}

// correctSlopes is Broyden's update, in which each slope takes a share of the
// surprise that is in proportion to its size. So what had no effect gains none.
func (p *problem) correctSlopes(x, residuals *mat.VecDense) {
	var move mat.VecDense
	move.SubVec(x, p.x)
	step, shares := move.RawVector().Data, make([]float64, x.Len())
	for row := range residuals.Len() {
		slopes := p.slopes.RawRowView(row)
		for i, slope := range slopes {
			shares[i] = math.Abs(slope) * step[i]
		}
		surprise := residuals.AtVec(row) - p.residuals.AtVec(row) - floats.Dot(slopes, step)
		floats.AddScaled(slopes, surprise/(floats.Dot(shares, step)+nudge*nudge), shares)
	}
}

// curvature is that of the loss near some residuals. Weighted is the slopes, with less weight for outliers.
func (p *problem) curvature(residuals mat.Vector) (curvature, weighted *mat.Dense) {
	curvature, weighted = new(mat.Dense), new(mat.Dense)
	weighted.Apply(func(row, _ int, slope float64) float64 {
		return slope / math.Hypot(residuals.AtVec(row), softness) / float64(residuals.Len())
	}, p.slopes)
	curvature.Mul(weighted.T(), p.slopes)
	curvature.Add(curvature, p.prior)
	return curvature, weighted
}

// propose minimizes the loss as if the slopes were constant. A variable that
// runs into a bound stays there while the others are solved again.
func (p *problem) propose(damping, longest float64) (*mat.VecDense, error) {
	const reweightings, pinned = 6, 1e6
	n := len(p.free)
	step, held := mat.NewVecDense(n, nil), map[int]float64{}
	for range reweightings {
		var expected, gradient, pull mat.VecDense
		expected.MulVec(p.slopes, step)
		expected.AddVec(&expected, p.residuals)
		curvature, weighted := p.curvature(&expected)
		gradient.MulVec(weighted.T(), p.residuals)
		pull.MulVec(p.prior, p.x)
		gradient.AddVec(&gradient, &pull)
		gradient.ScaleVec(-1, &gradient)
		for i := range n {
			curvature.Set(i, i, curvature.At(i, i)+damping)
			if at, ok := held[i]; ok {
				curvature.Set(i, i, pinned)
				gradient.SetVec(i, pinned*at)
			}
		}
		if err := step.SolveVec(curvature, &gradient); err != nil {
			return nil, err
		}
		for i := range n {
			least, most := p.bounds(i)
			if allowed := min(max(step.AtVec(i), least-p.x.AtVec(i), -longest), most-p.x.AtVec(i), longest); allowed != step.AtVec(i) {
				held[i] = allowed
				step.SetVec(i, allowed)
			}
		}
	}
	step.AddVec(step, p.x)
	return step, nil
}
