package plot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/compare"
)

// Charts chooses the pictures of a document's runs: for each sweep, the map of
// algorithms if it covers ranks and size, and then curves. Of more panels or
// curves than a picture holds, it takes an even selection and says so. The
// algorithms of the usual component go by their names alone.
func Charts(runs []results.Run, usual string) (charts []Chart) {
	total := 0
	for _, sweep := range results.Sweeps(runs) {
		done := slices.DeleteFunc(compare.Each(sweep), func(r *results.Run) bool { return r.Error != "" })
		if len(done) == 0 {
			continue
		}
		keys := varyingKeys(done)
		if len(keys) == 0 {
			charts, total = append(charts, stepsOf(done[0])), total+1
			continue
		}
		maps := algorithmMaps(done, keys, usual)
		charts, total = append(charts, spaced(maps, MaxCharts/2)...), total+len(maps)
		key := across(done, keys)
		all := measures(done, key)
		share := max((MaxCharts-len(charts))/len(all), 1)
		for _, m := range all {
			panels := Over(done, key, m)
			total += len(panels)
			for _, curves := range spaced(panels, share) {
				charts = append(charts, curves)
			}
		}
	}
	return Selection(charts, total)
}

// Selection is as many of the charts as a picture holds. If that is fewer than
// the total that there are to draw, a line above them says so.
func Selection(charts []Chart, total int) []Chart {
	if charts = spaced(charts, MaxCharts); len(charts) == total {
		return charts
	}
	return append([]Chart{Heading(fmt.Sprintf("Only %d of %d panels are drawn. To see the others, narrow the sweep.", len(charts), total))}, charts...)
}

// spaced picks at most n items, evenly from the first to the last.
func spaced[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/max(n-1, 1)]
	}
	return picked
}

// values are those that a key takes, in rising order if they have one.
func values(runs []*results.Run, key string) (all []results.Coordinate, kind results.Quantity) {
	seen := map[any]bool{}
	for _, r := range runs {
		if value := r.Point.Get(key); !seen[value] {
			seen[value], all = true, append(all, results.Coordinate{Key: key, Value: value})
		}
	}
	for _, c := range all {
		_, own := c.Quantity()
		if own == results.Name {
			return all, own
		}
		kind = max(kind, own) // a time of 0 has no unit
	}
	slices.SortFunc(all, func(a, b results.Coordinate) int {
		return cmp.Compare(results.Point{a}.Magnitude(key), results.Point{b}.Magnitude(key))
	})
	return all, kind
}

func varyingKeys(runs []*results.Run) (keys []string) {
	for _, c := range runs[0].Point {
		if slices.ContainsFunc(runs, func(r *results.Run) bool { return r.Point.Get(c.Key) != c.Value }) {
			keys = append(keys, c.Key)
		}
	}
	return keys
}

// across is the key for the horizontal axis: the one with most values, of those that have an order.
func across(runs []*results.Run, keys []string) string {
	merit := func(key string) int {
		all, kind := values(runs, key)
		if kind == results.Name || strings.HasSuffix(key, "algorithm") {
			return len(all) - len(runs)
		}
		return len(all)
	}
	return slices.MaxFunc(keys, func(a, b string) int { return merit(a) - merit(b) })
}

// Measure is something to draw of each run.
type Measure struct {
	Title string
	Axis
	// Of gives all of a point but its X, or false if the run has no such value.
	Of func(*results.Run) (Point, bool)
}

// mostStepsApart is the most collectives of a scenario that get panels of their own.
const mostStepsApart = 4

func measures(runs []*results.Run, key string) (all []Measure) {
	first := runs[0]
	if first.Application != nil {
		of := func(label string, unit Unit, value func(*results.Application) Point) Measure {
			return Measure{Axis: Axis{Label: label, Unit: unit}, Of: func(r *results.Run) (Point, bool) {
				if r.Application == nil {
					return Point{}, false
				}
				return value(r.Application), true
			}}
		}
		all = timeMeasures(runs, key, len(first.Steps), "", "time per iteration")
		if first.Application.Efficiency > 0 {
			all = append(all, of("parallel efficiency", Fraction, efficiencyOf))
		}
		return append(all, of("share of communication", Fraction, func(a *results.Application) Point { return Point{Y: a.CommunicationShare} }))
	}
	steps := collectiveSteps(first)
	if len(steps) == 0 || len(steps) > mostStepsApart {
		return []Measure{{Axis: Axis{Label: "time of all steps", Unit: Microseconds}, Of: func(r *results.Run) (Point, bool) {
			return TimePoint(r.Time(), r.Range()), true
		}}}
	}
	for _, step := range steps {
		all = append(all, timeMeasures(runs, key, step, stepTitle(first, step), "max latency")...)
	}
	return all
}

func efficiencyOf(a *results.Application) Point {
	point := Point{Y: a.Efficiency}
	if a.Range.IsWide() {
		point.Low, point.High = a.EfficiencyAt(a.Range.High), a.EfficiencyAt(a.Range.Low)
	}
	return point
}

