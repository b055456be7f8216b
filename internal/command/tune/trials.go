package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// MaxTrials is the limit on the different calls that a search tunes.
const MaxTrials = 20_000

// trial is one step of one point, on its own.
type trial struct {
	scenario  scenarios.Scenario
	point     results.Point
	shape     coll.Shape
	size      sim.Bytes // as OSU prints it
	placement string
	mapping   string // as flags for mpirun
	described results.Run

	// viaHan: without rules, han carries the call out.
	viaHan bool
	// parts has the sizes of the parts into which han may split the communicator, and partsOfWorld those for the world.
	parts, partsOfWorld []int
	// part is Unsplit, unless the trial is a call that han makes inside another.
	part coll.Level
}

func (t *trial) step() *scenarios.Step { return &t.scenario.Steps[0] }

// cell holds the trials that a rules file cannot tell apart.
type cell struct {
	size   sim.Bytes // as a rule sees it
	trials []*trial
}

// New sorts the steps of a scenario's points into series.
func New(ctx context.Context, source sweep.Points, options Options) (*Search, error) {
	c := collector{Search: &Search{options: options, source: source}, skipped: map[string]int{}}
	var firstFault error
	invalid := 0
	for i := range source.Len() {
		scenario, err := source.Scenario(i)
		if err != nil {
			firstFault, invalid = cmp.Or(firstFault, err), invalid+1
			partly, ok := errors.AsType[*scenarios.PointError](err)
			if !ok {
				continue
			}
			scenario = partly.Remainder()
		}
		_, point := source.Label(i)
		if err := cmp.Or(c.addPoint(scenario, point), ctx.Err()); err != nil {
			return nil, err
		}
	}
	var reasons []string
	for reason, count := range c.skipped {
		reasons = append(reasons, fmt.Sprintf("left out %s: %s", table.Plural(count, "call"), reason))
	}
	slices.Sort(reasons)
	if invalid == source.Len() && c.series == nil {
		return nil, firstFault
	}
	if invalid > 0 {
		reasons = append(reasons, fmt.Sprintf("left out the steps that are not valid at %s of the sweep, the first for this: %v", table.Plural(invalid, "point"), firstFault))
	}
	if c.series == nil {
		return nil, errors.New(strings.Join(append([]string{"there is nothing to tune"}, reasons...), "; "))
	}
	c.Warnings = append(c.Warnings, reasons...)
	for _, whole := range c.viaHan {
		if err := cmp.Or(c.addParts(whole), ctx.Err()); err != nil {
			return nil, err
		}
	}
	c.arrange()
	return c.Search, nil
}

type collector struct {
	*Search
	trials  int
	skipped map[string]int // by reason
	viaHan  []*trial
}

func (c *collector) warn(texts ...string) { c.Warnings = lists.AppendNew(c.Warnings, texts...) }

func (c *collector) addPoint(s *scenarios.Scenario, point results.Point) error {
	alone := *s
	alone.Data, alone.MCA = scenarios.DataNone, c.withoutChoices(s.MCA)
	alone.Iterations, alone.Bottleneck, alone.Noise = 0, false, nil
	if alone.Measure == scenarios.Flow {
		alone.Measure = scenarios.Once
	}
	if s.Noise != nil {
		c.warn("the search leaves out the noise")
	}
	for _, step := range s.Steps {
		switch {
		case !step.IsCall():
		case step.Nonblocking:
			c.skipped["the step is non-blocking, and rules steer only blocking calls"]++
		case step.Custom != nil || !slices.Contains([]string{"", tuned.ComponentName, han.ComponentName}, step.Component):
			c.skipped["the step names a script or another component"]++
		case c.options.Commutative && !step.Op.Commutative():
			return fmt.Errorf("%s: --commutative says that all operations are, but %v is not", step.Where, step.Op)
		default:
			if step.Forcing.Algorithm != "" {
				c.warn("the search ignores the algorithms that steps force")
			}
			step.Forcing, step.Component = coll.Forcing{}, ""
			alone.Steps = []scenarios.Step{step}
			if err := c.addTrial(&trial{scenario: alone, point: point}); err != nil {
				return err
			}
		}
	}
	return nil
}

// withoutChoices leaves out the settings that would stand in the way of the rules.
func (c *collector) withoutChoices(settings []mca.Setting) []mca.Setting {
	choosers := []string{tuned.RulesFilename, han.RulesFilename}
	for _, k := range tuned.Collectives() {
		choosers = append(choosers, tuned.AlgorithmParameter(k), han.AlgorithmParameter(k), han.LevelParameter(k, coll.Unsplit))
	}
	return slices.DeleteFunc(slices.Clone(settings), func(s mca.Setting) bool {
		_, name, _ := strings.Cut(strings.ToLower(s.Name), "coll_")
		name = "coll_" + name
		chooses := slices.Contains(choosers, name)
		if chooses {
			c.warn(fmt.Sprintf("%s: the search starts from Open MPI's defaults, so it ignores %s; leave that out when you use the rules", s.Source, name))
		}
		return chooses || name == tuned.UseDynamicRules || name == han.UseRules
	})
}

