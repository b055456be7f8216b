package critical_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
	"github.com/collsim/collsim/sim/trace/critical"
)

const us = sim.Microsecond

func logGOPS() machine.Machine {
	m := machine.Default()
	m.Model, m.Latency, m.Overhead, m.Gap, m.GapPerByte, m.EagerLimit = machine.LogGOPS, 5*us, us, 3*us, 1000, 4000
	return m
}

func record(t *testing.T, m machine.Machine, size int, programs ...ranks.Program) (*critical.Finder, sim.Time) {
	t.Helper()
	recording := new(trace.Trace)
	world := simtest.World(t, m, size, 4, machine.ByCore, ranks.Config{Trace: recording})
	for _, program := range programs {
		require.NoError(t, world.Run(t.Context(), program))
	}
	return critical.NewFinder(recording), world.Now()
}

func shares(p critical.Path) map[string]sim.Duration {
	named := map[string]sim.Duration{}
	for _, s := range p.Shares() {
		named[s.String()] = s.Time
	}
	return named
}

func chain(c ranks.Comm) {
	buf := c.Alloc(data.Byte, 2000)
	if c.Rank() > 0 {
		c.Recv(buf, c.Rank()-1)
	}
	if c.Rank() < c.Size()-1 {
		c.Send(buf, c.Rank()+1)
	}
}

func gather(c ranks.Comm) {
	buf := c.Alloc(data.Byte, 2001)
	if c.Rank() > 0 {
		c.Send(buf, 0)
		return
	}
	for from := 1; from < c.Size(); from++ {
		c.Recv(buf, from)
	}
}

func TestChainIsItsHops(t *testing.T) {
	f, _ := record(t, simtest.Hockney(), 5, chain)
	assert.Equal(t, map[string]sim.Duration{"latency": 4 * us, "wire time": 8 * us}, shares(f.Run()))

	f, _ = record(t, logGOPS(), 5, chain)
	assert.Equal(t, map[string]sim.Duration{"latency": 20 * us, "CPU overhead": 8 * us, "wire time": 4 * 1999 * sim.Nanosecond}, shares(f.Run()))
}

func TestGatherQueuesAtItsRoot(t *testing.T) {
	// The root takes a message every g + 2000·G = 5 µs, and is busy for 3 of them.
	f, _ := record(t, logGOPS(), 4, gather)
	assert.Equal(t, map[string]sim.Duration{
		"latency": 5 * us, "CPU overhead": 4 * us, "wire time": 6 * us, "queueing: receiver's port": 4 * us,
	}, shares(f.Run()))
}

func TestLateRankIsWaitingInAStepAndComputingInTheRun(t *testing.T) {
	f, _ := record(t, simtest.Hockney(), 3, func(c ranks.Comm) {
		if c.Rank() == 0 {
			c.Compute(10 * us)
		}
		c.BeginStep(1, nil)
		chain(c)
	})
	assert.Equal(t, map[string]sim.Duration{"latency": 2 * us, "wire time": 4 * us, "waiting for late ranks": 10 * us}, shares(f.Step(1)))
	assert.Equal(t, map[string]sim.Duration{"latency": 2 * us, "wire time": 4 * us, "computing": 10 * us}, shares(f.Run()))
}

func TestRendezvousLeadsToTheLateReceiver(t *testing.T) {
	f, _ := record(t, logGOPS(), 2, func(c ranks.Comm) {
		buf := c.Alloc(data.Byte, 5000)
		if c.Rank() == 0 {
			c.Send(buf, 1)
			c.Compute(100 * us)
			return
		}
		c.Compute(50 * us)
		c.Recv(buf, 0)
	})
	assert.Equal(t, map[string]sim.Duration{"computing": 150 * us}, shares(f.Run()))
}

func TestRunCrossesStepsThatRanksEnterTogether(t *testing.T) {
	f, _ := record(t, simtest.Hockney(), 4, chain, func(c ranks.Comm) {
		c.BeginStep(1, nil)
		chain(c)
	})
	assert.Equal(t, map[string]sim.Duration{"latency": 6 * us, "wire time": 12 * us}, shares(f.Run()))
	assert.Equal(t, 9*us, f.Step(1).Total())
}

// shifts has every rank exchange with others in random ways, after random work.
func shifts(seed uint64) ranks.Program {
	return func(c ranks.Comm) {
		shared, own := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, uint64(c.Rank()+1)))
		for range 4 {
			var requests []ranks.Request
			for range 1 + shared.IntN(3) {
				distance, buf := 1+shared.IntN(c.Size()-1), c.Alloc(data.Byte, 1<<shared.IntN(20))
				c.Compute(sim.Duration(own.IntN(3)) * 7 * us)
				requests = append(requests, c.Irecv(c.AllocLike(buf), (c.Rank()+c.Size()-distance)%c.Size()))
				send := []func(data.Buffer, int) ranks.Request{c.Isend, c.Issend}[own.IntN(2)]
				requests = append(requests, send(buf, (c.Rank()+distance)%c.Size()))
			}
			c.WaitAny(requests...)
			c.WaitAll(requests...)
		}
	}
}

func TestPiecesCoverAnyRunWithoutGaps(t *testing.T) {
	instant := simtest.Hockney()
	instant.Latency = 0
	for _, m := range []machine.Machine{simtest.Hockney(), instant, logGOPS(), machine.Default()} {
		for seed := range uint64(22) {
			f, end := record(t, m, 2+int(seed%11), shifts(seed))
			path := f.Run()
			var now sim.Time
			for _, piece := range path.Pieces {
				require.Equal(t, now, piece.Start)
				require.Greater(t, piece.End, piece.Start)
				now = piece.End
			}
			require.Equal(t, end, now)
			require.Zero(t, path.Time(critical.Waiting), "every wait has a cause: %s, seed %d", m.Model, seed)
			require.Equal(t, path, f.Step(0))
		}
	}
}
