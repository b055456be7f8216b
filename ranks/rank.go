package ranks

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

const noSlot = -1

// rank is the state of one MPI process. Only its own actor reads or changes it.
//
// Its clock may be ahead of the world's: the rank runs on through whatever
// touches nothing shared, and sleeps only where others could interfere.
type rank struct {
	env    *environment
	clock  sim.Time // when its CPU is next free
	wakeAt sim.Time // of the last wake-up that it asked for

	ops   []op
	slots []sim.Time // when each request is complete; Never if not yet known
	rare  *rareState

	id       int32
	next     int32 // its place in ops
	channel  uint32
	awaiting int32 // the slot that it is blocked on

	oldest             receive   // older than all that are in posted
	posted, unexpected messageID // short lists; see matching.go
	ready              fifo      // messages that it will take when it next waits
	busyWith           messageID // the message whose transfer holds its CPU

	step, line int32
	finished   bool
	outOfCache bool
	hasCalls   bool // in flight; see progress.go
	// inStep: it may not run ahead freely, because it shares resources, or
	// because it has made a send whose end it learns from the receiver.
	inStep bool
}

// rareState is what most ranks of a large run never need.
type rareState struct {
	recorder    *recorder // while the program has more to say
	operands    []operands
	backlog     *backlog
	pages       *pages
	expected    []target // of the receive in each request slot
	strands     *strands
	computation *computation
	// The trace's message for the request in each slot.
	requests []tracedRequest
}

func (r *rank) extra() *rareState {
	if r.rare == nil {
		r.rare = new(rareState)
	}
	return r.rare
}

// start forgets the last program, and begins the next.
func (r *rank) start(at sim.Time) {
	env, id := r.env, r.id
	*r = rank{}
	r.env, r.id, r.clock, r.wakeAt, r.awaiting = env, id, at, sim.Never, noSlot
	r.inStep = !env.traits.Private
	s := env.takeRecorder(id)
	if !r.fetch(s) {
		return
	}
	whole := s.finished
	r.advance()
	if whole { // the next rank gets the recorder
		r.keepRest()
		env.releaseRecorder(s)
	}
}

// keepRest copies what the program has yet to do out of the recorder.
func (r *rank) keepRest() {
	if r.inCall() {
		defer r.turnTo(r.rare.strands.running)
		r.turnTo(&r.rare.strands.program)
	}
	left := r.ops[r.next:]
	r.ops, r.next = r.env.opArena.take(len(left)), 0
	copy(r.ops, left)
	if r.rare != nil {
		r.rare.operands = slices.Clone(r.rare.operands)
	}
}

// handle takes one event, then does all that the rank can do.
func (r *rank) handle(e *sim.Event) {
	switch kind, subject := decodeEvent(e.What); kind {
	case messageArrives:
		r.arrive(subject)
	case legEnds:
		r.continueReceive(subject, e.At)
	case sendCompletes:
		r.slots[subject] = e.At
	case wakeUp:
		if subject != noMessage {
			r.endSpin(subject, e.At)
		}
	}
	r.advance()
}

func (r *rank) status() status {
	s := status{finished: r.finished, step: r.step, line: r.line, awaiting: r.awaiting}
	if !r.finished && r.awaiting == noSlot { // it waits for any of several
		s.awaiting = r.rare.operands[0].slots[0]
	}
	if r.oldest.open && r.oldest.slot == s.awaiting {
		s.receive = r.oldest
	}
	return s
}

