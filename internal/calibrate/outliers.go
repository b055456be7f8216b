package calibrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// A change of protocol or algorithm makes a step in a curve, and the sizes after it stay
// on the new line. An outlier is alone: the sizes on both sides agree that it is off.

// How many times slower or faster than expected an outlier is.
const (
	oddPair = 1.3
	// oddTail is for a network's longest messages. They set its bandwidth, and no protocol changes there.
	oddTail = 1.1
	// oddCollective is wide, since the library may choose a poor algorithm for just one size.
	oddCollective = 5
	oddRepeat     = 2
	// outgrowsCache is the most that the longest message in a node may slow down for that reason.
	outgrowsCache = 5
	// tailFrom is a size past the limits of all transports.
	tailFrom = sim.MiB
)

// mostNamed is how many outliers get a warning of their own.
const mostNamed = 10

// withoutOutliers leaves out the rows that the others contradict, and names them.
func withoutOutliers(rows []measured.Row) (kept []measured.Row, warnings []string) {
	expected := map[measured.Row]sim.Duration{}
	findAlongSizes(rows, expected)
	findAlongRanks(rows, expected)
	for _, row := range rows {
		time, isOdd := expected[row]
		if !isOdd {
			kept = append(kept, row)
		} else if len(warnings) < mostNamed {
			warnings = append(warnings, fmt.Sprintf("%s: left out an outlier: %s of %v took %v, but the rows around it point to about %v",
				row.Where, row.Benchmark(), row.Bytes, row.Time, time))
		}
	}
	if more := len(rows) - len(kept) - len(warnings); more > 0 {
		warnings = append(warnings, fmt.Sprintf("left out %d more outliers; was the machine busy with other work?", more))
	}
	return kept, warnings
}

// series is what the rows of one curve have in common.
type series struct {
	measured.Setup
	slowest bool
}

// findAlongSizes notes the expected time of each row that the other sizes, or its repeats, contradict.
func findAlongSizes(rows []measured.Row, expected map[measured.Row]sim.Duration) {
	for _, sizes := range lists.GroupBy(rows, func(row measured.Row) series {
		row.Bytes = 0
		return series{row.Setup, row.Slowest}
	}) {
		curve, tolerance := curveOf(sizes), float64(oddRepeat)
		if sizes[0].Kind == measured.Collective {
			tolerance = oddCollective
		}
		for i, repeats := range lists.GroupBy(sizes, func(row measured.Row) sim.Bytes { return row.Bytes }) {
			median := curve[i].Time
			time, medianIsOdd := expectedAt(curve, i, &repeats[0].Setup)
			for _, row := range repeats {
				switch {
				case medianIsOdd && (row.Time == median || factor(row.Time, time) > oddPair):
					expected[row] = time
				case !medianIsOdd && factor(row.Time, median) > tolerance:
					expected[row] = median
				}
			}
		}
	}
}

// findAlongRanks does the same for a collective that is far slower than on both fewer and more ranks.
func findAlongRanks(rows []measured.Row, expected map[measured.Row]sim.Duration) {
	for _, jobs := range lists.GroupBy(rows, func(row measured.Row) series {
		row.Ranks, row.Nodes, row.Waiting = 0, 0, 0
		return series{row.Setup, row.Slowest}
	}) {
		slices.SortStableFunc(jobs, func(a, b measured.Row) int { return cmp.Compare(a.Ranks, b.Ranks) })
		for i := 1; i+1 < len(jobs); i++ {
			fewer, this, more := jobs[i-1], jobs[i], jobs[i+1]
			isBetween := fewer.Ranks < this.Ranks && this.Ranks < more.Ranks && fewer.Nodes <= this.Nodes && this.Nodes <= more.Nodes
			// With no algorithm forced, the library may choose a poor one for just these ranks; but hardly for a barrier.
			isOneAlgorithm := this.Algorithm != "" || this.Bytes == 0
			if isBetween && isOneAlgorithm && this.Time > max(fewer.Time, more.Time).Scale(oddCollective) {
				expected[this] = (fewer.Time + more.Time) / 2
			}
		}
	}
}

