package ranks

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// This file is Config.Background. A spare core serves the calls in flight, so they
// never slow the program's computation. The rank's clock is then that core's.
//
// While the program only computes and starts calls, it runs aside, on a time of
// its own. It waits for each computation as for a request, so that the calls go on.
// Its first other operation brings it back to the rank's clock.

// computesAside reports whether calls would move on during a computation that starts now.
func (s *recorder) computesAside() bool {
	if !s.env.config.Background || s.scheduling {
		return false
	}
	s.forgetEndedCalls()
	return len(s.calls) > 0
}

func (s *recorder) stepAside() { s.aside, s.checked = s.env.config.Background, len(s.ops) }

// follows is the flag for an operation that takes place at the program's own time.
func (s *recorder) follows() op {
	if s.aside && !s.scheduling && s.checkAside() {
		return follows
	}
	return 0
}

// checkAside looks at the operations since the last check. Doing that afterwards keeps the usual ones quick.
func (s *recorder) checkAside() bool {
	for s.aside && s.checked < len(s.ops) {
		o, _, _, words := decodeOp(s.ops, s.checked)
		switch s.checked += words; o & kindMask {
		case opMark, opStep, opLine, opProvide, opHold, opTrack, opFree, opStart, opComputeAside:
		default:
			s.aside = false
		}
	}
	return s.aside
}

// programTime is when an operation of the program takes place.
func (r *rank) programTime(o op) sim.Time {
	if o&follows != 0 {
		return r.rare.strands.asideUntil
	}
	return r.clock
}

func (r *rank) computeAside(o op, slot int32, d sim.Duration) {
	start := r.programTime(o)
	end := r.env.model.Compute(r.id, d, start)
	if end >= sim.Horizon {
		r.env.fail(ErrTooLong)
	}
	r.slots[slot], r.rare.strands.asideUntil = end, end
	if r.env.config.Trace == nil {
		return
	}
	r.noteRequest(slot, tracedRequest{trace.None, trace.Computed})
	if last := r.rare.computation; last != nil && last.end == start {
		start = last.start
	}
	r.rare.computation = &computation{start, end, r.step, r.line}
}

// computation is the last that a traced program did aside, with those that led up to it without a break.
type computation struct {
	start, end sim.Time
	step, line int32
}

// showComputation turns a wait into the computation that went on meanwhile, if one did.
func (r *rank) showComputation(wait *trace.Span) {
	if r.rare == nil || r.rare.computation == nil || wait.End > r.rare.computation.end {
		return
	}
	c := r.rare.computation
	wait.Activity, wait.Began, wait.Step, wait.Line = trace.Compute, c.start, c.step, c.line
}
