package plot

import (
	"slices"
	"strings"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/compare"
)

// isChoice reports whether a swept key chooses how a collective is carried out.
func isChoice(key string) bool {
	return slices.ContainsFunc([]string{"algorithm", "component", "segment_size", "segmentsize", "fanout", "radix", "max_requests"},
		func(end string) bool { return strings.HasSuffix(key, end) })
}

// algorithmMaps show the algorithm over ranks and size: the fastest that gives a
// right result if the sweep tries several, and otherwise the one that runs.
func algorithmMaps(runs []*results.Run, keys []string, usual string) (charts []Chart) {
	length := slices.IndexFunc(keys, compare.IsLength)
	steps := collectiveSteps(runs[0])
	if length < 0 || !slices.Contains(keys, "ranks") || len(steps) > mostStepsApart {
		return nil
	}
	choices := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !isChoice(key) })
	inMap := append([]string{"ranks", keys[length]}, choices...)
	inTitle := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(inMap, key) })
	for _, step := range steps {
		var last Map
		for _, panel := range compare.Groups(runs, inMap...) {
			m, subject := winners(panel, keys[length], choices, step, usual), "fastest algorithm"
			if len(choices) == 0 {
				if subject = "algorithm that runs"; slices.EqualFunc(m.Winners, last.Winners, slices.Equal) {
					continue // selection seldom depends on the machine
				}
			}
			m.Title, last = title(panel[0], strings.TrimPrefix(stepTitle(panel[0], step)+", "+subject, ", "), inTitle), m
			charts = append(charts, m)
		}
	}
	return charts
}

func winners(runs []*results.Run, length string, choices []string, step int, usual string) Map {
	axis := func(key string) (Axis, map[any]int) {
		a, places := Axis{Label: key}, map[any]int{}
		all, _ := values(runs, key)
		for i, c := range all {
			a.Names, places[c.Value] = append(a.Names, c.Text()), i
		}
		return a, places
	}
	x, columns := axis(length)
	y, rows := axis("ranks")
	m := Map{X: x, Y: y}
	for range y.Names {
		m.Winners = append(m.Winners, make([]string, len(x.Names)))
	}
	for _, rivals := range compare.Groups(runs, choices...) {
		var best *results.Step
		for _, r := range rivals {
			if step < len(r.Steps) && r.Steps[step].Check != results.Wrong && (best == nil || r.Steps[step].Latency.Max < best.Latency.Max) {
				best = &r.Steps[step]
			}
		}
		if at := rivals[0].Point; best != nil {
			m.Winners[rows[at.Get("ranks")]][columns[at.Get(length)]] = nameOf(best, usual)
		}
	}
	return m
}

func nameOf(s *results.Step, usual string) string {
	name := s.Algorithm
	if s.Component != usual {
		name = s.Component + " " + name
	}
	if s.SegmentSize > 0 {
		name += ", " + s.SegmentSize.String() + " segments"
	}
	return name
}
