// Package cost prices what ranks do. The engine orders events, and asks a
// Model how long each takes.
package cost

import (
	"fmt"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// Model is the timing of one run on one machine. It is not safe for concurrent
// use. Unless its Traits say Private, Send and Receive are called in order of
// time across all ranks, and so is the Work of a rank that is out of cache. The rest is
// called in order of time for each rank only.
type Model interface {
	Traits() Traits
	// Reset makes every resource idle.
	Reset()

	// NextSend is the earliest time, from now on, at which a rank can start a send.
	NextSend(rank int32, now sim.Time) sim.Time
	// Send starts a message. It must not arrive before an earlier message
	// between the same two ranks: MPI's matching order rests on that.
	Send(m *Message, now sim.Time, ledger *trace.Ledger) Departure

	// NextReceive is the earliest time, from now on, at which a rank can take a message.
	NextReceive(rank int32, now sim.Time) sim.Time
	// Receive takes an arrived message one leg further. It is called again at
	// the end of each leg but the last.
	Receive(m *Message, now sim.Time, ledger *trace.Ledger) Leg

	// Work is the end of a local copy or reduction that starts now.
	Work(rank int32, what trace.Activity, n sim.Bytes, now sim.Time) sim.Time
	// Hold says how large a rank's buffers now are, if they are or were HoldsFrom
	// or more. It reports whether they are out of cache, so that the rank's work queues on the memory.
	Hold(rank int32, n sim.Bytes) (outOfCache bool)
	// Map is the end of the page faults for n bytes of new memory.
	Map(rank int32, n sim.Bytes, now sim.Time) sim.Time
	// Compute is the end of an application's computation that starts now.
	Compute(rank int32, d sim.Duration, now sim.Time) sim.Time
	// Shared prices shared segments.
	Shared() *Shared
}

// HoldsFrom is the size below which a rank's buffers stay in its core's own cache, which spares the engine work.
const HoldsFrom = 128 * sim.KiB

// Traits are the ways in which a model changes what the engine does.
type Traits struct {
	// ReceivesUnposted: a rank pays for a message when it comes, whether or not
	// a receive is posted. Otherwise the message waits for its receive.
	ReceivesUnposted bool
	// Private: ranks share no resource, so each may run ahead of the others.
	Private bool
	// FreeWork: local copies and reductions take no time.
	FreeWork bool
	// WorkStart is added to Work for each stretch that an algorithm copies or reduces.
	WorkStart sim.Duration
	// DatatypeCost is the time to make, commit and free a derived datatype with gaps.
	DatatypeCost sim.Duration
	// MapsFrom, if not 0, is the size from which a scratch buffer comes without pages.
	MapsFrom sim.Bytes
}

// Message is what a model knows of a message.
type Message struct {
	Src, Dst    int32
	Bytes       sim.Bytes
	Blocking    bool // sent by Send or Sendrecv, not Isend
	Synchronous bool // the sender waits until it is matched
	Fresh       bool // the sender wrote the data in this call

	Rendezvous bool  // set by Send
	Legs       uint8 // the model's own count, from 0
}

// Departure is the sender's side of a message.
type Departure struct {
	Free    sim.Time // the sender's CPU is free
	Arrival sim.Time // the receiver can start on the message
	// Done is when the send is complete, or Never if that is left to Leg.Acked.
	Done sim.Time
}

// Leg is one stretch of the receiver's side of a message.
type Leg struct {
	End sim.Time
	// Busy: the receiver's CPU does nothing else. Busy legs come first.
	Busy bool
	// Last: the receive is complete at End, and a waiting sender at Acked.
	Last  bool
	Acked sim.Time
}

// New makes the model that a machine names.
func New(m *machine.Machine, p *machine.Placement) (Model, error) { return NewFolded(m, p, nil) }

// NewFolded makes a model for the ranks of an orbit, or for all if that is nil. Send is
// given a message that starts in the orbit, and Receive its Image, which ends there.
func NewFolded(m *machine.Machine, p *machine.Placement, orbit *machine.Orbit) (Model, error) {
	switch m.Model {
	case machine.Hierarchical:
		return newHierarchical(m, p, orbit), nil
	case machine.Hockney:
		return newHockney(m, simulated(p, orbit)), nil
	case machine.LogGOPS:
		return newLogGOPS(m, simulated(p, orbit)), nil
	}
	return nil, fmt.Errorf("unknown cost model %q", m.Model)
}

func simulated(p *machine.Placement, orbit *machine.Orbit) (ranks int) {
	if orbit != nil {
		return orbit.Ranks
	}
	return p.Ranks()
}

// ports are each rank's two "free at" clocks, for models without other resources.
type ports []struct{ out, in sim.Time }

func (p ports) Reset() { clear(p) }

func (p ports) NextSend(rank int32, now sim.Time) sim.Time { return max(now, p[rank].out) }

func (ports) Work(_ int32, _ trace.Activity, _ sim.Bytes, now sim.Time) sim.Time { return now }

func (ports) Hold(int32, sim.Bytes) bool { return false }

func (ports) Map(_ int32, _ sim.Bytes, now sim.Time) sim.Time { return now }

func (ports) Compute(_ int32, d sim.Duration, now sim.Time) sim.Time { return now + d }
