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

	// (n-1)·G and (n-1)·O for the last size, which is usually the next one too.
	size      sim.Bytes
	wire, cpu sim.Duration
}

func newLogGOPS(m *machine.Machine, ranks int) *logGOPS {
	return &logGOPS{
		ports: make(ports, ranks), latency: m.Latency, overhead: m.Overhead, gap: m.Gap,
		gapPerByte: m.GapPerByte, overheadPerByte: m.OverheadPerByte, eagerLimit: m.EagerLimit,
	}
}

func (l *logGOPS) price(n sim.Bytes) {
	l.size, l.wire, l.cpu = n, l.gapPerByte.Time(max(n-1, 0)), l.overheadPerByte.Time(max(n-1, 0))
}

func (*logGOPS) Traits() Traits {
	return Traits{ReceivesUnposted: true, Private: true, FreeWork: true}
}

func (l *logGOPS) Send(m *Message, now sim.Time, _ *trace.Ledger) Departure {
	if m.Bytes != l.size {
		l.price(m.Bytes)
	}
	l.ports[m.Src].out = now + l.gap + l.wire
	m.Rendezvous = m.Bytes > l.eagerLimit
	d := Departure{Free: now + l.overhead + l.cpu, Arrival: now + l.overhead + l.latency, Done: now}
	if m.Rendezvous || m.Synchronous {
		d.Done = sim.Never
	}
	return d
}

func (l *logGOPS) NextReceive(rank int32, now sim.Time) sim.Time { return max(now, l.ports[rank].in) }

func (l *logGOPS) Receive(m *Message, now sim.Time, ledger *trace.Ledger) Leg {
	if m.Bytes != l.size {
		l.price(m.Bytes)
	}
	l.ports[m.Dst].in = now + l.gap + l.wire
	ledger.AddWire(l.wire)
	return Leg{End: now + l.overhead + max(l.wire, l.cpu), Busy: true, Last: true, Acked: now}
}
