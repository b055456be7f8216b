package ranks

import "github.com/collsim/collsim/sim"

// This file has the messages that a rank's actor receives.

// eventKind says what a sim.Event means. Ranks send events to each other and to themselves.
type eventKind uint32

const (
	wakeUp         eventKind = iota // its subject, if it has one, is the notice that ends a spin
	messageArrives                  // a message, which now belongs to the receiver
	legEnds                         // a message
	sendCompletes                   // a request slot

	eventKindBits = 2
)

func decodeEvent(what uint32) (kind eventKind, subject int32) {
	return eventKind(what % (1 << eventKindBits)), int32(what >> eventKindBits)
}

// notify sends an event to a rank's actor, which may be the caller's own.
func (r *rank) notify(to int32, at sim.Time, kind eventKind, subject int32) {
	if at >= sim.Horizon {
		r.env.fail(ErrTooLong)
		return
	}
	r.env.post.send(to, at, uint32(subject)<<eventKindBits|uint32(kind))
}

// start is the World's order to begin the program.
type start struct{ at sim.Time }

// status is the World's question how far a rank has come. The rank fills it in.
type status struct {
	finished   bool
	step, line int32
	awaiting   int32   // the request slot, unless it has finished
	receive    receive // open, if the rank itself holds that request
}
