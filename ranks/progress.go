package ranks

import (
	"slices"

	"github.com/collsim/collsim/sim"
)

// This file is how a rank's actor shares its one CPU between its program and its
// calls in flight. Each is a strand of operations. A strand runs until it must
// wait; then the one that has been able to go on for longest takes its place.
//
//	program   start ─ compute ─────────── wait ··················· next step
//	call      round 1 ··················· round 2 ··· round 3 ─┘
//
// So a call moves on only while the program waits, as in the real library. Under
// Config.Background a computation counts as a wait too: see aside.go.

// strand is a list of operations, and how far the rank has come in it. The rank
// itself holds these fields for the strand that is running.
type strand struct {
	ops        []op
	operands   []operands
	pages      *pages
	next       int32
	awaiting   int32
	channel    uint32
	step, line int32

	// Of a call:
	whole      []op  // while ops is only the first round
	request    int32 // the slot that its end completes
	firstRound int32 // how many of ops Start posts before it returns; 0 once it has
	firstWait  int32 // the slot that the call then waits for
}

// strands are those of a rank that has calls in flight.
type strands struct {
	program    strand
	calls      []*strand // from the oldest
	running    *strand
	asideUntil sim.Time  // how far the program has come; see aside.go
	footprint  sim.Bytes // the largest since the first of the calls started
}

// startCall turns from the program to a new call.
func (r *rank) startCall(o op, call *strand, request int32) {
	if r.rare.strands == nil {
		r.rare.strands = new(strands)
	}
	all := r.rare.strands
	if !r.hasCalls {
		r.hasCalls, all.running, all.footprint = true, &all.program, r.rare.pages.footprint()
	}
	all.asideUntil, r.slots[request] = r.programTime(o), sim.Never
	call.request, call.awaiting, call.pages = request, noSlot, r.rare.pages
	all.calls = append(all.calls, call)
	r.turnTo(call)
	if call.firstRound > 0 {
		call.whole, r.ops = r.ops, r.ops[:call.firstRound]
	}
}

// inCall reports whether the running strand is a call.
func (r *rank) inCall() bool { return r.hasCalls && r.rare.strands.running != &r.rare.strands.program }

// leaveCall turns back to the program from a call that has posted its first round, or has ended.
func (r *rank) leaveCall() {
	all := r.rare.strands
	call := all.running
	if call.firstRound > 0 {
		r.ops, r.awaiting, call.firstRound = call.whole, call.firstWait, 0
		r.turnTo(&all.program)
		return
	}
	r.slots[call.request] = r.clock
	r.turnTo(&all.program)
	all.calls = slices.DeleteFunc(all.calls, func(other *strand) bool { return other == call })
	if r.hasCalls = len(all.calls) > 0; !r.hasCalls && all.footprint > 0 {
		r.hold(r.rare.pages.footprint())
	}
}

// takeTurns is for a running strand that waits until some time. It turns to the
// strand that can go on first, and returns when that is.
func (r *rank) takeTurns(until sim.Time) sim.Time {
	all := r.rare.strands
	if all.running.firstRound > 0 { // Start has not returned yet
		return until
	}
	readyAt := func(s *strand) sim.Time {
		if s == all.running {
			return until
		}
		return r.readyAt(s)
	}
	first, soonest := &all.program, readyAt(&all.program)
	for _, call := range slices.Backward(all.calls) {
		if at := readyAt(call); at <= soonest {
			first, soonest = call, at
		}
	}
	if first != all.running {
		r.turnTo(first)
	}
	return soonest
}

// readyAt is when a saved strand can go on, as far as that is known.
func (r *rank) readyAt(s *strand) sim.Time {
	if s.awaiting != noSlot {
		return r.slots[s.awaiting]
	}
	if int(s.next) < len(s.ops) {
		switch s.ops[s.next] & kindMask {
		case opSend:
			return r.env.model.NextSend(r.id, r.clock)
		case opWaitAny:
			return r.slots[r.firstDone(s.operands[0].slots)]
		}
	}
	return r.clock
}

// turnTo saves the running strand, and loads another.
func (r *rank) turnTo(s *strand) {
	last := r.rare.strands.running
	last.ops, last.operands, last.pages = r.ops, r.rare.operands, r.rare.pages
	last.next, last.awaiting, last.channel, last.step, last.line = r.next, r.awaiting, r.channel, r.step, r.line

	r.ops, r.rare.operands, r.rare.pages = s.ops, s.operands, s.pages
	r.next, r.awaiting, r.channel, r.step, r.line = s.next, s.awaiting, s.channel, s.step, s.line
	r.rare.strands.running = s
}
