package ranks

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/trace"
)

// tracedRequest says what a wait for a request is a wait for.
type tracedRequest struct {
	message int32
	cause   trace.Cause // NoCause for a spin, whose message is a write
}

func (r *rank) traceRequest(slot int32, id messageID, cause trace.Cause) {
	if r.env.config.Trace != nil {
		r.noteRequest(slot, tracedRequest{r.env.cargo.at(id).traced, cause})
	}
}

func (r *rank) traceSpin(slot, write int32) {
	if r.env.config.Trace != nil {
		r.noteRequest(slot, tracedRequest{write, trace.NoCause})
	}
}

func (r *rank) noteRequest(slot int32, request tracedRequest) {
	*grownTo(&r.extra().requests, slot) = request
}

func (r *rank) traceCompletion(slot int32, id messageID, at sim.Time) {
	if t := r.env.config.Trace; t != nil {
		t.Messages[r.env.cargo.at(id).traced].Completed = at
		r.traceRequest(slot, id, trace.Delivery)
	}
}

// traceHandling notes when the rank starts on a message, and how long it has waited for it.
func (r *rank) traceHandling(id messageID, start sim.Time) {
	traced := r.env.cargo.at(id).traced
	r.env.config.Trace.Messages[traced].Handled = start
	if start > r.clock {
		r.spend(trace.Span{Activity: trace.Wait, Cause: trace.Arrival, Message: traced}, start)
	}
}

// waitUntil ends a wait for the rank's own request, or for its sending port.
func (r *rank) waitUntil(t sim.Time) {
	recording := r.env.config.Trace
	if recording == nil {
		r.clock = t
		return
	}
	slot := r.awaiting
	if slot == noSlot && r.ops[r.next]&kindMask == opWaitAny {
		slot = r.firstDone(r.rare.operands[0].slots)
	}
	// A wait for the port is followed at once by the send, which is the next message.
	request := tracedRequest{int32(len(recording.Messages)), trace.SendingPort}
	if slot != noSlot {
		request = r.rare.requests[slot]
	}
	if request.cause == trace.NoCause {
		r.spend(trace.Span{Activity: trace.Spin, Message: trace.None, Write: request.message}, t)
		return
	}
	r.spend(trace.Span{Activity: trace.Wait, Cause: request.cause, Message: request.message}, t)
}

func (r *rank) sendTraced(id messageID, m *message) cost.Departure {
	env := r.env
	t := env.config.Trace
	record := trace.Message{Src: m.Src, Dst: m.Dst, Step: r.step, Line: r.line, Bytes: m.Bytes, Sent: r.clock}
	departure := env.model.Send(&m.Message, r.clock, &record.Flight)
	record.Left, record.Arrived, record.Rendezvous = min(departure.Free, departure.Arrival), departure.Arrival, m.Rendezvous

	traced := int32(len(t.Messages))
	t.Messages = append(t.Messages, record)
	env.cargo.at(id).traced, m.notes = traced, tracedNote
	r.traceRequest(m.sendSlot, id, trace.SendDone)
	r.spend(trace.Span{Activity: trace.Send, Message: traced, Bytes: m.Bytes}, departure.Free)
	return departure
}

func (r *rank) receiveTraced(id messageID, m *message, now sim.Time) cost.Leg {
	env := r.env
	traced := env.cargo.at(id).traced
	record := &env.config.Trace.Messages[traced]
	leg := env.model.Receive(&m.Message, now, &record.Transfer)
	record.Delivered = leg.End

	// The busy legs of a message make one span, which is written when they end.
	if leg.Busy {
		r.setClock(leg.End)
	}
	if leg.Busy && leg.Last || !leg.Busy && r.busyWith == id {
		end := r.clock
		r.clock = record.Handled
		r.spend(trace.Span{Activity: trace.Receive, Message: traced, Bytes: m.Bytes}, end)
	}
	return leg
}

func (r *rank) traceMove(move trace.Move) {
	if t := r.env.config.Trace; t != nil {
		move.Rank, move.Step, move.Line = r.id, r.step, r.line
		if move.Motion == trace.Unpacked {
			move.Step = r.stepOfReceive(move.Message)
		}
		t.Moves = append(t.Moves, move)
	}
}

// stepOfReceive is the step that takes a traced message. With calls in flight, that may not be the one that waits.
func (r *rank) stepOfReceive(message int32) int32 {
	if r.hasCalls {
		return r.env.config.Trace.Messages[message].Step
	}
	return r.step
}
