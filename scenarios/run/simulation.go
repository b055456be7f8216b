package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/origin"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run/internal/mpispec"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/noise"
	"github.com/collsim/collsim/sim/trace"
)

// simulation is one run of a Plan.
type simulation struct {
	plan         *Plan
	steps        []stepState
	watch        stopwatch
	barrier      *coll.Table // the world's, for a benchmark's loop
	barrierCalls coll.Call
	method       method
	tracker      *origin.Tracker // if the contributions are followed
	trace        *trace.Trace
	noise        *noise.Source // nil without noise
	rendezvous   []int64       // by step, over all its calls
	deadline     sim.Time
}

// stepState is what a step gathers as it runs.
type stepState struct {
	*PlannedStep
	tally ranks.Tally
	calls []coll.Call // dummy root of the tree of nested calls, one for each group
	judge *judge      // nil if the run is not checked

	folded       *figures     // nil if it runs in full
	paused       sim.Duration // what withPauses added
	busiestLink  *results.LinkTraffic
	segmentBytes sim.Bytes
	segmentCRC32 string
}

func newSimulation(ctx context.Context, p *Plan) (*simulation, error) {
	s := &simulation{plan: p, steps: make([]stepState, len(p.Steps)), watch: newStopwatch(p.Scenario, p.Scenario.Ranks), rendezvous: make([]int64, len(p.Steps))}
	var err error
	if s.method, err = p.chooseMethod(ctx); err != nil {
		return nil, err
	}
	if err = p.Check(); err != nil {
		return nil, err
	}
	if s.barrier, err = p.loopBarrier(); err != nil {
		return nil, err
	}
	if s.method.by == results.ByContributions {
		s.tracker = origin.NewTracker(follower{s}, p.allowance().Budget)
	}
	if p.options.Trace {
		s.trace = new(trace.Trace)
	}
	if c := p.Scenario.Noise; c != nil {
		s.noise = noise.New(*c, p.options.repetition, p.Placement)
		if slow := c.SlowNode.Node; slow >= p.Placement.Nodes() {
			p.warn(fmt.Sprintf("slow_node has no effect: it is node %d, but %d ranks use only nodes 0 to %d", slow, p.Scenario.Ranks, p.Placement.Nodes()-1))
		}
	}
	for i := range p.Steps {
		step := &s.steps[i]
		step.PlannedStep, step.calls = &p.Steps[i], make([]coll.Call, len(p.Steps[i].groups))
		if p.options.Trace {
			never := slices.Repeat([]sim.Time{sim.Never}, p.Scenario.Ranks)
			s.watch.steps[i].entered, s.watch.steps[i].left = never, slices.Clone(never)
		}
		if p.options.Detail {
			step.tally.Sends, step.tally.Receives = make([][]ranks.Posting, p.Scenario.Ranks), make([][]ranks.Posting, p.Scenario.Ranks)
		}
		if s.method.by != "" && step.IsCall() {
			step.judge = newJudge(p, i, s.tracker)
		}
	}
	return s, nil
}

func (s *simulation) hasData() bool { return s.method.by == results.ByData }

func (s *simulation) run(ctx context.Context, world *ranks.World) error {
	p := s.plan
	if err := (&trials{s, world}).foldSteps(ctx); err != nil {
		return err
	}
	if !slices.ContainsFunc(s.steps, func(step stepState) bool { return step.folded == nil }) {
		return nil
	}
	model, err := cost.New(&p.Scenario.Machine, p.Placement)
	if err != nil {
		return err
	}
	err = world.Configure(ranks.Config{
		Placement: p.Placement, Model: s.noise.Disturb(model), Data: s.hasData(), Origins: s.tracker, Trace: s.trace,
		Rendezvous: s.rendezvous, OnMark: s.onMark(world), Progress: p.options.Progress, Deadline: s.deadline,
		Log: p.options.Log, Script: p.script, Background: overlaps(p.Scenario) && p.Scenario.Progress == scenarios.Background,
	})
	if err != nil {
		return err
	}

	if p.Scenario.Measure == scenarios.Flow {
		if err := s.countLinks(s.steps, func() error { return world.Run(ctx, s.allSteps) }); err != nil {
			return classify(err)
		}
		return nil
	}
	for i := range s.steps {
		if s.steps[i].folded != nil {
			continue
		}
		program := func(c ranks.Comm) { s.measure(c, i, 0, nil) }
		if err := s.countLinks(s.steps[i:i+1], func() error { return world.Run(ctx, program) }); err != nil {
			return classify(s.steps[i].Blame(i, err))
		}
		s.steps[i].judge.retire()
	}
	return nil
}

// perform is one rank's part in one call of a step. Only the call that counts
// has its messages tallied and its data checked; the others of a benchmark's
// loop are there for their timing.
func (s *simulation) perform(c ranks.Comm, index, occasion int, counts bool) {
	step := &s.steps[index]
	if step.IsCompute {
		c.Compute(s.noise.Compute(c.Rank(), occasion, step.Compute))
	}
	var mine share
	if !s.prepare(c, step, counts, &mine) {
		return
	}
	if mine.Choice != nil {
		mine.comm.Execute(step.Collective, mine.Choice, mine.part.Args)
	}
	mine.collect(c, step)
}

// share is one rank's part in a call.
type share struct {
	*Selection
	comm     coll.Comm
	part     mpispec.Part
	examined bool
}

// prepare gives a rank its buffers and its input, and reports false if it has no part in the step.
func (s *simulation) prepare(c ranks.Comm, step *stepState, counts bool, mine *share) bool {
	if !step.IsCall() {
		return false
	}
	group, rank := step.comm.seat(c.Rank())
	if group < 0 {
		return false
	}
	mine.Selection = &step.groups[group]
	mine.comm, mine.part = mine.Table.Bind(c, rank, &step.calls[group]), mine.call.Part(rank)
	mine.call.Allocate(c, rank, &mine.part)
	c.BeginCall()

	mine.examined = counts && (step.judge != nil || s.trace != nil)
	if mine.examined && mine.part.Sends {
		c.Provide(mine.part.Args.Send, step.judge.filler(c.Rank()))
	}
	return true
}

// collect hands a rank's result to the judge.
func (mine *share) collect(c ranks.Comm, step *stepState) {
	if rank := mine.comm.Rank(); mine.examined && mine.call.HasResult(rank, &mine.part) {
		c.Collect(mine.part.Args.Recv, step.judge.inspector(c.Rank(), mine.call, rank))
	}
}
