package probe

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

func TestFiguresGoToTheLevelsThatTheMachineHas(t *testing.T) {
	near, far := machine.CacheLink{Latency: 20, ReadRate: 30, WriteRate: 40}, machine.CacheLink{Latency: 90, ReadRate: 3, WriteRate: 4}
	f := Figures{
		Between: map[machine.Level]machine.CacheLink{machine.SameL3: near, machine.SameNuma: far, machine.SameNode: far},
		Atomic:  7, CopyRate: 50, ReduceRate: 60,
	}
	m := machine.Default()
	m.Memory.ReduceRate = sim.GBps // as if fitted
	paths := f.Apply(&m)

	assert.Equal(t, near, m.Caches.Between[machine.SameL3])
	assert.Equal(t, far, m.Caches.Between[machine.SameNode])
	assert.Equal(t, []sim.Rate{50, sim.GBps}, []sim.Rate{m.Memory.CopyRate, m.Memory.ReduceRate})
	assert.NotContains(t, paths, "memory.reduce_rate")
}

func TestARallyTakesTurns(t *testing.T) {
	var order string
	err := play(t.Context(), anywhere, anywhere, func() { order += "b" }, func(pass func()) {
		for range 3 {
			order += "a"
			pass()
		}
	})
	assert.NoError(t, err)
	assert.Equal(t, "ababab", order)
}

func TestMeasuringCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := new(Figures).measureLink(ctx, anywhere, anywhere)
	assert.ErrorIs(t, err, context.Canceled)
}
