// Package scene works out what the pictures of a run show: rows, rounds, layout
// and colours. The HTML report, the SVG files and the terminal only draw it.
//
// Times are counted from the start of the scene, and ranks appear as rows.
package scene

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
)

// Scene is one step of a run, or all of its steps.
type Scene struct {
	Heading
	Duration sim.Duration `json:"duration"`
	Rows     []Row        `json:"rows"`
	// Levels has the nodes and then the sockets, each if there are several.
	Levels []Level `json:"levels"`
	// Spans has, for each row, what it did in order of time.
	Spans [][]Span `json:"spans"`
	// Kinds are those that occur in Spans.
	Kinds []Kind `json:"kinds"`
	// Transfers are in order of their start.
	Transfers []Transfer `json:"transfers"`
	// Rounds has the time by which each round, and all before it, had ended.
	Rounds   []sim.Time `json:"rounds"`
	Critical []Leg      `json:"critical"`
	Shares   []Share    `json:"shares"`
	Pattern  Pattern    `json:"pattern"`
	Memory   *Memory    `json:"memory,omitempty"`
	// Grain is 0, unless the scene is a summary. Then Spans are shares of stretches
	// of this length, and each Transfer is all the traffic between two rows.
	Grain sim.Duration `json:"grain"`
	// Notes say what was summarised or left out.
	Notes []string `json:"notes,omitempty"`
}

// Limits say how much a picture can show before it has to summarise. Rows is
// for each scene; the others are for all together, and go to the first ones.
type Limits struct {
	Rows, Transfers int
	// Changes is the most changes to buffers that are followed; 0 leaves memory out.
	Changes int
}

// Subject names what one scene shows.
type Subject struct {
	Run *results.Run
	// Step is an index into the run's steps, or WholeRun.
	Step int
	// Label tells the subject from the others of its list.
	Label string
}

// WholeRun stands for all of a run's steps on one time axis.
const WholeRun = -1

// Subjects lists each collective of each run that has a recording. A run that
// also computes is an application, and is first shown whole. Of a run that
// failed, there is only the step that did.
func Subjects(runs []results.Run) []Subject {
	var subjects []Subject
	for i := range runs {
		run := &runs[i]
		if run.Recording == nil {
			continue
		}
		if run.Recording.Attempted != nil {
			if step := failedStep(run.Recording); step >= 0 {
				subjects = append(subjects, Subject{run, step, Label(runs, i, step)})
			}
			continue
		}
		if slices.ContainsFunc(run.Steps, needsWholeRun) {
			subjects = append(subjects, Subject{run, WholeRun, Label(runs, i, WholeRun)})
		}
		for index, step := range run.Steps {
			if step.IsCall() {
				subjects = append(subjects, Subject{run, index, Label(runs, i, index)})
			}
		}
	}
	return subjects
}

// MaxScenes is the most steps that one picture shows.
const MaxScenes = 24

// All works out the scenes of the runs, up to MaxScenes.
func All(runs []results.Run, limits Limits) []*Scene {
	subjects, scenes := Subjects(runs), []*Scene{}
	for _, subject := range subjects[:min(len(subjects), MaxScenes)] {
		scenes = append(scenes, subject.scene(&limits))
	}
	if len(subjects) > MaxScenes {
		scenes[0].note("Of %d steps, the first %d are drawn.", len(subjects), MaxScenes)
	}
	return scenes
}

// failedStep is the first that a rank entered and did not leave, or else the last that any entered.
func failedStep(r *results.Recording) int {
	last := -1
	for step, call := range r.Calls {
		for rank, entered := range call.Entered {
			if entered == sim.Never {
				continue
			}
			if last = step; call.Left[rank] == sim.Never {
				return step
			}
		}
	}
	return last
}

// needsWholeRun reports whether a step can be seen only beside the others.
func needsWholeRun(step results.Step) bool { return !step.IsCall() || step.Nonblocking }

// scene works out the subject's pictures, and takes what they use out of the budget.
func (subject Subject) scene(budget *Limits) *Scene {
	x := newExcerpt(subject)
	s := &Scene{Heading: subject.heading(), Duration: x.end - x.start, Transfers: x.transfers()}
	s.Rounds = x.numberRounds(s.Transfers)
	startFragmentsWhenRead(s.Transfers)

	tooLarge := x.Trace.Ranks > budget.Rows || len(s.Transfers) > budget.Transfers
	if tooLarge {
		x.seating = seat(x.Placement, min(budget.Rows, summaryRows))
	} else {
		x.seating = seat(x.Placement, budget.Rows)
	}
	s.Rows, s.Levels = x.rows, x.levels
	s.Critical, s.Shares = x.criticalPath()
	s.Spans = x.spans(s.Transfers)
	s.Kinds = kindsIn(s.Spans)
	for i := range s.Transfers {
		t := &s.Transfers[i]
		t.From, t.To = x.rowOf[t.From], x.rowOf[t.To]
	}
	var nodes []Group
	if s.Phases != nil && len(s.Rows) == x.Trace.Ranks && len(s.Levels) > 0 {
		nodes = s.Levels[0].Groups
	}
	s.Pattern = newPattern(s.Transfers, len(s.Rows), nodes)

	if tooLarge {
		s.summarise()
		return s
	}
	budget.Transfers -= len(s.Transfers)
	if budget.Changes > 0 && subject.Step != WholeRun {
		budget.Changes = max(1, budget.Changes-s.followMemory(x, budget.Changes))
	}
	return s
}

func (s *Scene) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}
