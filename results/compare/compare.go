// Package compare sets the points of a sweep against each other. It reads only
// what is saved, so merged shards give what one run does.
package compare

import (
	"cmp"
	"slices"

	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/results"
)

// Annotate works out the ratios and the cliffs of whole sweeps.
func Annotate(runs []results.Run) {
	for _, sweep := range results.Sweeps(runs) {
		all := Each(sweep)
		for _, r := range all {
			for _, timed := range r.Times() {
				timed.Ratio, timed.Cliffs = nil, nil
			}
		}
		addRatios(all)
		for _, key := range results.SweptKeys(sweep[:1]) {
			if key == "ranks" || key == "nodes" || IsLength(key) {
				for _, line := range Lines(all, key) {
					addCliffs(slices.DeleteFunc(line, func(r *results.Run) bool { return r.Error != "" }), key)
				}
			}
		}
	}
}

// Each points to each run.
func Each(runs []results.Run) []*results.Run {
	all := make([]*results.Run, len(runs))
	for i := range runs {
		all[i] = &runs[i]
	}
	return all
}

// Groups gathers the runs that differ only in the given keys, in order of appearance.
func Groups(runs []*results.Run, keys ...string) [][]*results.Run {
	return lists.GroupBy(runs, func(r *results.Run) string { return r.Point.Without(keys...).String() })
}

// Lines are the Groups of one key, each in rising order of its value.
func Lines(runs []*results.Run, key string) [][]*results.Run {
	lines := Groups(runs, key)
	for _, line := range lines {
		slices.SortStableFunc(line, func(a, b *results.Run) int { return cmp.Compare(a.Point.Magnitude(key), b.Point.Magnitude(key)) })
	}
	return lines
}

func addRatios(runs []*results.Run) {
	first := slices.IndexFunc(runs, func(r *results.Run) bool { return r.Baseline != nil })
	if first < 0 {
		return
	}
	baseline := runs[first].Baseline
	var keys []string
	for _, c := range baseline {
		keys = append(keys, c.Key)
	}
	for _, group := range Groups(runs, keys...) {
		base := slices.IndexFunc(group, func(r *results.Run) bool {
			return !slices.ContainsFunc(baseline, func(c results.Coordinate) bool { return r.Point.Get(c.Key) != c.Value })
		})
		if base < 0 {
			continue
		}
		against := group[base].Times()
		for _, r := range group {
			times := r.Times()
			for i := 0; i < len(times) && len(times) == len(against); i++ {
				if against[i].Time > 0 {
					times[i].Ratio = new(float64(times[i].Time) / float64(against[i].Time))
				}
			}
		}
	}
}
