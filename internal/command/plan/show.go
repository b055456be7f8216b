package plan

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/export"
	"github.com/collsim/collsim/results/plot"
	"github.com/collsim/collsim/results/table"
)

func (t Target) String() string {
	var parts []string
	if t.Latency > 0 {
		parts = append(parts, "a time of at most "+t.Latency.String())
	}
	if t.Efficiency > 0 {
		parts = append(parts, "an efficiency of at least "+table.Percent(t.Efficiency))
	}
	text := strings.Join(parts, " and ")
	if t.Percentile > 0 {
		text += fmt.Sprintf(", at p%d", t.Percentile)
	}
	return text
}

// WriteText gives each answer's evidence, and then the answer in words.
func (r *Report) WriteText(w io.Writer, style table.Style) {
	if r.Name != "" {
		fmt.Fprintln(w, table.Plain(r.Name))
	}
	fmt.Fprintf(w, "The %s %s with %v\n", r.Find, table.Plain(r.Key), r.Target)
	for i := range r.Answers {
		a := &r.Answers[i]
		if fmt.Fprintln(w); len(a.Point) > 0 {
			fmt.Fprintf(w, "With %s:\n\n", table.Plain(a.Point.Text()))
		}
		r.evidence(a).Write(w, style)
		fmt.Fprintln(w)
		for _, sentence := range r.verdict(a) {
			fmt.Fprintln(w, table.Plain(sentence))
		}
	}
	if slices.ContainsFunc(r.Answers, func(a Answer) bool { return a.hasRanges() }) {
		fmt.Fprintf(w, "\n%s\n", rangeMeaning)
	}
}

func (r *Report) evidence(a *Answer) *table.Grid {
	g := &table.Grid{Columns: []table.Column{
		{Title: r.Key, Right: true}, {Title: "time", Right: true}, {Title: "range", Right: true},
		{Title: "efficiency", Right: true}, {Title: "range", Right: true}, {Title: "meets"}, {Title: "cliff"},
	}}
	for _, t := range a.Evidence {
		value, efficiency, verdict := r.coordinate(&t).Text(), "", "no"
		if t.Error != "" {
			first, _, _ := strings.Cut(t.Error, "\n")
			g.AddWithTail([]string{value}, "error: "+first)
			continue
		}
		if t.Efficiency > 0 {
			efficiency = fmt.Sprintf("%.2f%%", 100*t.Efficiency) // close trials differ only in the last digit
		}
		if t.Meets {
			verdict = "yes"
		}
		if t.Open {
			verdict += ", open"
		}
		if t.Uncertain {
			verdict += ", uncertain"
		}
		// Only what has a target shows its range.
		var timeRange, efficiencyRange string
		if r.Target.Latency > 0 {
			timeRange = t.Range.Text()
		}
		if r.Target.Efficiency > 0 {
			efficiencyRange = t.EfficiencyRange.text()
		}
		g.Add(value, t.Time.String(), timeRange, efficiency, efficiencyRange, verdict, strings.Join(t.Cliffs, "; "))
	}
	return g
}

func (r *Report) verdict(a *Answer) (sentences []string) {
	best, beyond := r.best(a, meets)
	if best == nil {
		return append(r.nothingMeets(a), r.doubts(a)...)
	}
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	say("Answer: %s.", r.describe(best))
	var missed []string
	for _, t := range r.inOrder(a) {
		if t.Value == best.Value {
			break
		} else if !t.Meets {
			missed = append(missed, r.coordinate(&t).Text())
		}
	}
	if missed != nil {
		say("Not every value on the way meets the target; these do not: %s.", strings.Join(missed, ", "))
	}
	if best.Uncertain || beyond != nil && beyond.Uncertain {
		say("The target is within a confidence interval there; more repetitions would settle it.")
	}
	switch {
	case beyond == nil:
		say("That is the end of the sweep, so values beyond it may meet the target too.")
	case r.Key == "ranks" && math.Abs(r.magnitude(beyond)-r.magnitude(best)) > 1:
		low, high := int(min(r.magnitude(best), r.magnitude(beyond))), int(max(r.magnitude(best), r.magnitude(beyond)))
		say("Only these values were tried. To look closer: --set 'ranks=%d..%d step %d'", low, high, max((high-low)/8, 1))
	}
	return append(sentences, r.doubts(a)...)
}

