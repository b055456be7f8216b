package ranks

import (
	"slices"
	"unsafe"

	"github.com/collsim/collsim/sim"
)

// This file is the program's side of calls in flight; progress.go is the actor's.

// Calls in flight take their tags in turn from the highest quarter.
const (
	callTags     = (MaxTag + 1) / 4
	firstCallTag = MaxTag + 1 - callTags
)

// Start begins a non-blocking call, and returns when its first round is posted. Wait ends it.
//
// The schedule is ordinary blocking code. It is written down at once, as libnbc does, so
// it cannot ask what has happened: no WaitAny or RecvAny. Its Comm has a tag of its own,
// so all ranks of the communicator must start their calls in the same order.
func (c Comm) Start(schedule func(Comm)) Request {
	s := c.recorder
	if s.scheduling {
		c.Failf("starts a non-blocking call inside another")
	}
	c.tag = s.nextTag(c.group)
	s.forgetEndedCalls()
	if slices.ContainsFunc(s.calls, func(other startedCall) bool { return other.channel == c.channel() }) {
		c.Failf("starts %d non-blocking calls on one communicator while an earlier one is in flight", callTags)
	}

	request, footprint, wasTracked := s.acquire(), s.footprint, s.holdsFrom == 0
	call := s.recordAside(func() { schedule(c) })
	// The call may outlast the step. If its buffers are large enough to matter, it takes their account along.
	if !wasTracked && s.footprint >= s.holdsFrom {
		s.holdsFrom = 0
		s.emit(opTrack, 0, 0, int64(footprint))
	}
	// The call may use its slots at any time until it is waited for, so nothing else can.
	free := len(s.freeSlots) - s.survey(call)
	s.calls = append(s.calls, startedCall{request, c.channel(), slices.Clone(s.freeSlots[free:])})
	s.freeSlots = s.freeSlots[:free]
	s.emit(opStart|s.follows()|s.attach(operands{call: call}), request.slot, 0, 0)
	s.stepAside()
	return request
}

// startedCall is what the program remembers of a call in flight.
type startedCall struct {
	request Request
	channel uint32
	slots   []int32
}

// scheduler is the part of a recorder that deals with calls in flight.
type scheduler struct {
	calls      []startedCall
	started    map[uint32]uint32 // how many calls, by the communicator's context
	scheduling bool              // operations now go into a schedule
	spareOps   []op
	// aside: the program has only computed and started calls, up to ops[checked]; see aside.go.
	aside   bool
	checked int
}

func (s *recorder) nextTag(g *Group) uint32 {
	if s.started == nil {
		s.started = map[uint32]uint32{}
	}
	s.started[g.context]++
	return firstCallTag + s.started[g.context]%callTags
}

// forgetEndedCalls frees the slots of the calls that have been waited for.
func (s *recorder) forgetEndedCalls() {
	s.calls = slices.DeleteFunc(s.calls, func(call startedCall) bool {
		if s.pending(call.request) {
			return false
		}
		s.freeSlots = append(s.freeSlots, call.slots...)
		return true
	})
}

// recordAside writes down a whole schedule, apart from the program's own operations.
func (s *recorder) recordAside(schedule func()) *strand {
	call := &strand{channel: s.channel, step: s.step, line: s.line}
	ops, operands, window := s.ops, s.operands, s.window
	s.ops, s.operands, s.scheduling = s.spareOps[:0], nil, true
	schedule()
	s.env.reserve(sim.Bytes(len(s.ops)) * sim.Bytes(unsafe.Sizeof(op(0))))
	call.ops, call.operands, s.spareOps = slices.Clone(s.ops), s.operands, s.ops
	s.ops, s.operands, s.window, s.scheduling = ops, operands, window, false
	s.channel, s.step, s.line = call.channel, call.step, call.line
	return call
}

// widenWindow makes room for more of a schedule, which cannot be handed over in parts.
func (s *recorder) widenWindow() {
	s.env.reserve(sizeOf(s.ops) + sizeOf(s.operands))
	s.window *= 2
}

// survey finds where a schedule's first round ends, and returns how many slots it uses.
// Free slots are a stack, so those are the top ones.
func (s *recorder) survey(call *strand) (slots int) {
	open := 0
	for at := 0; at < len(call.ops); {
		o, slot, _, words := decodeOp(call.ops, at)
		switch kind := o & kindMask; {
		case kind == opWait:
			open--
		case o&thenWait != 0:
			slots = max(slots, open+1)
		case kind == opSend || kind == opReceive:
			open++
			slots = max(slots, open)
		}
		if o&thenWait != 0 && call.firstRound == 0 && !s.env.config.Background {
			call.ops[at] &^= thenWait
			call.firstRound, call.firstWait = int32(at+words), slot
		}
		at += words
	}
	if open != 0 {
		s.failf("ends a non-blocking call without waiting for %d of its requests", open)
	}
	return slots
}
