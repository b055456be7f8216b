package cost

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// hockney is the textbook model. A message of n bytes takes α + nβ, a rank
// sends one message and receives one at a time, and local work is free.
type hockney struct {
	ports
	alpha sim.Duration
	beta  sim.Pace
}

func newHockney(m *machine.Machine, ranks int) *hockney {
	return &hockney{make(ports, ranks), m.Latency, m.Bandwidth.Pace()}
}

func (*hockney) Traits() Traits { return Traits{FreeWork: true} }

func (h *hockney) Send(m *Message, now sim.Time, ledger *trace.Ledger) Departure {
	receiver := &h.ports[uint32(m.Dst)%uint32(len(h.ports))] // in an orbit, the one that stands for it
	start, wire := max(now, receiver.in), h.beta.Time(m.Bytes)
	end := start + h.alpha + wire
	h.ports[m.Src].out, receiver.in = end, end
	ledger.AddQueueing("receiver's port", start-now)
	ledger.AddWire(wire)
	if m.Synchronous {
		return Departure{Free: now, Arrival: end, Done: sim.Never}
	}
	return Departure{Free: now, Arrival: end, Done: end}
}

func (*hockney) NextReceive(_ int32, now sim.Time) sim.Time { return now }

func (*hockney) Receive(_ *Message, now sim.Time, _ *trace.Ledger) Leg {
	return Leg{End: now, Busy: true, Last: true, Acked: now}
}
