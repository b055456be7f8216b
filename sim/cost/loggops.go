package cost

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// logGOPS is the model of Hoefler, Schneider and Lumsdaine, as LogGOPSim
// applies it. One message alone takes 2o + L + (n-1)·max(O, G). Rendezvous has
// no handshake: it only keeps the sender waiting until the message is matched.
type logGOPS struct {
	ports
	latency, overhead, gap      sim.Duration
	gapPerByte, overheadPerByte sim.Pace
	eagerLimit                  sim.Bytes
}

func newLogGOPS(m *machine.Machine, ranks int) *logGOPS {
	return &logGOPS{make(ports, ranks), m.Latency, m.Overhead, m.Gap, m.GapPerByte, m.OverheadPerByte, m.EagerLimit}
}

func (*logGOPS) Traits() Traits {
	return Traits{ReceivesUnposted: true, Private: true, FreeWork: true}
}

func (l *logGOPS) Send(m *Message, now sim.Time, _ *trace.Ledger) Departure {
	n := max(m.Bytes-1, 0)
	l.ports[m.Src].out = now + l.gap + l.gapPerByte.Time(n)
	m.Rendezvous = m.Bytes > l.eagerLimit
	d := Departure{Free: now + l.overhead + l.overheadPerByte.Time(n), Arrival: now + l.overhead + l.latency, Done: now}
	if m.Rendezvous || m.Synchronous {
		d.Done = sim.Never
	}
	return d
}

func (l *logGOPS) NextReceive(rank int32, now sim.Time) sim.Time { return max(now, l.ports[rank].in) }

func (l *logGOPS) Receive(m *Message, now sim.Time, ledger *trace.Ledger) Leg {
	n := max(m.Bytes-1, 0)
	wire := l.gapPerByte.Time(n)
	l.ports[m.Dst].in = now + l.gap + wire
	ledger.AddWire(wire)
	return Leg{End: now + l.overhead + max(wire, l.overheadPerByte.Time(n)), Busy: true, Last: true, Acked: now}
}