func collectiveSteps(r *results.Run) (steps []int) {
	for i := range r.Steps {
		if r.Steps[i].IsCall() {
			steps = append(steps, i)
		}
	}
	return steps
}

func stepTitle(r *results.Run, step int) string {
	if len(r.Steps) == 1 {
		return ""
	}
	if r.Point.Get("collective") != nil {
		return fmt.Sprintf("step %d", step+1)
	}
	return fmt.Sprintf("step %d, %s", step+1, r.Steps[step].Collective)
}

// timeMeasures are of one of a run's Times, and of its tail and ratio if it has them.
func timeMeasures(runs []*results.Run, key string, index int, title, label string) (all []Measure) {
	add := func(label string, unit Unit, value func(results.Timed) (Point, bool)) {
		m := Measure{title, Axis{Label: label, Unit: unit}, func(r *results.Run) (Point, bool) {
			if times := r.Times(); index < len(times) {
				return value(times[index])
			}
			return Point{}, false
		}}
		if slices.ContainsFunc(runs, func(r *results.Run) bool { _, has := m.Of(r); return has }) {
			all = append(all, m)
		}
	}
	add(label, Microseconds, func(t results.Timed) (Point, bool) {
		point := TimePoint(t.Time, t.Range)
		point.Cliff = slices.ContainsFunc(t.Cliffs, func(c results.Cliff) bool { return c.Key == key })
		return point, true
	})
	add(label+", p99", Microseconds, func(t results.Timed) (Point, bool) {
		if t.Noise == nil {
			return Point{}, false
		}
		return TimePoint(t.Noise.P99.Value, t.Noise.P99.Range), true
	})
	add("time over the baseline's", Number, func(t results.Timed) (Point, bool) {
		if t.Ratio == nil {
			return Point{}, false
		}
		return Point{Y: *t.Ratio}, true
	})
	return all
}

// readableSeries is the most curves in a panel before a key is given panels instead.
const readableSeries = 14

// Over draws a measure over one key of a sweep, with a curve for each setting of
// the others. If those are many, the first of them get panels.
func Over(runs []*results.Run, key string, m Measure) (charts []Curves) {
	all, kind := values(runs, key)
	x := Axis{Label: key, Unit: map[results.Quantity]Unit{results.Size: Bytes, results.Duration: Microseconds, results.Rate: BytesPerSecond}[kind]}
	positions := map[any]float64{}
	for i, c := range all {
		switch positions[c.Value], _ = c.Quantity(); kind {
		case results.Name:
			positions[c.Value], x.Names = float64(i), append(x.Names, c.Text())
		case results.Duration:
			positions[c.Value] /= 1e6
		default:
		}
	}

	inLegend := slices.DeleteFunc(varyingKeys(runs), func(k string) bool { return k == key })
	var inTitle []string
	panels := [][]*results.Run{runs}
	for len(inLegend) > 1 && len(compare.Groups(panels[0], key)) > readableSeries {
		next := max(slices.IndexFunc(inLegend, func(k string) bool { return !isChoice(k) }), 0)
		inTitle, inLegend = append(inTitle, inLegend[next]), slices.Delete(inLegend, next, next+1)
		panels = compare.Groups(runs, append(slices.Clone(inLegend), key)...)
	}
	for _, panel := range panels {
		lines := compare.Groups(panel, key)
		chart := Curves{Title: title(panel[0], m.Title, inTitle), X: x, Y: m.Axis, Omitted: max(len(lines)-MaxSeries, 0)}
		for _, line := range spaced(lines, MaxSeries) {
			series := Series{Name: strings.TrimPrefix(line[0].Point.Only(inLegend...).Text(), "algorithm ")}
			for _, r := range line {
				if point, has := m.Of(r); has {
					point.X = positions[r.Point.Get(key)]
					series.Points = append(series.Points, point)
				}
			}
			if series.Points != nil {
				chart.Series = append(chart.Series, series)
			}
		}
		if chart.Series != nil {
			charts = append(charts, chart)
		}
	}
	return charts
}

func title(r *results.Run, subject string, keys []string) string {
	name := r.Name
	// The name must not crowd out what tells one panel from the next.
	if r.Point.Get("name") != nil || len(keys) > 0 && len(name+subject+r.Point.Only(keys...).Text())+4 > longestText {
		name = ""
	}
	parts := []string{name, subject, r.Point.Only(keys...).Text()}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// stepsOf is the chart of a run that is not part of a sweep.
func stepsOf(r *results.Run) Curves {
	chart := Curves{Title: r.Name, X: Axis{Label: "step"}, Y: Axis{Label: "latency", Unit: Microseconds}, Series: []Series{{Name: "max"}, {Name: "avg"}, {Name: "min"}}}
	for i, step := range r.Steps {
		chart.X.Names = append(chart.X.Names, fmt.Sprintf("%d %s", i+1, step.Collective))
		for s, point := range []Point{TimePoint(step.Latency.Max, step.Range), TimePoint(step.Latency.Avg, nil), TimePoint(step.Latency.Min, nil)} {
			point.X = float64(i)
			chart.Series[s].Points = append(chart.Series[s].Points, point)
		}
	}
	return chart
}
