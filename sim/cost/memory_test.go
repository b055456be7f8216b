package cost_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/trace"
)

func TestWorkInCache(t *testing.T) {
	model := fullNodes(t, round())
	assert.Equal(t, (7+1000)*ns, model.Work(0, trace.Copy, 1000, 7*ns))
	assert.Equal(t, (7+2*1000)*ns, model.Work(0, trace.Reduce, 1000, 7*ns))
	assert.Equal(t, (7+10*1000)*ns, model.Map(0, 1000, 7*ns))
	assert.Equal(t, (7+1000)*ns, model.Compute(0, 1000*ns, 7*ns))
}

// Of buffers k times too large for the cache, 1 − 1/k² are out of it. For that
// share, a copy of 1000 bytes takes 5000 ns in place of 1000.
func TestBuffersOutgrowTheCache(t *testing.T) {
	for name, test := range map[string]struct {
		cachePerCore sim.Bytes
		ranks        int // on a cache of four cores
		held         []sim.Bytes
		took         sim.Time
	}{
		"they fit":               {1e6, 4, []sim.Bytes{5e5}, 1000},
		"twice too large":        {1e6, 4, []sim.Bytes{2e6}, 1000 + 4000*3/4},
		"four times too large":   {1e6, 4, []sim.Bytes{4e6}, 1000 + 4000*15/16},
		"idle cores leave room":  {1e6, 2, []sim.Bytes{4e6}, 1000 + 4000*3/4},
		"they shrink again":      {1e6, 4, []sim.Bytes{2e6, 0}, 1000},
		"below 128 KiB they fit": {0, 4, []sim.Bytes{128*sim.KiB - 1}, 1000},
		"from 128 KiB they miss": {0, 4, []sim.Bytes{128 * sim.KiB}, 5000},
	} {
		t.Run(name, func(t *testing.T) {
			m := round()
			m.Memory.CachePerCore, m.Memory.UncachedRate = test.cachePerCore, nsPerByte(5)
			model := newModel(t, m, test.ranks, 0)
			for _, n := range test.held {
				model.Hold(0, n)
			}
			assert.Equal(t, test.took*ns, model.Work(0, trace.Copy, 1000, 0))
		})
	}
}

func TestEachCacheCountsItsOwnRanks(t *testing.T) {
	m := round()
	m.Memory.UncachedRate = nsPerByte(5)
	assert.Equal(t, 1000*ns, newModel(t, m, 5, 0).outgrow(4).Work(4, trace.Copy, 1000, 0), "rank 4 has the second to itself")
}

func TestMissesNeverSpeedWorkUp(t *testing.T) {
	m := round()
	m.Memory.UncachedRate = nsPerByte(0.5)
	assert.Equal(t, 1000*ns, fullNodes(t, m).outgrow(0).Work(0, trace.Copy, 1000, 0))
}

func TestMissesSlowEachCopyOfAMessage(t *testing.T) {
	m := round()
	m.Memory.UncachedRate = nsPerByte(5)
	const sender = (5000 - 640) * 3 / 4
	want := cost.Departure{Free: (640 + sender) * ns, Arrival: (900 + sender) * ns, Done: (640 + sender) * ns}
	assert.Equal(t, want, fullNodes(t, m).outgrow(0).send(eager(0, 1, 1000)), "into the queue")
	assert.Equal(t, (500+(5000-500)*3/4)*ns, fullNodes(t, m).outgrow(1).receive(eager(0, 1, 1000)).End, "out of the queue")
	const single = 4*chunk + (5*long-4*chunk)*3/4
	assert.Equal(t, (setup+single+writeBack)*ns, fullNodes(t, m).outgrow(1).receive(rendezvous(0, 1)).End, "a single copy")
}

