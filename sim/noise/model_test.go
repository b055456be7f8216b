package noise

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/trace"
)

// steady is a model in which a CPU needs 100 for anything, and n bytes arrive after 500 + n.
type steady struct {
	cost.Model
	leg cost.Leg // what Receive says
}

func (steady) NextSend(_ int32, now sim.Time) sim.Time { return now + 10 }

func (steady) NextReceive(_ int32, now sim.Time) sim.Time { return now + 20 }

func (steady) Send(m *cost.Message, now sim.Time, _ *trace.Ledger) cost.Departure {
	d := cost.Departure{Free: now + 100, Arrival: now + 500 + sim.Duration(m.Bytes), Done: now + 200}
	if m.Synchronous {
		d.Done = sim.Never
	}
	return d
}

func (s steady) Receive(*cost.Message, sim.Time, *trace.Ledger) cost.Leg { return s.leg }

func (steady) Work(_ int32, _ trace.Activity, _ sim.Bytes, now sim.Time) sim.Time { return now + 100 }

func (steady) Compute(_ int32, d sim.Duration, now sim.Time) sim.Time { return now + d }

// interrupted takes rank 0's CPU from 1000 to 1300, and the others' from 1500 to 1800.
func interrupted(t *testing.T, model steady) cost.Model {
	source := New(Config{OS: OS{Period: 1000, Duration: 300}}, 0, place(t, 3))
	source.phases = []sim.Duration{0, 500, 500}
	return source.Disturb(model)
}

func TestNothingStartsDuringAnInterruption(t *testing.T) {
	model := interrupted(t, steady{})
	assert.Equal(t, []sim.Time{900 + 10, 1300}, []sim.Time{model.NextSend(0, 900), model.NextSend(0, 995)})
	assert.Equal(t, []sim.Time{900 + 20, 1300}, []sim.Time{model.NextReceive(0, 900), model.NextReceive(0, 995)})
}

func TestAnInterruptionDelaysLocalWork(t *testing.T) {
	model := interrupted(t, steady{})
	assert.Equal(t, sim.Time(950+100+300), model.Work(0, trace.Copy, 1, 950))
	assert.Equal(t, sim.Time(950+100+300), model.Compute(0, 100, 950))
}

func TestAnInterruptedSenderDelaysItsMessage(t *testing.T) {
	model := interrupted(t, steady{})
	assert.Equal(t, cost.Departure{Free: 900, Arrival: 1300, Done: 1000}, model.Send(&cost.Message{Dst: 1}, 800, nil), "not once it has left")
	assert.Equal(t, cost.Departure{Free: 1050 + 300, Arrival: 1450 + 300, Done: 1150 + 300}, model.Send(&cost.Message{Dst: 1}, 950, nil))
	assert.Equal(t, sim.Never, model.Send(&cost.Message{Dst: 1, Synchronous: true}, 950, nil).Done)
}

func TestADelayedMessageHoldsUpOnlyItsOwnPair(t *testing.T) {
	model := interrupted(t, steady{})
	model.Send(&cost.Message{Dst: 1, Bytes: 5000}, 950, nil)
	model.Send(&cost.Message{Dst: 2}, 1950, nil) // delayed too, but it arrives sooner
	assert.Equal(t, sim.Time(950+500+5000+300), model.Send(&cost.Message{Dst: 1}, 2400, nil).Arrival)
	assert.Equal(t, sim.Time(2500+500), model.Send(&cost.Message{Dst: 2}, 2500, nil).Arrival)
}

func TestAnInterruptedReceiverDelaysOnlyWhatItsCPUDoes(t *testing.T) {
	for name, test := range map[string]struct{ quiet, want cost.Leg }{
		"its copy, and the reply": {cost.Leg{End: 1050, Busy: true, Acked: 1050}, cost.Leg{End: 1050 + 300, Busy: true, Acked: 1050 + 300}},
		"not an earlier reply":    {cost.Leg{End: 1050, Busy: true, Acked: 950}, cost.Leg{End: 1050 + 300, Busy: true, Acked: 950}},
		"not the NIC's fetch":     {cost.Leg{End: 1050, Acked: 1100}, cost.Leg{End: 1050, Acked: 1100}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.want, interrupted(t, steady{leg: test.quiet}).Receive(&cost.Message{Src: 1}, 950, nil))
		})
	}
}

func TestASlowNodeStretchesWhatItsCPUsDo(t *testing.T) {
	source := New(Config{SlowNode: SlowNode{Node: 1, Factor: 3}}, 0, place(t, 4))
	model := source.Disturb(steady{})
	assert.Equal(t, sim.Time(1000+3*100), model.Work(2, trace.Copy, 1, 1000))
	assert.Equal(t, sim.Time(1000+100), model.Work(1, trace.Copy, 1, 1000), "not on another node")
	assert.Equal(t, sim.Time(1000+3*100), model.Compute(2, source.Compute(2, 0, 100), 1000), "a computation only once")
}
