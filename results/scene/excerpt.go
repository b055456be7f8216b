package scene

import (
	"slices"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
	"github.com/collsim/collsim/sim/trace/critical"
)

// excerpt is the part of a trace that a scene shows.
type excerpt struct {
	*results.Recording
	seating
	step       int
	reduces    bool
	start, end sim.Time
	path       critical.Path
	receivedAt []sim.Time // by message: the end of its Receive span
}

func newExcerpt(subject Subject) *excerpt {
	r := subject.Run.Recording
	x := &excerpt{Recording: r, step: subject.Step}
	if x.step == WholeRun {
		x.path = critical.NewFinder(r.Trace).Run()
		for _, step := range r.Steps {
			x.end = max(x.end, step.End)
		}
		return x
	}

	call := &r.Calls[x.step]
	x.start, x.end, x.reduces = slices.Min(call.Entered), slices.Max(call.Left), subject.Run.RecordedSteps()[x.step].Op != ""
	if x.failed() {
		x.end = x.lastSignOfLife()
		x.end += max((x.end-x.start)/2, sim.Nanosecond) // room to show who is stuck
		return x
	}
	stays := make([]critical.Stay, r.Trace.Ranks)
	for rank := range stays {
		stays[rank] = critical.Stay{Entered: call.Entered[rank], Left: call.Left[rank]}
	}
	x.path = critical.NewFinder(r.Trace).Slowest(stays)
	return x
}

func (x *excerpt) failed() bool { return x.Attempted != nil }

func (x *excerpt) lastSignOfLife() sim.Time {
	last := x.start
	for i := range x.Trace.Spans {
		if s := &x.Trace.Spans[i]; x.hasSpan(s) {
			last = max(last, s.End)
		}
	}
	for i := range x.Trace.Messages {
		if m := &x.Trace.Messages[i]; x.hasMessage(m) {
			last = max(last, m.Arrived, m.Delivered)
		}
	}
	return last
}

// has reports whether what a rank did in a step, at a time, is in the scene.
func (x *excerpt) has(step, rank int32, at sim.Time) bool {
	return x.step == WholeRun || int(step) == x.step && at >= x.Calls[step].Entered[rank]
}

func (x *excerpt) hasSpan(s *trace.Span) bool {
	if s.Start == s.End && s.Message != trace.None { // it may belong to the barrier before the call
		return x.hasMessage(&x.Trace.Messages[s.Message])
	}
	return x.has(s.Step, s.Rank, s.Start)
}

func (x *excerpt) hasMessage(m *trace.Message) bool { return x.has(m.Step, m.Src, m.Sent) }

func (x *excerpt) hasMove(m *trace.Move) bool { return m.Bytes > 0 && x.has(m.Step, m.Rank, m.At) }

// local is a time of the trace as a time of the scene.
func (x *excerpt) local(t sim.Time) sim.Time { return min(max(t, x.start), x.end) - x.start }
