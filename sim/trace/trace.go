// Package trace holds the record of a run: what each rank did and when, each
// message's journey, and where the data went. Pictures, the critical path and
// the explanation of a wrong result are all derived from it.
package trace

import "github.com/collsim/collsim/sim"

// None stands for no message and no rank.
const None = -1

// Trace is the record of one run. Ranks are world ranks.
type Trace struct {
	Ranks int
	// Spans of one rank are in order of time and do not overlap.
	Spans    []Span
	Messages []Message
	Regions  []Region
	// Moves are in an order in which replaying them reproduces the data.
	Moves []Move

	Segments []Segment
	// Writes to one word are in order of time.
	Writes []Write
}

// Activity is what a rank spends time on.
type Activity uint8

// The activities.
const (
	Send Activity = iota
	Receive
	Copy
	Reduce
	Compute
	Wait
	Spin // on a word of a shared segment
	Flag // writing such a word
)

func (a Activity) String() string {
	return [...]string{"send", "receive", "copy", "reduce", "compute", "wait", "spin", "flag"}[a]
}

// Cause is what ended a wait.
type Cause uint8

// The causes.
const (
	NoCause     Cause = iota
	Arrival           // the message came, and the rank could take it
	Delivery          // the message's transfer ended, in the background
	SendDone          // the rank's own message no longer needed its buffer
	SendingPort       // the rank's previous send had left, so the message could start
	Computed          // a computation ended that calls in flight ran beside
)

// Span is a stretch of one rank's time. Spans of no length are kept for sends
// and receives only. If calls in flight go on beside a computation, their work has
// its usual spans, and their waits are spans of Compute that keep their Cause and Message.
type Span struct {
	Rank       int32
	Activity   Activity
	Cause      Cause // for Wait
	Message    int32 // for Send, Receive and Wait; otherwise None
	Write      int32 // for Spin and Flag; None for a spin on a word that is still zero
	Step       int32
	Line       int32 // a script's line, or 0
	Start, End sim.Time
	Began      sim.Time // of the whole computation, in a span of Compute that has a Cause
	Bytes      sim.Bytes
}

// Message is one point-to-point message. Its times are in order.
type Message struct {
	Src, Dst   int32
	Step       int32
	Line       int32 // of the send
	Bytes      sim.Bytes
	Rendezvous bool

	Sent      sim.Time // the sender started on it
	Left      sim.Time // the sender's CPU was free again
	Arrived   sim.Time // the receiver could have started on it
	Handled   sim.Time // the receiver did start
	Delivered sim.Time // the data was in place
	Completed sim.Time // the receive was complete: later, if it was posted only then

	Flight   Ledger // for the time from Left to Arrived
	Transfer Ledger // for the time from Handled to Delivered
}

// Ledger says how much of a stretch of time went on moving bytes and on
// queueing. The rest of the stretch is latency or, on a busy CPU, overhead.
// Its methods do nothing on nil, which is what models get in an untraced run.
type Ledger struct {
	Wire   sim.Duration
	Queued []Delay
}

// Delay is time spent waiting for a kind of resource, such as "NIC".
type Delay struct {
	Resource string
	Time     sim.Duration
}

// AddWire notes time in which bytes moved.
func (l *Ledger) AddWire(d sim.Duration) {
	if l != nil {
		l.Wire += d
	}
}

// AddQueueing notes time lost to other users of a resource.
func (l *Ledger) AddQueueing(resource string, d sim.Duration) {
	if l == nil || d <= 0 {
		return
	}
	for i := range l.Queued {
		if l.Queued[i].Resource == resource {
			l.Queued[i].Time += d
			return
		}
	}
	l.Queued = append(l.Queued, Delay{resource, d})
}

// Region is one allocation of memory.
type Region struct {
	Owner int32 // None for a shared segment
	Step  int32
	Bytes sim.Bytes
}

// Place is an address: an index into Trace.Regions, and an offset.
type Place struct {
	Region int32
	Offset sim.Bytes
}

// Motion is the kind of a Move.
type Motion uint8

// The motions.
const (
	Input    Motion = iota // To is filled with the rank's input to the step
	Output                 // From is the rank's result of the step
	Copied                 // To = From
	Combined               // To = From ∘ To, element by element
	Packed                 // Message takes the bytes at From
	Unpacked               // To takes the bytes of Message
)

// Move is one change to, or reading of, memory.
type Move struct {
	Motion   Motion
	Rank     int32
	Step     int32
	Line     int32
	Message  int32
	At       sim.Time // when it was complete
	From, To Place
	Bytes    sim.Bytes
}
