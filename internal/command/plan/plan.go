// Package plan finds how far a swept value can go within a budget.
//
// Time is not monotonic in ranks, so every point of the sweep is simulated and
// judged. Only a rate or a time, which can take any value, is then narrowed down.
package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/compare"
	"github.com/collsim/collsim/scenarios"
)

// Report is the answer to a goal, for each setting of the other swept keys.
type Report struct {
	Schema int    `json:"schema"`
	Name   string `json:"name,omitempty"`
	// Find is "most" or "least".
	Find    string   `json:"find"`
	Key     string   `json:"key"`
	Target  Target   `json:"target"`
	Answers []Answer `json:"answers"`
}

// Target is what a point must meet.
type Target struct {
	Latency    results.Time `json:"latency_us,omitempty"`
	Efficiency float64      `json:"efficiency,omitempty"`
	// Percentile is there if the runs have noise.
	Percentile int `json:"percentile,omitempty"`
}

// Answer is the best value where the other swept keys are as in Point.
type Answer struct {
	Point results.Point `json:"point"`
	// Value is null if nothing meets the target.
	Value any `json:"value"`
	// Safe is the best value that meets the target even at the high end of its
	// time's range, and Possible the best that does at the low end. Either may be null.
	Safe     any `json:"safe"`
	Possible any `json:"possible"`
	// Evidence is every value that was tried, in rising order.
	Evidence []Trial `json:"evidence"`
}