// advance alternates between the rank's own operations and, while those wait,
// the messages that are ready. On a tie, its own operation goes first.
func (r *rank) advance() {
	env := r.env
	for r.busyWith == noMessage && !r.finished && env.failure == nil {
		until, waiting := r.blocked()
		if !waiting {
			if until, waiting = r.execute(); !waiting {
				return
			}
		}
		if r.hasCalls {
			if until = r.takeTurns(until); until <= r.clock {
				continue
			}
		}
		now := env.queue.Now()
		if r.ready.head != noMessage {
			if start := env.model.NextReceive(r.id, max(r.clock, now)); start < until {
				// An acknowledgement may yet let the rank use the idle time before start.
				// With no such time the message goes first, as it does in LogGOPSim.
				if r.inStep && start > now && (!env.traits.Private || start > r.clock) {
					r.sleepUntil(start)
					return
				}
				id := r.ready.pop(env)
				if env.config.Trace != nil {
					r.traceHandling(id, start)
				}
				r.clock = start
				r.continueReceive(id, start)
				continue
			}
		}
		if until > now {
			r.sleepUntil(until)
			return
		}
		r.waitUntil(until)
	}
}

// mustWaitFor reports whether using shared resources at time t would jump their queues.
func (r *rank) mustWaitFor(t sim.Time) bool { return !r.env.traits.Private && t > r.env.queue.Now() }

func (r *rank) sleepUntil(t sim.Time) {
	if t != sim.Never && t != r.wakeAt {
		r.wakeAt = t
		r.notify(r.id, t, wakeUp, noMessage)
	}
}

// blocked reports whether the rank still waits for a request, and until when.
func (r *rank) blocked() (until sim.Time, waiting bool) {
	if r.awaiting != noSlot && r.slots[r.awaiting] > r.clock {
		return r.slots[r.awaiting], true
	}
	r.awaiting = noSlot
	return 0, false
}

// execute carries out operations until one cannot start. If the rank is then
// idle, it returns the time at which the wait ends, as far as that is known.
func (r *rank) execute() (until sim.Time, waiting bool) {
	env := r.env
	for {
		ops, at := r.ops, int(r.next)
		if uint(at) >= uint(len(ops)) {
			if r.inCall() {
				r.leaveCall()
				if until, waiting = r.blocked(); waiting {
					return until, true
				}
			} else if !r.refill() {
				return 0, false
			}
			continue
		}

		o, slot, amount, words := decodeOp(ops, at)
		var extra *operands
		if o&withOperands != 0 {
			extra = &r.rare.operands[0]
		}
		switch kind := o & kindMask; kind {
		case opSend:
			if start := env.model.NextSend(r.id, r.clock); start > r.clock {
				return start, true
			}
			if r.mustWaitFor(r.clock) {
				r.sleepUntil(r.clock)
				return 0, false
			}
			r.send(o, slot, sim.Bytes(amount), extra)
		case opReceive:
			r.postReceive(o, slot, sim.Bytes(amount), extra)
		case opWait: // its flag does the waiting
		case opWaitAny:
			if r.inStep && r.clock > env.queue.Now() {
				r.sleepUntil(r.clock)
				return 0, false
			}
			first := r.firstDone(extra.slots)
			if r.slots[first] > r.clock {
				return r.slots[first], true
			}
			r.rare.recorder.answer = int(first)
		case opStart:
			call := extra.call
			r.dropOperands()
			r.next = int32(at + words)
			r.startCall(o, call, slot)
			continue
		case opComputeAside:
			r.computeAside(o, slot, sim.Duration(amount))
		case opMark:
			env.config.OnMark(int(r.id), int(amount), r.programTime(o))
		case opChannel:
			r.channel = uint32(o.peer())<<tagBits | uint32(amount)
		case opHold, opTrack, opFree, opAim, opWrite, opExpect:
			r.executePages(o, slot, sim.Bytes(amount))
		case opCopyShared, opCombineShared, opSet, opAdd, opAwait:
			if !r.executeShared(o, slot, amount, extra) {
				return 0, false
			}
		case opCopy, opCombine:
			if r.outOfCache && r.mustWaitFor(r.clock) {
				r.sleepUntil(r.clock)
				return 0, false
			}
			fallthrough
		default:
			r.executeLocal(kind, slot, amount, extra)
		}
		if r.next = int32(at + words); extra != nil {
			r.dropOperands()
		}
		if o&thenWait != 0 && r.slots[slot] > r.clock {
			r.awaiting = slot
			return r.slots[slot], true
		}
	}
}

