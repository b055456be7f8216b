package cost_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

type byLevel = [machine.Network]sim.Duration

func TestEachChangeOfALinesHolderTakesOneLatency(t *testing.T) {
	m := round()
	m.Caches.Atomic, m.Caches.Overlap, m.Caches.RunAhead = 5*ns, 3, 30*ns
	s, latency := fullNodes(t, m).Shared(), byLevel{50 * ns, 100 * ns, 150 * ns, 200 * ns}
	assert.Equal(t, []byLevel{latency, latency, latency}, []byLevel{s.Fetch, s.Claim, s.FirstLine})
	assert.Equal(t, []sim.Duration{ns, 5 * ns, 30 * ns}, []sim.Duration{s.Access, s.Atomic, s.RunAhead})
	assert.Equal(t, 3, s.Overlap)
}

func TestTextbookModelsChargeOnlyForWhatAnotherRankWrote(t *testing.T) {
	for perByte, m := range map[sim.Duration]machine.Machine{1: hockney(), 2: logGOPS()} {
		s := fullNodes(t, m).Shared()
		assert.Equal(t, []byLevel{{us, us, us, us}, {}, {}}, []byLevel{s.Fetch, s.Claim, s.FirstLine})
		assert.Equal(t, (100+200)*perByte*ns, s.Transfer(0, cost.Misses{100, 0, 0, 200}, cost.Misses{500}, 0, 0, 0))
	}
}

// Within a cache a byte takes 2 ns to read and 3 to write, and between sockets four times as long.
func TestACopyThroughASegment(t *testing.T) {
	m := round()
	m.Caches.CopyStart = 15 * ns
	for name, test := range map[string]struct {
		read, written          cost.Misses
		firstLine, local, took sim.Duration
	}{
		"its start":                   {took: 15},
		"reading":                     {read: cost.Misses{100}, took: 15 + 100*2},
		"writing":                     {written: cost.Misses{100}, took: 15 + 100*3},
		"both, at each level":         {read: cost.Misses{100, 0, 0, 10}, written: cost.Misses{0, 0, 0, 10}, took: 15 + 100*2 + 10*8 + 10*12},
		"work hides faster streaming": {read: cost.Misses{100}, local: 500, took: 15 + 500},
		"streaming hides faster work": {read: cost.Misses{100}, local: 100, took: 15 + 100*2},
		"the first line comes first":  {read: cost.Misses{100}, firstLine: 50, local: 500, took: 15 + 50 + 500},
	} {
		t.Run(name, func(t *testing.T) {
			const now = 5 * us
			end := fullNodes(t, m).Shared().Transfer(0, test.read, test.written, now, now+test.firstLine*ns, now+test.local*ns)
			assert.Equal(t, now+test.took*ns, end)
		})
	}
}

func TestAnEndlessCopyStopsAtTheHorizon(t *testing.T) {
	endless := cost.Misses{1 << 60, 1 << 60}
	assert.Equal(t, sim.Horizon, fullNodes(t, round()).Shared().Transfer(0, endless, cost.Misses{}, 0, 0, 0))
}

func TestCopiesThroughASegmentShareTheMemoryWithMessages(t *testing.T) {
	m := round()
	m.Memory.Bandwidth, m.Memory.DRAMBandwidth = nsPerByte(20), nsPerByte(30) // 60 ns for each NUMA domain
	const message, n = 20 * 5000, 32 * 1024
	for name, test := range map[string]struct {
		rank          int32
		read, written sim.Bytes
		end           sim.Time
	}{
		"what is read":            {1, 100, 0, message + 20*100},
		"what is written":         {1, 0, 100, message + 20*100},
		"the larger of the two":   {1, 100, 300, message + 20*300},
		"not without misses":      {1, 0, 0, 0},
		"not with another domain": {8, 100, 0, 20 * 100},
		// Work queues the other 3/4.
		"only what is in cache": {2, n, 0, message + 20*n/4},
		"however short":         {2, 100, 0, message + 20*100/4},
	} {
		t.Run(name, func(t *testing.T) {
			model := fullNodes(t, m).outgrow(2)
			model.receive(eager(0, 1, 5000))
			assert.Equal(t, test.end*ns, model.Shared().Transfer(test.rank, cost.Misses{test.read}, cost.Misses{test.written}, 0, 0, 0))
		})
	}
}