// Trial is one value, judged.
type Trial struct {
	Value      any          `json:"value"`
	Time       results.Time `json:"time_us"`
	Efficiency float64      `json:"efficiency,omitempty"`
	Meets      bool         `json:"meets"`
	// Range is that of Time.
	Range           *results.Range   `json:"range_us,omitempty"`
	EfficiencyRange *EfficiencyRange `json:"efficiency_range,omitempty"`
	// Open: the target is met at one end of the range, and missed at the other.
	Open bool `json:"open,omitempty"`
	// Uncertain: the target lies within the confidence interval of a noisy time.
	Uncertain bool `json:"uncertain,omitempty"`
	// Cliffs are the causes of a jump from the value before.
	Cliffs   []string `json:"cliffs,omitempty"`
	Error    string   `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	run *results.Run
}

// Check finds what would keep a file's goal from being answered, before anything runs.
func Check(file *scenarios.File) error {
	goal := file.Goal
	if goal == nil || goal.Latency == 0 && goal.Efficiency == 0 {
		return fmt.Errorf("%s: there is no target; give --latency or --efficiency, or add a line such as plan: {latency: 20us}", file.Path)
	}
	place := slices.Index(file.SweptKeys(), goal.Key)
	if place < 0 {
		return fmt.Errorf("%s: the values of %s to try must be swept, as in sweep: {%[2]s: FROM..TO} or --set %[2]s=FROM..TO", file.Path, goal.Key)
	}
	var valid *scenarios.Scenario
	for i := range file.Len() {
		c := results.Coordinate(file.Point(i)[place])
		if _, kind := c.Quantity(); kind == results.Name {
			return fmt.Errorf("%s: there is no most or least of %s, because %q is not a quantity", file.Path, goal.Key, c.Text())
		}
		if valid == nil {
			valid, _ = file.Scenario(i)
		}
	}
	switch {
	case valid == nil: // running reports why
	case goal.Efficiency > 0 && (valid.Measure != scenarios.Flow || !slices.ContainsFunc(valid.Steps, func(s scenarios.Step) bool { return s.IsCompute })):
		return fmt.Errorf("%s: only an application has an efficiency: give the scenario iterations and a step of compute", file.Path)
	case goal.Percentile != 50 && valid.Noise == nil:
		return fmt.Errorf("%s: a percentile needs noise, but the scenario has none", file.Path)
	case goal.Percentile != 50 && valid.Measure != scenarios.Flow && len(valid.Steps) > 1:
		return fmt.Errorf("%s: percentiles of separate steps do not add up; set iterations to run the steps as one application", file.Path)
	}
	return nil
}

// Decide judges the runs of a sweep, whose cliffs have been found.
func Decide(goal *scenarios.Goal, runs []results.Run) *Report {
	r := &Report{
		Schema: results.Schema, Name: runs[0].Name, Find: "most", Key: goal.Key,
		Target: Target{Latency: results.Time(goal.Latency), Efficiency: goal.Efficiency},
	}
	if goal.Least {
		r.Find = "least"
	}
	if slices.ContainsFunc(runs, func(run results.Run) bool { return run.Error == "" && run.Steps[0].Noise != nil }) {
		r.Target.Percentile = goal.Percentile
	}
	for _, line := range compare.Lines(compare.Each(runs), goal.Key) {
		answer := Answer{Point: line[0].Point.Without(goal.Key)}
		for _, run := range line {
			answer.Evidence = append(answer.Evidence, r.judge(run))
		}
		r.Answers = append(r.Answers, answer)
	}
	r.conclude()
	return r
}

func (r *Report) conclude() {
	for i := range r.Answers {
		a := &r.Answers[i]
		value := func(passes test) any {
			if best, _ := r.best(a, passes); best != nil {
				return best.Value
			}
			return nil
		}
		a.Value, a.Safe, a.Possible = value(meets), value(isSafe), value(isPossible)
	}
}

// inOrder is the evidence from the most modest value to the most ambitious.
func (r *Report) inOrder(a *Answer) []Trial {
	trials := slices.Clone(a.Evidence)
	if r.Find == "least" {
		slices.Reverse(trials)
	}
	return trials
}

// best is the last trial that passes a test, and beyond is the one after it. Either may be nil.
func (r *Report) best(a *Answer, passes test) (best, beyond *Trial) {
	trials := r.inOrder(a)
	for i := range slices.Backward(trials) {
		if passes(&trials[i]) {
			return &trials[i], beyond
		}
		beyond = &trials[i]
	}
	return nil, nil
}

// Unmet counts the answers in which nothing meets the target.
func (r *Report) Unmet() int {
	return len(slices.DeleteFunc(slices.Clone(r.Answers), func(a Answer) bool { return a.Value != nil }))
}

func (r *Report) judge(run *results.Run) Trial {
	t := Trial{Value: run.Point.Get(r.Key), Time: run.Time(), Error: run.Error, Warnings: run.Warnings, run: run}
	for i := range run.Steps {
		if run.Steps[i].Check == results.Wrong {
			t.Error = fmt.Sprintf("step %d gives a wrong result", i+1)
		}
	}
	for _, timed := range run.Times() {
		for _, cliff := range timed.Cliffs {
			if cliff.Key == r.Key {
				t.Cliffs = lists.AppendNew(t.Cliffs, cliff.Causes...)
			}
		}
	}
	if t.Error != "" {
		return t
	}

	t.Range = run.Range()
	efficiencyAt := run.Application.EfficiencyAt
	meetsAt := func(time results.Time) bool {
		return time <= cmp.Or(r.Target.Latency, time) && efficiencyAt(time) >= r.Target.Efficiency
	}
	if times := run.Times(); (len(times) == 1 || run.Application != nil) && times[0].Noise != nil {
		spread := times[len(times)-1].Noise
		p := map[int]results.Percentile{50: spread.P50, 95: spread.P95, 99: spread.P99}[r.Target.Percentile]
		t.Time, t.Range = p.Value, p.Range
		t.Uncertain = (p.Low == nil || meetsAt(*p.Low)) && (p.High == nil || !meetsAt(*p.High))
	}
	t.Efficiency, t.Meets = efficiencyAt(t.Time), meetsAt(t.Time)
	if t.Range != nil {
		t.Open = meetsAt(t.Range.Low) && !meetsAt(t.Range.High)
		if t.Efficiency > 0 {
			t.EfficiencyRange = &EfficiencyRange{Low: efficiencyAt(t.Range.High), High: efficiencyAt(t.Range.Low)}
		}
	}
	return t
}

func (r *Report) coordinate(t *Trial) results.Coordinate {
	return results.Coordinate{Key: r.Key, Value: t.Value}
}

func (r *Report) magnitude(t *Trial) float64 { return t.run.Point.Magnitude(r.Key) }