func (r *rank) dropOperands() {
	r.rare.operands[0] = operands{} // lets go of the memory
	r.rare.operands = r.rare.operands[1:]
}

// executeLocal carries out an operation that concerns no other rank.
func (r *rank) executeLocal(kind op, moreRuns int32, amount int64, extra *operands) {
	env, n := r.env, sim.Bytes(amount)
	switch kind {
	case opCopy:
		r.occupy(trace.Copy, env.model.Work(r.id, trace.Copy, n, r.clock)+env.traits.WorkStart.Scale(float64(moreRuns)+1), n)
	case opCombine:
		r.occupy(trace.Reduce, env.model.Work(r.id, trace.Reduce, n, r.clock)+env.traits.WorkStart, n)
	case opCompute:
		r.occupy(trace.Compute, env.model.Compute(r.id, sim.Duration(amount), r.clock), 0)
	case opStep:
		r.step = int32(amount)
	case opLine:
		r.line = int32(amount)
	}
	switch {
	case extra == nil:
	case extra.strides != nil:
		r.touchRuns(extra, n)
	default:
		r.touch(kind, extra, n)
	}
}

// firstDone is the first of the slots that is complete, or else the one known
// to complete soonest.
func (r *rank) firstDone(slots []int32) int32 {
	first := slots[0]
	for _, slot := range slots {
		if r.slots[slot] <= r.clock {
			return slot
		}
		if r.slots[slot] < r.slots[first] {
			first = slot
		}
	}
	return first
}

// refill fetches more operations from the program, or reports that there are none.
func (r *rank) refill() bool {
	if r.rare != nil && r.rare.recorder != nil {
		s := r.rare.recorder
		if !s.finished {
			return r.fetch(s)
		}
		r.rare.recorder = nil
		r.env.releaseRecorder(s)
	}
	r.finished = true
	r.env.finish(r.clock)
	return false
}

// fetch takes a window of operations, and reports false if the run has failed.
func (r *rank) fetch(s *recorder) bool {
	if !s.record() {
		return false
	}
	if more := len(s.serials) - len(r.slots); r.slots == nil {
		r.slots = r.env.slotArena.take(more)
	} else if more > 0 {
		r.slots = append(r.slots, make([]sim.Time, more)...)
	}
	r.ops, r.next = s.ops, 0
	if !s.finished {
		r.extra().recorder = s
	}
	if len(s.operands) > 0 {
		r.extra().operands = s.operands
	}
	return true
}

// occupy keeps the rank's CPU busy with local work.
func (r *rank) occupy(what trace.Activity, until sim.Time, n sim.Bytes) {
	if until > r.clock {
		r.spend(trace.Span{Activity: what, Message: trace.None, Bytes: n}, until)
	}
}

// spend moves the rank's clock on, and puts the span into the trace.
func (r *rank) spend(span trace.Span, until sim.Time) {
	if t := r.env.config.Trace; t != nil {
		span.Rank, span.Step, span.Line, span.Start, span.End = r.id, r.step, r.line, r.clock, until
		if span.Activity == trace.Receive || span.Cause == trace.Arrival {
			span.Step = r.stepOfReceive(span.Message)
		}
		if span.Activity == trace.Wait {
			r.showComputation(&span)
		}
		t.Spans = append(t.Spans, span)
	}
	r.setClock(until)
}

func (r *rank) setClock(t sim.Time) {
	if t >= sim.Horizon {
		r.env.fail(ErrTooLong)
		t = sim.Horizon
	}
	r.clock = t
}

func (r *rank) failf(format string, args ...any) {
	r.env.fail(&RankError{Rank: int(r.id), Step: int(r.step), Line: int(r.line), Text: fmt.Sprintf(format, args...)})
}
