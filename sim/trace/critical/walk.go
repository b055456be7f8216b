package critical

import (
	"slices"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// walk goes back in time. It stays on a rank while that was busy, and at a wait
// follows whatever ended it.
type walk struct {
	*Finder
	rank       int32
	now, start sim.Time
	pieces     []Piece // latest first
}

// between is the path that leads to a rank at the time end, back to the time
// start. With stays, it goes no further on a rank than to its entering.
func (f *Finder) between(rank int32, start, end sim.Time, stays []Stay) Path {
	w := walk{Finder: f, rank: rank, now: end, start: start}
	// Messages that take no time could lead round in a circle.
	for hops := 0; w.now > start; hops++ {
		before, s := w.now, f.spanAt(w.rank, w.now)
		switch {
		case hops > f.trace.Ranks, stays != nil && (s == nil || w.now <= stays[w.rank].Entered):
			w.back(w.idle(f.spanAt(rank, end).Step), start)
		case s == nil:
			w.crossPause()
		default:
			w.cross(s)
		}
		if w.now < before {
			hops = 0
		}
	}
	slices.Reverse(w.pieces)
	return Path{w.pieces}
}

// back charges the time from to until now to a piece, and moves there.
func (w *walk) back(piece Piece, to sim.Time) {
	if to = max(to, w.start); to < w.now {
		piece.Start, piece.End, w.now = to, w.now, to
		w.pieces = append(w.pieces, piece)
	}
}

func (w *walk) idle(step int32) Piece {
	return Piece{Category: Waiting, Rank: w.rank, Message: trace.None, Step: step}
}

// crossPause leaves a rank that was doing nothing at all. That happens where
// all ranks enter a step together, when the last has left the one before.
func (w *walk) crossPause() {
	last := w.lastToEnd(w.now)
	if last == nil {
		w.back(w.idle(trace.None), w.start)
		return
	}
	w.back(w.idle(last.Step), last.End)
	w.rank = last.Rank
}

func (w *walk) cross(s *trace.Span) {
	piece := Piece{Rank: s.Rank, Message: s.Message, Step: s.Step}
	switch s.Activity {
	case trace.Receive:
		w.crossTransfer(s.Message)
		piece.Category = Overhead
	case trace.Wait:
		w.crossWait(s, piece)
		return
	case trace.Spin:
		w.crossSpin(s, piece)
		return
	case trace.Flag:
		if write := &w.trace.Writes[s.Write]; write.Atomic {
			w.crossWrite(write)
		}
		piece.Category = Overhead
	case trace.Send:
		piece.Category = Overhead
	case trace.Copy:
		piece.Category = Copying
	case trace.Reduce:
		piece.Category = Reducing
	case trace.Compute:
		w.crossComputation(s, piece)
		return
	}
	w.back(piece, s.Start)
}

// crossComputation follows either a computation, or a call in flight that waited during it.
func (w *walk) crossComputation(s *trace.Span, piece Piece) {
	piece.Category = Computing
	switch s.Cause {
	case trace.NoCause:
		w.back(piece, s.Start)
	case trace.Computed:
		w.back(piece, s.Began)
	default:
		piece.Step = w.trace.Messages[s.Message].Step
		w.crossWait(s, piece)
	}
}

func (w *walk) crossWait(s *trace.Span, piece Piece) {
	switch s.Cause {
	case trace.SendingPort:
		piece.Category, piece.Resource = Queueing, "sender's port"
		w.back(piece, s.Start)
	case trace.SendDone:
		w.crossSend(s.Message)
	case trace.Delivery:
		w.crossTransfer(s.Message)
	default:
		arrived := w.trace.Messages[s.Message].Arrived
		piece.Category, piece.Resource = Queueing, "receiver's port"
		if w.back(piece, max(arrived, s.Start)); arrived > s.Start {
			w.crossFlight(s.Message)
		}
	}
}

// crossSend follows a message back from when its sender knew it to be complete.
func (w *walk) crossSend(id int32) {
	m := &w.trace.Messages[id]
	acknowledgement := Piece{Category: Latency, Rank: trace.None, Message: id, Step: m.Step}
	switch {
	case w.now <= m.Arrived || w.now < m.Handled:
		w.back(acknowledgement, m.Arrived)
		w.crossFlight(id)
	case m.Completed > m.Delivered: // the data was there before its receive
		w.back(acknowledgement, m.Completed)
		w.rank = m.Dst
	default:
		w.back(acknowledgement, m.Delivered)
		w.crossTransfer(id)
	}
}

// crossFlight follows a message back from its arrival to its sender.
func (w *walk) crossFlight(id int32) {
	m := &w.trace.Messages[id]
	piece := Piece{Category: Latency, Rank: trace.None, Message: id, Step: m.Step}
	w.crossLedger(piece, &m.Flight, m.Arrived, m.Left)
	w.back(piece, m.Left)
	w.rank = m.Src
}

// crossTransfer follows a message back to when its receiver started on it.
func (w *walk) crossTransfer(id int32) {
	m := &w.trace.Messages[id]
	piece := Piece{Category: Latency, Rank: m.Dst, Message: id, Step: m.Step}
	w.back(piece, m.Delivered)
	w.crossLedger(piece, &m.Transfer, m.Delivered, m.Handled)
	w.back(piece, m.Handled+w.receiving[id])
	piece.Category = Overhead
	w.back(piece, m.Handled)
	w.rank = m.Dst
}

// crossLedger charges the wire time and queueing of a stretch, as its last part.
func (w *walk) crossLedger(piece Piece, ledger *trace.Ledger, end, start sim.Time) {
	end -= ledger.Wire
	piece.Category = Wire
	w.back(piece, max(end, start))
	for _, delay := range ledger.Queued {
		end -= delay.Time
		piece.Category, piece.Resource = Queueing, delay.Resource
		w.back(piece, max(end, start))
	}
}

// crossSpin follows a flag back to its writer, unless it was written in time.
func (w *walk) crossSpin(s *trace.Span, piece Piece) {
	piece.Category = Latency
	if s.Write == trace.None || w.trace.Writes[s.Write].Visible <= s.Start {
		w.back(piece, s.Start)
		return
	}
	write := &w.trace.Writes[s.Write]
	w.back(piece, write.Visible)
	w.crossWrite(write)
}

func (w *walk) crossWrite(write *trace.Write) {
	piece := Piece{Category: Latency, Rank: write.Rank, Message: trace.None, Step: write.Step}
	w.back(piece, write.Issued+write.Queued)
	piece.Category, piece.Resource = Queueing, "flag's cache line"
	w.back(piece, write.Issued)
	w.rank = write.Rank
}