func (c *collector) addTrial(t *trial) error {
	k := t.step().Collective
	var probe Result
	if tuned.RuleMeasure(k) == tuned.ElementPerRank { // tuned takes over the scans only if they have a rule
		probe = Result{candidate{algorithm: 1}.forAllRanks(k)}
	}
	plan, err := t.prepare(probe)
	if err == nil {
		err = plan.Check()
	}
	if err != nil {
		return err
	}
	if reason := untunable(&plan.Steps[0]); reason != "" {
		c.skipped[reason]++
		return nil
	}
	c.warn(plan.Warnings...)
	if err := t.learnFrom(plan); err != nil {
		return err
	}

	cell := c.seriesOf(k, t.shape.Ranks, plan.Library).cellOf(tuned.RuleMeasure(k).Of(t.shape))
	isKnown := func(other *trial) bool { return t.part != coll.Unsplit && other.standsFor(t) || t.equals(other) }
	if slices.ContainsFunc(cell.trials, isKnown) {
		return nil
	}
	cell.trials = append(cell.trials, t)
	if t.viaHan {
		c.viaHan, c.hasOldHan = append(c.viaHan, t), c.hasOldHan || !han.OptionsOf(plan.Library).NamesAlgorithms
	}
	if c.trials++; c.trials > MaxTrials {
		return fmt.Errorf("the sweep has more than the limit of %d different calls to tune", MaxTrials)
	}
	return nil
}

// learnFrom notes what the trial's plan without rules says about it.
func (t *trial) learnFrom(plan *run.Plan) error {
	step := &plan.Steps[0]
	t.shape, t.size, t.described = step.Shape, step.Describe().Size, plan.Describe()
	t.placement, t.mapping = describePlacement(plan), mappingFlags(plan)
	t.viaHan, t.parts = step.Choice.Worker() == han.ComponentName, partSizes(plan)
	if !t.loopsOnBarrier() {
		return nil
	}
	barrier := trial{scenario: t.scenario}
	barrier.scenario.Steps = []scenarios.Step{{Collective: coll.Barrier}}
	plan, err := barrier.prepare(nil)
	if err == nil {
		t.partsOfWorld = partSizes(plan)
	}
	return err
}

func (t *trial) equals(other *trial) bool {
	a, b := *t.step(), *other.step()
	a.Where, b.Where = "", ""
	inA, inB := t.scenario, other.scenario
	inA.Steps, inB.Steps = nil, nil
	return a.Count == b.Count && t.placement == other.placement && reflect.DeepEqual(a, b) && reflect.DeepEqual(inA, inB)
}

func untunable(step *run.PlannedStep) (reason string) {
	ofOtherSize := func(s run.Selection) bool { return s.Shape.Ranks != step.Shape.Ranks }
	switch {
	case step.Choice == nil:
		return "there is nothing to move"
	case step.Choice.Worker() != tuned.ComponentName && step.Choice.Worker() != han.ComponentName:
		return fmt.Sprintf("%s serves %v, and rules steer only tuned and han", step.Choice.Worker(), step.Collective)
	case slices.ContainsFunc(step.Selections(), ofOtherSize):
		return "the communicators of the split differ in size"
	case tuned.RuleMeasure(step.Collective).Wraps(step.Shape):
		return "from 2³¹ elements in all, Open MPI miscounts a rule's size"
	}
	return ""
}

func (c *collector) seriesOf(k coll.Collective, ranks int, library *coll.Library) *series {
	wanted := &series{collective: k, ranks: ranks, times: map[runKey]outcome{}}
	wanted.runsOn(library)
	at, found := slices.BinarySearchFunc(c.series, wanted, func(a, b *series) int {
		return cmp.Or(cmp.Compare(a.turn(), b.turn()), cmp.Compare(a.collective, b.collective), a.ranks-b.ranks)
	})
	if !found {
		c.series = slices.Insert(c.series, at, wanted)
	}
	c.series[at].runsOn(library)
	return c.series[at]
}

// arrange settles the rank counts that each series' rules cover: up to the next
// series, but less than twice its own. Beyond that the search knows nothing.
func (c *collector) arrange() {
	for i, s := range c.series {
		if s.ranksBelow = 2 * s.ranks; i+1 < len(c.series) && c.series[i+1].collective == s.collective {
			s.ranksBelow = min(s.ranksBelow, c.series[i+1].ranks)
		}
	}
}