func (r *Report) nothingMeets(a *Answer) []string {
	ran := slices.DeleteFunc(slices.Clone(a.Evidence), func(t Trial) bool { return t.Error != "" })
	if len(ran) == 0 {
		return []string{"Nothing meets the target: every value failed."}
	}
	// How many times too slow a trial is, by the harder of the targets.
	miss := func(t Trial) float64 {
		factor := r.Target.Efficiency / max(t.Efficiency, math.SmallestNonzeroFloat32)
		if r.Target.Latency > 0 {
			return max(factor, float64(t.Time)/float64(r.Target.Latency))
		}
		return factor
	}
	closest := ran[0]
	for _, t := range ran {
		if miss(t) < miss(closest) {
			closest = t
		}
	}
	return []string{"Nothing meets the target. The closest is " + r.describe(&closest) + "."}
}

func (r *Report) name(t *Trial) string { return r.Key + " " + r.coordinate(t).Text() }

func (r *Report) describe(t *Trial) string {
	text := fmt.Sprintf("%s, which takes %v", r.name(t), t.Time)
	if t.Efficiency > 0 {
		text += " at an efficiency of " + table.Percent(t.Efficiency)
	}
	return text
}

// WriteCSV gives a row for each trial.
func (r *Report) WriteCSV(w io.Writer) error {
	var header []string
	for _, c := range r.Answers[0].Point {
		header = append(header, "point."+c.Key)
	}
	rows := [][]string{append(header, "point."+r.Key, "time_us", "efficiency", "meets", "uncertain", "answer", "cliff", "error",
		"range_low_us", "range_high_us", "efficiency_low", "efficiency_high", "open", "safe", "possible", "warnings")}
	hasWarnings := false
	for _, a := range r.Answers {
		for _, t := range a.Evidence {
			var row []string
			for _, c := range a.Point {
				row = append(row, export.Cell(c.Value))
			}
			var time, efficiency any
			if t.Error == "" {
				time = t.Time
			}
			if t.Efficiency > 0 {
				efficiency = t.Efficiency
			}
			ends := make([]any, 4)
			if t.Range != nil {
				ends[0], ends[1] = t.Range.Low, t.Range.High
			}
			if e := t.EfficiencyRange; e != nil {
				ends[2], ends[3] = e.Low, e.High
			}
			judged := []any{t.Value, time, efficiency, t.Meets, t.Uncertain, t.Value == a.Value, strings.Join(t.Cliffs, "; "), t.Error}
			for _, cell := range slices.Concat(judged, ends, []any{t.Open, t.Value == a.Safe, t.Value == a.Possible, strings.Join(t.Warnings, "; ")}) {
				row = append(row, export.Cell(cell))
			}
			rows, hasWarnings = append(rows, row), hasWarnings || len(t.Warnings) > 0
		}
	}
	if !hasWarnings { // as in the CSV of run
		for i, row := range rows {
			rows[i] = row[:len(row)-1]
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// Charts draw the evidence against each target.
func (r *Report) Charts() (charts []plot.Chart) {
	var runs []*results.Run
	trials := map[*results.Run]Trial{}
	for _, a := range r.Answers {
		for _, t := range a.Evidence {
			if t.Error == "" {
				runs, trials[t.run] = append(runs, t.run), t
			}
		}
	}
	add := func(target float64, axis plot.Axis, value func(Trial) plot.Point) {
		if target == 0 || runs == nil {
			return
		}
		for _, chart := range plot.Over(runs, r.Key, plot.Measure{Axis: axis, Of: func(run *results.Run) (plot.Point, bool) {
			point := value(trials[run])
			// With two targets, each chart marks only what its own leaves open.
			point.Cliff, point.Open = trials[run].Cliffs != nil, trials[run].Open && point.Low <= target && target <= point.High
			return point, true
		}}) {
			chart.Target = target
			charts = append(charts, chart)
		}
	}
	add(r.Target.Latency.Microseconds(), plot.Axis{Label: "time", Unit: plot.Microseconds}, func(t Trial) plot.Point { return plot.TimePoint(t.Time, t.Range) })
	add(r.Target.Efficiency, plot.Axis{Label: "parallel efficiency", Unit: plot.Fraction}, func(t Trial) plot.Point {
		point := plot.Point{Y: t.Efficiency}
		if e := t.EfficiencyRange; e != nil {
			point.Low, point.High = e.Low, e.High
		}
		return point
	})
	return plot.Selection(charts, len(charts))
}
