package ranks

import (
	"context"
	"errors"

	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/quota"
)

// Rehearsal is what one rank's program asks for.
type Rehearsal struct {
	// Operations counts its sends, receives and other steps that cost an event.
	Operations int64
	// Requests is the most that it has in progress at once.
	Requests int
	// Pending is the most operations that it has written down at once.
	Pending int
	// Scheduled is about the most operations that its calls in flight hold. Those are written down whole.
	Scheduled int
	// Parked: it is too long to record in one go, and keeps a coroutine.
	Parked bool
	// OutOfMemory: this one rank was too much for the context's quota.
	OutOfMemory bool
}

// Rehearse runs one rank's program alone and out of time, to learn how much work
// a run would be. It stops after about limit operations, or at an error, which
// is left for the real run to report. Questions get the first possible answer.
func Rehearse(ctx context.Context, placement *machine.Placement, program Program, rank int, limit int64) Rehearsal {
	env := &environment{config: Config{Placement: placement}, program: program, quota: quota.Of(ctx), traits: cost.Traits{FreeWork: true}}
	env.everyone, env.simulated = newGroup(placement.Ranks(), nil, 0), placement.Ranks()
	defer env.stopRecorders()

	var found Rehearsal
	for s := env.takeRecorder(int32(rank)); !s.finished && found.Operations < limit && s.record(); {
		found.Requests, found.Parked = len(s.serials), found.Parked || !s.finished
		found.Pending, s.answer = max(found.Pending, len(s.ops)), 0
		found.Operations += countOperations(s.ops)
		for _, o := range s.operands {
			if o.call != nil {
				found.Operations += countOperations(o.call.ops)
				found.Scheduled = max(found.Scheduled, len(o.call.ops)*max(len(s.calls), 1))
			} else if o.slots != nil { // of a WaitAny
				s.answer = int(o.slots[0])
			}
		}
	}
	found.OutOfMemory = errors.Is(env.failure, quota.ErrExceeded)
	return found
}

func countOperations(ops []op) (count int64) {
	for at := 0; at < len(ops); {
		o, _, _, words := decodeOp(ops, at)
		at += words
		if kind := o & kindMask; kind == opSend || kind == opReceive || o&withOperands != 0 && kind != opWaitAny && kind != opStart {
			count++
		}
	}
	return count
}
