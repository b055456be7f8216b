package ranks

import (
	"fmt"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

// watchedWorld is a world whose ranks' sends all pass through Proto.Actor's middleware.
func watchedWorld(t *testing.T, size int, seen func(from, to *actor.PID)) *World {
	m := machine.Default()
	m.Model, m.Latency, m.Bandwidth = machine.Hockney, sim.Microsecond, sim.GBps
	placement, err := machine.Place(m.Node, size, 0, machine.ByCore)
	require.NoError(t, err)
	model, err := cost.New(&m, placement)
	require.NoError(t, err)

	w := NewWorld()
	t.Cleanup(w.Close)
	require.NoError(t, w.Configure(Config{Placement: placement, Model: model}))
	context := &w.env.post.context
	context.root = w.actors.root.Copy().WithSenderMiddleware(func(next actor.SenderFunc) actor.SenderFunc {
		return func(sender actor.SenderContext, to *actor.PID, envelope *actor.MessageEnvelope) {
			seen(context.Self(), to)
			next(sender, to, envelope)
		}
	})
	return w
}

func passOn(c Comm) {
	c.Sendrecv(data.Buffer{}, (c.Rank()+1)%c.Size(), data.Buffer{}, (c.Rank()+c.Size()-1)%c.Size())
}

func TestEachMessageGoesFromItsSendersPIDToItsReceivers(t *testing.T) {
	var sends []string
	w := watchedWorld(t, 3, func(from, to *actor.PID) {
		if !from.Equal(to) { // a rank also wakes itself
			sends = append(sends, fmt.Sprintf("%s/%s → %s/%s", from.Address, from.Id, to.Address, to.Id))
		}
	})
	require.NoError(t, w.Run(t.Context(), passOn))
	assert.Equal(t, []string{"ranks/0 → ranks/1", "ranks/1 → ranks/2", "ranks/2 → ranks/0"}, sends)
}

func TestAPIDsNameIsEnoughToReachItsRank(t *testing.T) {
	w := watchedWorld(t, 1500, func(_, _ *actor.PID) {})
	require.NoError(t, w.Run(t.Context(), func(c Comm) { c.BeginStep(c.Rank(), nil) }))
	for _, rank := range []int32{0, 7, 1499} {
		var answer status
		w.actors.root.Send(actor.NewPID("ranks", fmt.Sprint(rank)), &answer)
		assert.Equal(t, rank, answer.step)
	}
}
