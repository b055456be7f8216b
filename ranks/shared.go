package ranks

import (
	"fmt"

	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/trace"
)

// executeShared carries out an operation on a segment, and reports false if the
// rank must first wait for the world's clock. Under no model may it run ahead
// here: what it finds in the segment depends on all that happened before.
//
// A spin is a request like any other, which the write that ends it completes.
func (r *rank) executeShared(o op, slot int32, amount int64, at *operands) bool {
	if r.clock > r.env.queue.Now() {
		r.sleepUntil(r.clock)
		return false
	}
	switch kind := o & kindMask; kind {
	case opCopyShared:
		r.transfer(opCopy, trace.Copy, at, sim.Bytes(amount))
	case opCombineShared:
		r.transfer(opCombine, trace.Reduce, at, sim.Bytes(amount))
	case opAwait:
		word := at.to.segment().Word(at.to.offset)
		r.slots[slot] = word.Await(shmmodel.Waiter{Rank: r.id, Request: slot, Value: int32(amount), OrMore: o&orMore != 0}, r.clock)
		r.traceSpin(slot, word.LastWrite)
	default:
		r.writeWord(at.to, int32(amount), kind == opAdd)
	}
	return true
}

func (r *rank) transfer(kind op, what trace.Activity, o *operands, n sim.Bytes) {
	env := r.env
	var read, written cost.Misses
	ready := r.clock
	if from := o.from.segment(); from != nil {
		read = from.Read(r.id, o.from.offset, n)
		ready = from.FirstLine(r.id, read, r.clock)
	}
	if to := o.to.segment(); to != nil {
		written = to.Write(r.id, o.to.offset, n)
	}
	local := env.model.Work(r.id, what, n, r.clock)
	r.occupy(what, env.shared.Transfer(r.id, read, written, r.clock, ready, local), n)
	r.touch(kind, o, n)
}

func (r *rank) writeWord(at address, value int32, atomic bool) {
	env, word, now := r.env, at.segment().Word(at.offset), r.clock
	var timing shmmodel.Timing
	if atomic {
		timing = word.Add(r.id, value, now)
	} else {
		timing = word.Set(r.id, value, now)
	}
	if t := env.config.Trace; t != nil {
		word.LastWrite = int32(len(t.Writes))
		t.Writes = append(t.Writes, trace.Write{
			Rank: r.id, Step: r.step, Line: r.line, Word: at.place(), Value: word.Value(), Atomic: atomic,
			Issued: now, Queued: timing.Queued, Visible: timing.Visible,
		})
	}
	if timing.Free > now {
		r.spend(trace.Span{Activity: trace.Flag, Message: trace.None, Write: word.LastWrite}, timing.Free)
	}
	word.Wake(func(waiter shmmodel.Waiter, seen sim.Time) {
		id, notice := env.newMessage()
		*notice = message{recvSlot: waiter.Request, line: word.LastWrite}
		r.notify(waiter.Rank, seen, wakeUp, id)
	})
}

// endSpin takes the notice that another rank has written what this one waits for.
func (r *rank) endSpin(id messageID, seen sim.Time) {
	notice := r.env.messages.at(id)
	slot, write := notice.recvSlot, notice.line
	r.slots[slot] = seen
	r.traceSpin(slot, write)
	r.env.freeMessage(id, notice)
}

// spinning describes the wait of each rank that spins on a word.
func (env *environment) spinning() map[int32]Blocked {
	found := map[int32]Blocked{}
	for _, m := range env.mappings {
		m.Waiting(func(waiter shmmodel.Waiter, offset sim.Bytes, value int32) {
			verb := "be"
			if waiter.OrMore {
				verb = "reach"
			}
			found[waiter.Rank] = Blocked{
				Peer: AnySource,
				For:  fmt.Sprintf("for %s to %s %d, but it stays %d", m.Describe(offset), verb, waiter.Value, value),
			}
		})
	}
	return found
}