func TestWorkOutOfCacheSharesTheDRAM(t *testing.T) {
	m := round()
	m.Memory.DRAMBandwidth = nsPerByte(2) // of a socket, so 4 ns for each of its two NUMA domains
	const n = 32 * 1024
	const alone = 4 * n * 3 / 4
	for name, test := range map[string]struct {
		perNode     int
		rank        int32 // that works just after rank 0
		held, bytes sim.Bytes
		end         sim.Time
	}{
		"in one NUMA domain":      {0, 4, 2e6, n, 2 * alone},
		"not with another domain": {0, 8, 2e6, n, alone},
		"not with another node":   {0, 32, 2e6, n, alone},
		"however short":           {0, 4, 2e6, 100, alone + 4*100*3/4},
		"not in cache":            {0, 4, 0, n, n},
		"with one rank a node":    {1, 4, 8e6, n, alone},
	} {
		t.Run(name, func(t *testing.T) {
			model := newModel(t, m, 64, test.perNode).outgrow(0)
			model.Hold(test.rank, test.held)
			model.Work(0, trace.Copy, n, 0)
			assert.Equal(t, test.end*ns, model.Work(test.rank, trace.Copy, test.bytes, 0))
		})
	}
	t.Run("never faster than the core", func(t *testing.T) {
		assert.Equal(t, 2*n*ns, fullNodes(t, round()).outgrow(0).Work(0, trace.Reduce, n, 0))
	})
}

func TestEagerMessagesShareTheReceiversMemory(t *testing.T) {
	m := round()
	m.Memory.Bandwidth, m.SharedMemory.EagerTraffic = nsPerByte(2), 1.5
	const n = 4096
	const alone = n * 2 * 3 / 2
	for name, test := range map[string]struct {
		messages []cost.Message
		end      sim.Time
	}{
		"alone":                   {[]cost.Message{eager(0, 1, n)}, alone},
		"however short":           {[]cost.Message{eager(0, 1, n), eager(2, 3, 100)}, alone + 100*2*3/2},
		"in one NUMA domain":      {[]cost.Message{eager(8, 1, n), eager(16, 4, n)}, 2 * alone},
		"not with another domain": {[]cost.Message{eager(0, 1, n), eager(0, 8, n)}, alone},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, test.end*ns, fullNodes(t, m).receive(test.messages...).End) })
	}
}

func TestAMessageChangesCachesByWayOfTheDRAM(t *testing.T) {
	m := round()
	m.Memory.DRAMBandwidth = nsPerByte(2) // 4 ns for each NUMA domain
	assert.Equal(t, (100+5000*4/10)*ns, fullNodes(t, m).receive(eager(0, 1, 5000)).End, "not within a cache")
	assert.Equal(t, 4*5000*ns, fullNodes(t, m).receive(eager(0, 4, 5000)).End, "between two")
	assert.Equal(t, (200+2000-800+4*long+80)*ns, fullNodes(t, m).receive(rendezvous(0, 4)).End, "a single copy too")
	m.Memory.Bandwidth = nsPerByte(5)
	assert.Equal(t, 5*5000*ns, fullNodes(t, m).receive(eager(0, 4, 5000)).End, "the slower of the two rates")
	m.SharedMemory.EagerCrossing = 3
	assert.Equal(t, 3*4*5000*ns, fullNodes(t, m).receive(eager(0, 4, 5000)).End, "two copies load it more than one")
}

func TestSingleCopiesShareTheReceiversMemory(t *testing.T) {
	m := round()
	m.Memory.Bandwidth = nsPerByte(2)
	assert.Equal(t, (setup+2*long+writeBack)*ns, fullNodes(t, m).receive(rendezvous(0, 1)).End, "alone")
	const fromAfar = 400 + 2000 - 1600
	assert.Equal(t, (fromAfar+2*2*long+160)*ns, fullNodes(t, m).receive(rendezvous(16, 0), rendezvous(24, 4)).End, "two into one domain")
}

func TestAMessageOutOfCacheHoldsTheMemoryLonger(t *testing.T) {
	m := round()
	m.Memory.Bandwidth = nsPerByte(2)
	assert.Equal(t, 2*5000*ns, fullNodes(t, m).outgrow(1).receive(eager(0, 1, 5000)).End, "not if the DRAM is faster")

	m.Memory.DRAMBandwidth = nsPerByte(3)
	const pace = 2 + (2*3-2)*3/4
	assert.Equal(t, pace*5000*ns, fullNodes(t, m).outgrow(1).receive(eager(0, 1, 5000)).End, "eager")
	assert.Equal(t, (setup+pace*long+writeBack)*ns, fullNodes(t, m).outgrow(1).receive(rendezvous(0, 1)).End, "single copy")
}
