package run

import (
	"math/bits"
	"slices"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace/critical"
)

// stopwatch turns marks into latencies.
type stopwatch struct {
	elapsed []sim.Duration // by rank, over the timed calls of its current step
	stride  int            // if steps take turns, each has its own part of elapsed, this far apart
	steps   []timing
	ends    []sim.Time // each rank's latest mark, if steps overlap
}

// timing is of the ranks' total times in a step.
type timing struct {
	results.Interval
	entered, left   []sim.Time        // by rank, in a traced run
	stays           [][]critical.Stay // by rank and timed call, for the critical path
	slowest         int
	least, most     sim.Duration
	sumHigh, sumLow uint64 // a million ranks' times can overflow 64 bits
	ranks, skippers uint64 // that are done with the step
}

func newStopwatch(s *scenarios.Scenario, ranks int) stopwatch {
	unstarted := timing{Interval: results.Interval{Start: sim.Never}, least: sim.Never}
	w := stopwatch{steps: slices.Repeat([]timing{unstarted}, len(s.Steps))}
	if overlaps(s) {
		w.ends = make([]sim.Time, ranks)
	}
	if iterations(s) > 1 || w.ends != nil {
		w.stride = ranks
	}
	w.elapsed = make([]sim.Duration, ranks+w.stride*(len(s.Steps)-1))
	for i := 0; s.Bottleneck && i < len(w.steps); i++ {
		w.steps[i].stays = make([][]critical.Stay, ranks)
	}
	return w
}

func (w *stopwatch) mark(rank, mark int, at sim.Time) {
	t, elapsed := &w.steps[mark/markKinds], &w.elapsed[mark/markKinds*w.stride+rank]
	if t.stays != nil {
		t.noteStay(rank, mark%markKinds == enters, at)
	}
	if w.ends != nil {
		w.ends[rank] = max(w.ends[rank], at)
	}
	if t.left != nil {
		t.left[rank] = at
	}
	switch mark % markKinds {
	case enters:
		*elapsed -= at
		t.Start = min(t.Start, at)
		if t.entered != nil {
			t.entered[rank], t.left[rank] = at, sim.Never
		}
	case leaves:
		*elapsed += at
	case leavesForGood:
		total := *elapsed + at
		if *elapsed = 0; total > t.most {
			t.slowest = rank
		}
		t.End, t.least, t.most = max(t.End, at), min(t.least, total), max(t.most, total)
		var carry uint64
		t.sumLow, carry = bits.Add64(t.sumLow, uint64(total), 0)
		t.sumHigh += carry
		t.ranks++
	case skipsForGood:
		*elapsed, t.End = 0, max(t.End, at)
		t.skippers++
	}
}

// end is when the last rank left the last of its steps.
func (w *stopwatch) end() (end sim.Time) {
	for i := range w.steps {
		end = max(end, w.steps[i].End)
	}
	return end
}

// meanEnd is when a mean rank did.
func (w *stopwatch) meanEnd() sim.Time {
	var sum float64
	for _, end := range w.ends {
		sum += float64(end)
	}
	return sim.Time(sum / float64(len(w.ends)))
}

// latency is per call, given how many were timed.
func (t *timing) latency(calls int) results.Latency {
	mean, _ := bits.Div64(t.sumHigh, t.sumLow, t.ranks*uint64(calls))
	n := sim.Duration(calls)
	return results.Latency{Min: results.Time(t.least / n), Avg: results.Time(mean), Max: results.Time(t.most / n)}
}
