package scene

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/sim"
)

// Heading is what is said about a scene in words.
type Heading struct {
	Title string `json:"title"`
	Label string `json:"label"`
	// Whole: it is of all of a run's steps.
	Whole   bool   `json:"whole"`
	Setting string `json:"setting"`
	Idea    string `json:"idea"`
	// Why is how the algorithm came to run.
	Why string `json:"why"`
	// Phases are the calls of an algorithm that works in two levels.
	Phases []Phase `json:"phases,omitempty"`
	// Latency is the slowest rank's.
	Latency sim.Duration `json:"latency"`
	// Range is where the real Latency should lie, if that is known.
	Range   string `json:"range"`
	Formula string `json:"formula"`
	// Textbook is the value of the Formula.
	Textbook sim.Duration `json:"textbook"`
	Traffic  string       `json:"traffic"`
	// Fault says what is wrong with the result, or why there is none.
	Fault string `json:"fault"`
	// Failed: the step did not end, so it has no latency.
	Failed bool `json:"failed"`
}

// Phase is a call within the nodes or across them.
type Phase struct {
	Text string `json:"text"`
	// Colour is that of its level's arrows.
	Colour string `json:"colour"`
}

// Outcome is the latency, if there is one.
func (h Heading) Outcome() string {
	if h.Failed {
		return "failed"
	}
	return h.Latency.String()
}

// Name is the title with the label that tells it from other scenes.
func (h Heading) Name() string { return Join(" · ", h.Title, h.Label) }

func (subject Subject) heading() Heading {
	run := subject.Run
	h := Heading{Title: "all steps", Label: subject.Label, Whole: subject.Step == WholeRun}
	ranks := fmt.Sprintf("%s on %s", table.Plural(run.Ranks, "rank"), table.Plural(run.Nodes, "node"))
	if subject.Step == WholeRun {
		h.Setting = Join(", ", ranks, run.Machine)
		for _, step := range run.Recording.Steps {
			h.Latency = max(h.Latency, step.End)
		}
		h.Range = wholeRange(run, h.Latency).Text()
		return h
	}

	step := run.RecordedSteps()[subject.Step]
	h.Title, h.Idea, h.Why = step.Collective+": "+describeAlgorithm(step.Choice), step.Idea, explain(step.Choice)
	h.Latency, h.Range = sim.Duration(step.Latency.Max), step.Range.Text()
	h.Phases = describePhases(step.Phases())
	var size, segments string
	if step.Datatype != "" {
		size = step.Size.String()
	}
	if step.Op != "" {
		size += fmt.Sprintf(" of %s, %s", step.Datatype, step.Op)
	}
	if step.SegmentSize > 0 {
		segments = fmt.Sprintf("segments of %v", step.SegmentSize)
	}
	h.Setting = Join(", ", size, segments, ranks, run.Machine)
	if step.Textbook != nil {
		t := step.Textbook
		h.Formula, h.Textbook = fmt.Sprintf("%s; α = %v", t.Formula, t.Alpha), sim.Duration(t.Time)
		if t.Beta > 0 && step.Datatype != "" {
			h.Formula += fmt.Sprintf(", 1/β = %v", t.Beta.Rate())
		}
		if n := t.Node; n != nil {
			h.Formula += fmt.Sprintf("; for q = %d ranks in a node, α′ = %v", n.Ranks, n.Alpha)
			if n.Beta > 0 && step.Datatype != "" {
				h.Formula += fmt.Sprintf(", 1/β′ = %v", n.Beta.Rate())
			}
		}
	}
	if step.Messages > 0 {
		h.Traffic = fmt.Sprintf("%s, %v", table.Plural(step.Messages, "message"), step.Bytes)
	}
	if step.Check == results.Wrong {
		h.Fault = Join(": ", "Wrong result", step.Fault)
	}
	if run.Recording.Attempted != nil {
		h.Failed, h.Fault = true, run.Error
	}
	return h
}

// wholeRange is that of the time at which a run ends. A benchmark's loop has
// none, because it also takes time between the calls that it measures.
func wholeRange(run *results.Run, end sim.Time) *results.Range {
	r := run.Range()
	if a := run.Application; a != nil && r != nil {
		iterations := results.Time(a.Iterations)
		return &results.Range{Low: r.Low * iterations, High: r.High * iterations}
	}
	if results.Time(end) != run.Time() {
		return nil
	}
	return r
}

func describeAlgorithm(c results.Choice) string {
	if strings.HasPrefix(c.Algorithm, c.Component) {
		return c.Algorithm
	}
	return fmt.Sprintf("%s (%s)", c.Algorithm, c.Component)
}

func describePhases(calls []results.Call) (phases []Phase) {
	for _, call := range calls {
		phase := Phase{table.DescribeCall(call), Ink}
		if call.Level == results.AcrossNodes {
			phase.Colour = Across
		}
		phases = append(phases, phase)
	}
	return phases
}

func explain(c results.Choice) string {
	text := fmt.Sprintf("%s selected %s", c.Worker(), c.Selected)
	if c.Delegate != "" {
		text = c.Component + " passed the call on, and " + text
	}
	text = Join(": ", text, c.Reason) + "."
	if c.Withdrawal != "" {
		text = c.Withdrawal + ". " + text
	}
	for _, fallback := range c.Fallbacks {
		text += fmt.Sprintf(" It fell back to %s because %s.", fallback.To, fallback.Because)
	}
	var calls []string
	for _, call := range c.Nested {
		if call.Level != "" {
			text += fmt.Sprintf(" For the %s, %s selected %s: %s.", call.Name(), call.Worker(), call.Selected, call.Reason)
		} else {
			calls = append(calls, call.Collective+": "+describeAlgorithm(call.Choice))
		}
	}
	if calls != nil {
		text += " It calls " + strings.Join(calls, ", then ") + "."
	}
	return text
}

// Label is what a step's title leaves out, and is needed to tell it from others.
func Label(runs []results.Run, index, step int) string {
	run := runs[index]
	var parts []string
	if slices.ContainsFunc(runs, func(other results.Run) bool { return other.Name != run.Name }) {
		parts = append(parts, run.Name)
	}
	for _, c := range run.Point {
		varies := slices.ContainsFunc(runs, func(other results.Run) bool { return other.Point.Get(c.Key) != c.Value })
		inTitle := c.Key == "algorithm" && step != WholeRun && run.RecordedSteps()[step].Algorithm == fmt.Sprint(c.Value)
		if varies && !inTitle {
			parts = append(parts, strings.TrimPrefix(c.Key, "mca.")+" "+c.Text())
		}
	}
	if step != WholeRun && len(run.RecordedSteps()) > 1 {
		parts = append(parts, fmt.Sprintf("step %d", step+1))
	}
	return Join(", ", parts...)
}

// Join leaves out the parts that are empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
