package cost_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// hockney has α = 1000 ns and β = 1 ns.
func hockney() machine.Machine {
	m := round()
	m.Model = machine.Hockney
	return m
}

// logGOPS has L = 1000 ns, o = 100 ns, g = 300 ns, G = 2 ns, O = 1 ns and S = 500 bytes.
func logGOPS() machine.Machine {
	m := round()
	m.Model, m.Overhead, m.Gap, m.EagerLimit = machine.LogGOPS, 100*ns, 300*ns, 500
	m.GapPerByte, m.OverheadPerByte = nsPerByte(2).Pace(), nsPerByte(1).Pace()
	return m
}

func TestHockneyTakesAlphaPlusNBeta(t *testing.T) {
	model := fullNodes(t, hockney())
	assert.Equal(t, cost.Departure{Arrival: (1000 + 500) * ns, Done: (1000 + 500) * ns}, model.send(eager(0, 1, 500)))
	assert.Equal(t, sim.Never, model.send(synchronous(2, 3, 0)).Done)
	assert.Equal(t, cost.Leg{End: us, Busy: true, Last: true, Acked: us}, model.Receive(&cost.Message{Bytes: 500}, us, nil))
}

func TestHockneySendsOneMessageAndReceivesOneAtATime(t *testing.T) {
	model := fullNodes(t, hockney())
	model.send(eager(0, 1, 500))
	assert.Equal(t, 1500*ns, model.NextSend(0, 0), "the sender's port")
	assert.Equal(t, 2000*ns, model.NextSend(0, 2000*ns), "which is free again")
	assert.Equal(t, (1500+1000)*ns, model.send(eager(2, 1, 0)).Arrival, "the receiver's port")
	assert.Equal(t, 1000*ns, model.send(eager(1, 0, 0)).Arrival, "the other way is free")
	assert.Equal(t, (5000+1000)*ns, model.sendAt(5000*ns, eager(2, 1, 0)).Arrival, "a port that is free again")
	model.Reset()
	assert.Equal(t, 1000*ns, model.send(eager(2, 1, 0)).Arrival, "after a reset")
}

func TestLogGOPSChargesAllBytesButTheFirst(t *testing.T) {
	for name, test := range map[string]struct {
		bytes              sim.Bytes
		overheadPerByte    sim.Pace
		send, receive, gap sim.Time
	}{
		"no bytes":  {0, 1000, 100, 100, 300},
		"G above O": {101, 1000, 100 + 100*1, 100 + 100*2, 300 + 100*2},
		"O above G": {101, 3000, 100 + 100*3, 100 + 100*3, 300 + 100*2},
	} {
		t.Run(name, func(t *testing.T) {
			m := logGOPS()
			m.OverheadPerByte = test.overheadPerByte
			model, message := fullNodes(t, m), eager(0, 1, test.bytes)
			const now = 5 * us
			model.send(eager(2, 3, 7)) // the last size must leave no trace
			assert.Equal(t, cost.Departure{Free: now + test.send*ns, Arrival: now + (100+1000)*ns, Done: now}, model.sendAt(now, message))
			assert.Equal(t, now+test.gap*ns, model.NextSend(0, now))

			model.send(eager(2, 3, 7))
			assert.Equal(t, cost.Leg{End: now + test.receive*ns, Busy: true, Last: true, Acked: now}, model.Receive(&message, now, nil))
			assert.Equal(t, now+test.gap*ns, model.NextReceive(1, now))
			assert.Equal(t, 2*now, model.NextReceive(1, 2*now))
		})
	}
}

func TestLogGOPSKeepsTheSenderOfALongMessageWaiting(t *testing.T) {
	model := fullNodes(t, logGOPS())
	assert.Zero(t, model.send(eager(0, 1, 500)).Done)
	assert.Equal(t, sim.Never, model.send(eager(0, 1, 501)).Done)
	assert.Equal(t, sim.Never, model.send(synchronous(0, 1, 0)).Done)
}

func TestInTextbookModelsOnlyComputationTakesLocalTime(t *testing.T) {
	for _, m := range []machine.Machine{hockney(), logGOPS()} {
		model := fullNodes(t, m)
		assert.Equal(t, us, model.Work(0, trace.Reduce, long, us))
		assert.Equal(t, us, model.Map(0, long, us))
		assert.Equal(t, 3*us, model.Compute(0, 2*us, us))
	}
}

func TestTraitsOfTextbookModels(t *testing.T) {
	assert.Equal(t, cost.Traits{FreeWork: true}, fullNodes(t, hockney()).Traits())
	assert.Equal(t, cost.Traits{ReceivesUnposted: true, Private: true, FreeWork: true}, fullNodes(t, logGOPS()).Traits())
}
