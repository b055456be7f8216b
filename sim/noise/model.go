package noise

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/trace"
)

// Disturb returns a model in which CPUs are interrupted and slowed. The network
// carries on meanwhile. If the noise has neither effect, it returns the model itself.
func (s *Source) Disturb(model cost.Model) cost.Model {
	if s == nil || s.phases == nil && s.config.SlowNode.Factor <= 1 {
		return model
	}
	return &disturbed{model, s, map[[2]int32]sim.Time{}, make([]sim.Time, s.placement.Ranks())}
}

type disturbed struct {
	cost.Model
	noise *Source
	// delayed is the arrival of the last message between two ranks that was held
	// up, which later ones must not overtake. lastDelayed is the latest, by sender.
	delayed     map[[2]int32]sim.Time
	lastDelayed []sim.Time
}

// loss is how much later a rank ends work that should take from now until end.
func (d *disturbed) loss(rank int32, now, end sim.Time) sim.Duration {
	return max(d.noise.finish(rank, now, d.noise.slowed(int(rank), end-now))-end, 0)
}

func (d *disturbed) NextSend(rank int32, now sim.Time) sim.Time {
	return d.noise.resume(rank, d.Model.NextSend(rank, now))
}

func (d *disturbed) NextReceive(rank int32, now sim.Time) sim.Time {
	return d.noise.resume(rank, d.Model.NextReceive(rank, now))
}

func (d *disturbed) Send(m *cost.Message, now sim.Time, ledger *trace.Ledger) cost.Departure {
	departure, pair := d.Model.Send(m, now, ledger), [2]int32{m.Src, m.Dst}
	loss := d.loss(m.Src, now, departure.Free)
	departure.Free += loss
	departure.Arrival += loss
	if departure.Done != sim.Never {
		departure.Done += loss
	}
	if departure.Arrival < d.lastDelayed[m.Src] {
		departure.Arrival = max(departure.Arrival, d.delayed[pair])
	}
	if loss > 0 {
		d.delayed[pair], d.lastDelayed[m.Src] = departure.Arrival, max(d.lastDelayed[m.Src], departure.Arrival)
	}
	return departure
}

func (d *disturbed) Receive(m *cost.Message, now sim.Time, ledger *trace.Ledger) cost.Leg {
	leg := d.Model.Receive(m, now, ledger)
	if leg.Busy {
		loss := d.loss(m.Dst, now, leg.End)
		if leg.Acked >= leg.End {
			leg.Acked += loss
		}
		leg.End += loss
	}
	return leg
}

func (d *disturbed) Work(rank int32, what trace.Activity, n sim.Bytes, now sim.Time) sim.Time {
	end := d.Model.Work(rank, what, n, now)
	return end + d.loss(rank, now, end)
}

// Compute is only interrupted: Source.Compute has slowed it already.
func (d *disturbed) Compute(rank int32, work sim.Duration, now sim.Time) sim.Time {
	return d.noise.finish(rank, now, d.Model.Compute(rank, work, now)-now)
}
