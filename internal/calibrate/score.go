package calibrate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim"
)

// Error is |predicted / measured - 1| over some rows.
type Error struct {
	Rows   int     `json:"rows"`
	Median float64 `json:"median_error"`
	P90    float64 `json:"p90_error"`
	// Bias is the median of predicted / measured - 1: above 0, predictions are too slow.
	Bias float64 `json:"bias"`
}

// Group is the error of one benchmark, or of one range of its sizes.
type Group struct {
	Benchmark string `json:"benchmark"`
	Sizes     string `json:"sizes"`
	Error
}

// Picks counts the points at which several algorithms were measured, and those
// at which the one predicted to be best was within PickTolerance of the best.
type Picks struct {
	Points int `json:"points"`
	Good   int `json:"within_10_percent"`
}

// PickTolerance is how much slower than the best algorithm a good pick may be.
const PickTolerance = 0.1

// Ranges says how good the ranges are.
type Ranges struct {
	// Held is the share of measurements that lie in their range.
	Held float64 `json:"held"`
	// Span is the median of high / low.
	Span float64 `json:"median_span"`
}

// RangesOf scores the rows that have a range and a measurement.
func RangesOf(all []Prediction) Ranges {
	var held float64
	var spans []float64
	for i := range all {
		if p := &all[i]; p.Low > 0 && p.Time > 0 {
			spans = append(spans, float64(p.High)/float64(p.Low))
			if p.Low <= p.Time && p.Time <= p.High {
				held++
			}
		}
	}
	if spans == nil {
		return Ranges{}
	}
	return Ranges{held / float64(len(spans)), quantile(0.5, spans)}
}

// Summary says how good predictions are.
type Summary struct {
	Error
	Ranges Ranges  `json:"ranges,omitzero"`
	Picks  Picks   `json:"best_algorithm"`
	Groups []Group `json:"groups"`
}

// AllSizes is what a Group of a whole benchmark has for its sizes.
const AllSizes = "all"

var sizeRanges = []struct {
	name  string
	below sim.Bytes
}{
	{"under 1 KiB", sim.KiB}, {"1 to 16 KiB", 16 * sim.KiB}, {"16 to 256 KiB", 256 * sim.KiB},
	{"256 KiB to 4 MiB", 4 * sim.MiB}, {"4 MiB and more", math.MaxInt64},
}

// Summarize scores the rows that have both times.
func Summarize(all []Prediction) Summary {
	all = slices.DeleteFunc(slices.Clone(all), func(p Prediction) bool { return p.Err != nil || p.Time == 0 })
	s := Summary{Error: errorOf(all), Ranges: RangesOf(all), Picks: picksOf(all), Groups: []Group{}}
	for _, benchmark := range lists.GroupBy(all, func(p Prediction) string { return p.Benchmark() }) {
		name := benchmark[0].Benchmark()
		s.Groups = append(s.Groups, Group{name, AllSizes, errorOf(benchmark)})
		slices.SortStableFunc(benchmark, func(a, b Prediction) int { return cmp.Compare(a.Bytes, b.Bytes) })
		if ranges := lists.GroupBy(benchmark, sizeRange); len(ranges) > 1 {
			for _, rows := range ranges {
				s.Groups = append(s.Groups, Group{name, sizeRange(rows[0]), errorOf(rows)})
			}
		}
	}
	return s
}

func sizeRange(p Prediction) string {
	i := 0
	for p.Bytes >= sizeRanges[i].below {
		i++
	}
	return sizeRanges[i].name
}

func errorOf(all []Prediction) Error {
	if len(all) == 0 {
		return Error{}
	}
	signed, absolute := make([]float64, len(all)), make([]float64, len(all))
	for i, p := range all {
		signed[i] = float64(p.Predicted)/float64(p.Time) - 1
		absolute[i] = math.Abs(signed[i])
	}
	return Error{len(all), quantile(0.5, absolute), quantile(0.9, absolute), quantile(0.5, signed)}
}

// quantile sorts values.
func quantile(p float64, values []float64) float64 {
	slices.Sort(values)
	return stat.Quantile(p, stat.Empirical, values, nil)
}

// picksOf leaves out the library's own choice, which repeats one of the algorithms.
func picksOf(all []Prediction) Picks {
	type point struct {
		measured.Setup
		slowest bool
	}
	forced := slices.DeleteFunc(slices.Clone(all), func(p Prediction) bool { return p.Algorithm == "" && p.Component == "" })
	var picks Picks
	for _, rivals := range lists.GroupBy(forced, func(p Prediction) point {
		at := point{p.Setup, p.Slowest}
		at.Algorithm, at.Component, at.Knobs = "", "", measured.Knobs{}
		return at
	}) {
		if !slices.ContainsFunc(rivals, func(p Prediction) bool { return p.Setup != rivals[0].Setup }) {
			continue
		}
		ours := slices.MinFunc(rivals, func(a, b Prediction) int { return cmp.Compare(a.Predicted, b.Predicted) })
		best := slices.MinFunc(rivals, func(a, b Prediction) int { return cmp.Compare(a.Time, b.Time) })
		if picks.Points++; ours.Time <= best.Time.Scale(1+PickTolerance) {
			picks.Good++
		}
	}
	return picks
}