// expectedAt is the time that the other samples point to, if sample i is an outlier.
func expectedAt(c machine.Curve, i int, s *measured.Setup) (expected sim.Duration, isOdd bool) {
	this, last, odd := c[i], len(c)-1, oddPair
	isNetwork := s.Kind != measured.Collective && s.Level == machine.Network
	if s.Kind == measured.Collective {
		odd = oddCollective
	}
	// on is the time for sample k on the line through samples a and b.
	on := func(a, b, k int) sim.Duration { return lineThrough(c[max(a, 0)], c[b], c[k].Size) }
	fits := func(a, b, k int, within float64) bool { return factor(on(a, b, k), c[k].Time) < within }
	switch {
	case last < 2:
		return 0, false
	case i == 0: // a longer message is not much faster
		return c[1].Time, c[2].Size < 2*sim.KiB && this.Time > max(c[1].Time, c[2].Time).Scale(odd) && factor(c[1].Time, c[2].Time) < odd
	case i == last:
		if !isNetwork {
			odd = max(odd, outgrowsCache)
		} else if i >= 3 && fits(i-3, i-2, i-1, 1.05) {
			odd = oddTail * oddTail // nothing comes after it to show a step, so it must be further off
		}
		isSettled := i >= 3 && this.Size >= tailFrom && c[i-1].Size >= tailFrom/2 && fits(i-3, i-2, i-1, oddPair)
		return on(i-2, i-1, i), isSettled && !fits(i-2, i-1, i, odd)
	}
	between, fromLeft := on(i-1, i+1, i), on(i-2, i-1, i)
	if isNetwork && this.Size >= tailFrom && i >= 2 && fits(i-2, i-1, i+1, oddTail) {
		return between, factor(this.Time, between) > oddTail && factor(this.Time, fromLeft) > oddTail
	}
	if this.Size > max(4*c[i-1].Size, 64) || c[i+1].Size > max(4*this.Size, 64) {
		// Much can happen between sizes that are far apart, but no message is far slower than a much longer one.
		return between, c[i+1].Size > 4*this.Size && this.Time > c[i+1].Time.Scale(odd) && c[i+1].Time >= c[i-1].Time
	}
	lines := []sim.Duration{between, fromLeft}
	if i == 1 && this.Size >= sim.KiB { // one sample shows no slope, so the time may well grow with the size
		lines = append(lines, lineThrough(machine.Sample{}, c[0], this.Size))
	}
	if i+2 <= last {
		lines = append(lines, on(i+1, i+2, i))
	} else if !fits(i-2, i-1, i+1, oddPair) {
		return 0, false
	}
	odd *= factor(between, fromLeft) // beside a step, less is known of what to expect
	// Noise only adds time, so a sample between two slow ones is not too fast.
	return between, this.Time > slices.Max(lines).Scale(odd) || i >= 2 && this.Time.Scale(odd) < min(slices.Min(lines), c[i-2].Time)
}

// lineThrough is the time at a size, on a straight line that does not fall with size beyond its two samples.
func lineThrough(a, b machine.Sample, size sim.Bytes) sim.Duration {
	if a.Size == b.Size {
		return a.Time
	}
	slope := float64(b.Time-a.Time) / float64(b.Size-a.Size)
	if size > b.Size {
		return b.Time + sim.Picoseconds(max(slope, 0)*float64(size-b.Size))
	} else if size < a.Size {
		slope = max(slope, 0)
	}
	return sim.Picoseconds(max(float64(a.Time)+slope*float64(size-a.Size), 1))
}

// factor is how many times the longer of two times is the shorter.
func factor(a, b sim.Duration) float64 { return float64(max(a, b)) / float64(max(min(a, b), 1)) }
