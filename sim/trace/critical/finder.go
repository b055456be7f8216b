package critical

import (
	"sort"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// Finder finds paths in one trace.
type Finder struct {
	trace *trace.Trace
	// byRank has each rank's spans that take time, in order, as indices into the trace.
	byRank [][]int32
	// receiving is how long each message held its receiver's CPU.
	receiving []sim.Duration
}

// NewFinder indexes the trace of a run that has ended.
func NewFinder(t *trace.Trace) *Finder {
	f := &Finder{trace: t, byRank: make([][]int32, t.Ranks), receiving: make([]sim.Duration, len(t.Messages))}
	for i, s := range t.Spans {
		if s.End == s.Start {
			continue
		}
		f.byRank[s.Rank] = append(f.byRank[s.Rank], int32(i))
		if s.Activity == trace.Receive {
			f.receiving[s.Message] = s.End - s.Start
		}
	}
	return f
}

// Run is the path from the first thing that any rank did to the last.
func (f *Finder) Run() Path {
	last := f.lastToEnd(sim.Never)
	if last == nil {
		return Path{}
	}
	start := last.Start
	for _, spans := range f.byRank {
		if len(spans) > 0 {
			start = min(start, f.trace.Spans[spans[0]].Start)
		}
	}
	return f.between(last.Rank, start, last.End, nil)
}

// Slowest is the path of the rank that stays longest, so its length is the step's greatest latency.
func (f *Finder) Slowest(stays []Stay) Path {
	slowest := 0
	for rank, stay := range stays {
		if stay.length() > stays[slowest].length() {
			slowest = rank
		}
	}
	return f.Through(stays, slowest)
}

// Stay is a rank's time in a step.
type Stay struct{ Entered, Left sim.Time }

func (s Stay) length() sim.Duration { return s.Left - s.Entered }

// Through is the path of one rank through a step, given the stays of all. It
// begins with Waiting if it leads back to a rank that entered later.
func (f *Finder) Through(stays []Stay, rank int) Path {
	return f.between(int32(rank), stays[rank].Entered, stays[rank].Left, stays)
}

// spanAt is the span in which a rank spent the moment just before t, or nil.
func (f *Finder) spanAt(rank int32, t sim.Time) *trace.Span {
	if s := f.lastBegun(rank, t); s != nil && s.End >= t {
		return s
	}
	return nil
}

func (f *Finder) lastBegun(rank int32, before sim.Time) *trace.Span {
	spans := f.byRank[rank]
	i := sort.Search(len(spans), func(i int) bool { return f.trace.Spans[spans[i]].Start >= before })
	if i == 0 {
		return nil
	}
	return &f.trace.Spans[spans[i-1]]
}

// lastToEnd is the span that ends last of all that begin before t, or nil.
func (f *Finder) lastToEnd(before sim.Time) *trace.Span {
	var last *trace.Span
	for rank := range f.byRank {
		if s := f.lastBegun(int32(rank), before); s != nil && (last == nil || s.End > last.End) {
			last = s
		}
	}
	return last
}
