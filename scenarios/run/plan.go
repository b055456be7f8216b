package run

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run/internal/mpispec"
)

// Plan is a scenario with its components selected, ready to run once.
type Plan struct {
	Scenario *scenarios.Scenario
	scenarios.Job
	Steps    []PlannedStep
	Warnings []string

	options Options
	comms   map[string]*communicator
}

// PlannedStep is how a step will be served. A step that calls no collective has only Step.
type PlannedStep struct {
	*scenarios.Step
	// Selection is that of world rank 0's communicator, or else the first.
	Selection

	comm   *communicator
	groups []Selection
}

// Selection is how a step is served on one communicator.
type Selection struct {
	// Table is the twin table if the step is non-blocking.
	Table *coll.Table
	Shape coll.Shape
	// Choice is nil if MPI returns before it asks any component.
	Choice *coll.Choice

	call *mpispec.Call
}

// CustomComponent is what results call the component of a user's own algorithm.
const CustomComponent = "custom"

// Prepare selects components and algorithms, without simulating. A call that is
// going to fail is not an error yet: its Choice has the reason.
func Prepare(s *scenarios.Scenario, options Options) (*Plan, error) {
	if options.Log == nil {
		options.Log = func(string) {}
	}
	if err := s.Validate(); err != nil {
		return nil, err
	}
	p := &Plan{Scenario: s, options: options, comms: map[string]*communicator{}}
	var err error
	if p.Job, err = s.Launch(p.warn, options.Log); err != nil {
		return nil, err
	}
	// MPI_Init selects for the world, whether or not a step uses it.
	if _, err := p.worldTable(); err != nil {
		return nil, err
	}
	if err := p.planSteps(); err != nil {
		return nil, err
	}
	return p, nil
}

// Check is the error of the first step whose call is going to fail, if there is one.
func (p *Plan) Check() error {
	for i, step := range p.Steps {
		for _, g := range step.groups {
			if g.Choice != nil && g.Choice.Err != nil {
				return classify(step.Blame(i, g.Choice.Failure()))
			}
		}
	}
	return nil
}

// Selections has how a step is served on each of its communicators.
func (s *PlannedStep) Selections() []Selection { return s.groups }

// script is the file whose lines a step's errors name.
func (p *Plan) script(step int) string {
	if custom := p.Steps[step].Custom; custom != nil {
		return custom.File
	}
	return ""
}

func (p *Plan) warn(text string) { p.Warnings = lists.AppendNew(p.Warnings, text) }

func (p *Plan) communicator(name string) *communicator {
	if p.comms[name] == nil {
		p.comms[name] = newCommunicator(p.Contexts, p.Scenario.Ranks, p.Scenario.Communicators[name])
	}
	return p.comms[name]
}

func (p *Plan) worldTable() (*coll.Table, error) {
	return p.Framework.Select(p.communicator("").groups[0], "")
}

func (p *Plan) planStep(step *scenarios.Step) (PlannedStep, error) {
	planned := PlannedStep{Step: step}
	if !step.IsCall() {
		return planned, nil
	}
	planned.comm = p.communicator(step.Comm)
	for _, g := range planned.comm.groups {
		table, err := p.tableFor(step, g)
		if err != nil {
			return planned, err
		}
		call := mpispec.NewCall(step, g)
		part := call.Part(0)
		selection := Selection{Table: table, Shape: part.Args.Shape(step.Collective, g.Size()), call: call}
		if !call.Empty() {
			selection.Choice = table.Choose(step.Collective, selection.Shape)
		}
		planned.groups = append(planned.groups, selection)
	}
	first, _ := planned.comm.seat(0)
	planned.Selection = planned.groups[max(first, 0)]
	return planned, nil
}

// tableFor is a communicator's table, with what the step asks for on top.
func (p *Plan) tableFor(step *scenarios.Step, g *ranks.Group) (*coll.Table, error) {
	k := step.Collective
	table, err := p.Framework.Select(g, step.Component)
	if err != nil {
		return nil, err
	}
	if step.Nonblocking {
		table = table.Nonblocking()
	}
	if step.Custom != nil {
		if step.Custom.CallName() != step.CallName() {
			return nil, fmt.Errorf("the algorithm %s is for %s, not %s", step.Custom.Name, step.Custom.CallName(), step.CallName())
		}
		return table.WithCustom(CustomComponent, step.Custom, step.Forcing.Apply(coll.Tuning{})), nil
	}
	if step.Forcing.Algorithm != "" {
		if table, err = p.force(step, table); err != nil {
			return nil, err
		}
	}
	if step.Component != "" && table.Owner(k) != step.Component {
		return nil, p.whyNot(table, step.Component, step)
	}
	if table.Owner(k) == "" {
		return nil, table.Choose(k, coll.Shape{}).Failure()
	}
	return table, nil
}

// force is a table that runs the algorithm that a step names.
func (p *Plan) force(step *scenarios.Step, table *coll.Table) (*coll.Table, error) {
	name := step.Forcing.Algorithm
	entry, err := step.Menus(p.Library).Find(step.Collective, name)
	if err != nil || entry.Algorithm == nil {
		return table, err
	}
	owner, g := entry.Component.Name, table.Group()
	forced, enabled := table.Force(entry, step.Forcing)
	switch {
	case step.Nonblocking && g.IsInter():
		return nil, fmt.Errorf("%s has no algorithms to choose from on an intercommunicator; remove algorithm: %s", step.CallName(), name)
	case !enabled && g.Size() == 1 && !g.IsInter(): // one rank alone has nothing to choose, even in a sweep
		return table, nil
	case !enabled:
		return nil, fmt.Errorf("algorithm %s is %s's, but %w", name, owner, p.whyNot(table, owner, step))
	case step.Component != "" && step.Component != owner:
		return nil, fmt.Errorf("algorithm %s is %s's, so it cannot go with component %s", name, owner, step.Component)
	}
	return forced, nil
}

func (p *Plan) whyNot(table *coll.Table, component string, step *scenarios.Step) error {
	because := "it has no " + step.CallName()
	isOwn := func(e coll.Entry) bool { return e.Component.Name == component }
	if declined := table.Standing(component).Declined; declined != "" {
		because = declined
	} else if slices.ContainsFunc(p.Library.MenusOf(component, step.Nonblocking).Entries(step.Collective), isOwn) {
		because = fmt.Sprintf("it has no default for %s; name an algorithm", step.CallName())
	}
	return fmt.Errorf("%s cannot serve this step: %s", component, because)
}
