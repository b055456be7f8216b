package cost_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

// The sender has 0.1 of the latency and 0.6 of the copying, and the receiver
// 0.25 and 0.4. The rest of the latency is nobody's.
func TestSenderAndReceiverSplitAnEagerMessage(t *testing.T) {
	for name, test := range map[string]struct {
		message                cost.Message
		send, arrival, receive sim.Time
	}{
		"latency":       {eager(0, 1, 0), 40, 400 - 100, 100},
		"copying":       {eager(0, 1, 1000), 40 + 600, 1400 - 500, 100 + 400},
		"level: numa":   {eager(0, 4, 0), 80, 800 - 200, 200},
		"level: socket": {eager(0, 8, 0), 120, 1200 - 300, 300},
		"level: node":   {eager(0, 16, 0), 160, 1600 - 400, 400},
	} {
		t.Run(name, func(t *testing.T) {
			model := fullNodes(t, round())
			assert.Equal(t, cost.Departure{Free: test.send * ns, Arrival: test.arrival * ns, Done: test.send * ns}, model.send(test.message))
			assert.Equal(t, cost.Leg{End: test.receive * ns, Busy: true, Last: true}, model.receive(test.message))
		})
	}
}

func TestTheReceiverWritesBackToASenderThatWaits(t *testing.T) {
	// After its own 100 ns, it sends an empty message.
	want := cost.Leg{End: (100 + 40) * ns, Busy: true, Last: true, Acked: (100 + 400) * ns}
	assert.Equal(t, want, fullNodes(t, round()).receive(synchronous(0, 1, 0)))
}

func TestWriterSwitch(t *testing.T) {
	m := round()
	m.SharedMemory.WriterSwitch = 0.5
	for name, test := range map[string]struct {
		before []cost.Message
		extra  sim.Duration
	}{
		"not for the first writer": {nil, 0},
		"not for the same writer":  {[]cost.Message{eager(0, 4, 0)}, 0},
		"not for another queue":    {[]cost.Message{eager(5, 6, 0)}, 0},
		"after another writer":     {[]cost.Message{eager(5, 4, 0)}, 800 / 2},
	} {
		t.Run(name, func(t *testing.T) {
			model := fullNodes(t, m)
			model.send(test.before...)
			free := (test.extra + 80) * ns
			assert.Equal(t, cost.Departure{Free: free, Arrival: (test.extra + 600) * ns, Done: free}, model.send(eager(0, 4, 0)))
		})
	}
	t.Run("for writing back", func(t *testing.T) {
		model := fullNodes(t, m)
		model.send(eager(2, 0, 0))
		assert.Equal(t, (100+400/2+400)*ns, model.receive(synchronous(0, 1, 0)).Acked)
	})
}

func TestCrowding(t *testing.T) {
	usual := round().Node
	for name, test := range map[string]struct {
		node     machine.Node
		ranks    int
		src, dst int32
		arrival  sim.Time
	}{
		"a full node":                 {usual, 32, 0, 1, 300 + 2*400},
		"15 of the 30 other cores":    {usual, 17, 0, 1, 300 + 2*400*15/30},
		"not in a ping-pong":          {usual, 2, 0, 1, 300},
		"not from another node":       {usual, 34, 32, 33, 300},
		"in latencies of the level":   {usual, 32, 0, 4, 600 + 2*800},
		"at most those of the socket": {usual, 32, 0, 16, 1200 + 2*1200},
		"a socket with one cache":     {machine.Node{Sockets: 2, NumaPerSocket: 1, L3PerNuma: 1, CoresPerL3: 4}, 8, 0, 4, 1200 + 2*400},
		"a node of two cores":         {machine.Node{Sockets: 1, NumaPerSocket: 1, L3PerNuma: 1, CoresPerL3: 2}, 2, 0, 1, 300},
	} {
		t.Run(name, func(t *testing.T) {
			m := round()
			m.Node, m.SharedMemory.Crowding = test.node, 2
			assert.Equal(t, test.arrival*ns, newModel(t, m, test.ranks, 0).send(eager(test.src, test.dst, 0)).Arrival)
		})
	}
}

func TestCongestion(t *testing.T) {
	m := round()
	m.SharedMemory.Congestion = 3
	const each = 3 * 400 / 30 // ns for a recent message, with 30 other cores
	near, far := eager(1, 2, 0), eager(32, 33, 0)
	for name, test := range map[string]struct {
		ranks      int
		before     []cost.Message
		now, delay sim.Time
	}{
		"not for the first message":   {64, nil, 0, 0},
		"each recent message counts":  {64, []cost.Message{near, near}, 0, 2 * each},
		"half as much after 300 ns":   {64, []cost.Message{near}, 300, each / 2},
		"a quarter after 900 ns":      {64, []cost.Message{near}, 900, each / 4},
		"at most one for each other":  {3, []cost.Message{near, near}, 0, each},
		"not from another node":       {64, []cost.Message{far}, 0, 0},
		"not from the network either": {64, []cost.Message{eager(32, 1, 0)}, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			model, start := newModel(t, m, test.ranks, 0), 5*us
			model.sendAt(start, test.before...)
			now := start + test.now*ns
			want := cost.Departure{Free: now + 40*ns, Arrival: now + (300+test.delay)*ns, Done: now + 40*ns}
			assert.Equal(t, want, model.sendAt(now, eager(0, 1, 0)))
		})
	}
}

// On round, the receiver of a long message that shares the sender's cache spends:
const (
	setup     = 100 + 2000 - 400 // to take the request, and the setup less the request's latency
	chunk     = long / 2 / 4     // on each of four chunks
	writeBack = 40
)

func TestTheReceiverCopiesALongMessageInFourChunks(t *testing.T) {
	assert.Equal(t, []cost.Leg{
		{End: setup * ns, Busy: true},
		{End: (setup + chunk) * ns, Busy: true},
		{End: (setup + 2*chunk) * ns, Busy: true},
		{End: (setup + 3*chunk) * ns, Busy: true},
		{End: (setup + 4*chunk) * ns, Busy: true},
		{End: (setup + 4*chunk + writeBack) * ns, Busy: true, Last: true, Acked: (setup + 4*chunk + 400) * ns},
	}, fullNodes(t, round()).legs(rendezvous(0, 1)))
}

func TestASetupBelowTheLatencyGivesNoTimeBack(t *testing.T) {
	m := round()
	m.Levels[machine.SameL3].Setup = 350 * ns
	assert.Equal(t, 100*ns, fullNodes(t, m).legs(rendezvous(0, 1))[0].End)
}

func TestFreshData(t *testing.T) {
	m := round()
	m.SharedMemory.FreshData = 0.25
	const eagerCopy, plain = long, setup + 4*chunk + writeBack
	fresh := rendezvous(0, 1)
	fresh.Fresh = true
	assert.Equal(t, plain*ns, fullNodes(t, m).receive(rendezvous(0, 1)).End, "old data")
	assert.Equal(t, (plain+eagerCopy/4)*ns, fullNodes(t, m).receive(fresh).End, "fresh data")
	assert.Equal(t, (plain+eagerCopy/4/4)*ns, fullNodes(t, m).outgrow(0).receive(fresh).End, "only the 1/4 in the sender's cache")
}

// Two readers take turns, so the last of the eight chunks waits while seven hold the sender's memory.
func TestReadersOfOneRankTakeTurns(t *testing.T) {
	for name, test := range map[string]struct {
		change  func(*machine.SharedMemory)
		readers []int32
		end     sim.Time
	}{
		"a chunk at a time": {func(*machine.SharedMemory) {}, []int32{1, 2}, setup + 7*chunk + chunk + writeBack},
		"for part of the setup too": {func(s *machine.SharedMemory) { s.SetupHold = 0.5 },
			[]int32{1, 2}, setup + 7*(chunk+1600/2/4) + chunk + writeBack},
		"a reader alone loses nothing": {func(s *machine.SharedMemory) { s.SetupHold = 0.5 }, []int32{1}, setup + 4*chunk + writeBack},
		"longer from another socket": {func(s *machine.SharedMemory) { s.CrossSocket = 2 },
			[]int32{16, 17}, (400 + 2000 - 1600) + 7*2*chunk + chunk + 160},
		"not longer within the socket": {func(s *machine.SharedMemory) { s.CrossSocket = 2 },
			[]int32{8, 9}, (300 + 2000 - 1200) + 7*chunk + chunk + 120},
		// Fresh data adds half an eager copy, which doubles a chunk.
		"longer for fresh data": {func(s *machine.SharedMemory) { s.FreshData, s.FreshDataHold = 0.5, 2 },
			[]int32{1, 2}, setup + 7*(chunk+2*chunk) + 2*chunk + writeBack},
		"side by side if each holds half its time": {func(s *machine.SharedMemory) { s.FreshData = 0.5 },
			[]int32{1, 2}, setup + 4*2*chunk + writeBack},
	} {
		t.Run(name, func(t *testing.T) {
			m := round()
			test.change(&m.SharedMemory)
			var messages []cost.Message
			for _, reader := range test.readers {
				messages = append(messages, cost.Message{Dst: reader, Bytes: long, Rendezvous: true, Fresh: true})
			}
			assert.Equal(t, test.end*ns, fullNodes(t, m).receive(messages...).End)
		})
	}
	t.Run("not with readers of another", func(t *testing.T) {
		assert.Equal(t, (setup+4*chunk+writeBack)*ns, fullNodes(t, round()).receive(rendezvous(0, 1), rendezvous(2, 3)).End)
	})
}

func TestWritersToAQueueTakeTurns(t *testing.T) {
	m := round()
	m.SharedMemory.WriterSwitch = 0.5
	assert.Equal(t, (2*400/2+40)*ns, fullNodes(t, m).send(eager(1, 0, 0), eager(2, 0, 0), eager(3, 0, 0)).Free)
	assert.Equal(t, (0.4*10_000+400/2+40)*ns, fullNodes(t, m).send(eager(1, 0, 0), eager(2, 0, 10_000), eager(3, 0, 0)).Free,
		"a long message keeps the next writer waiting")
}

// An empty message takes 40 ns to send and 100 to copy out. One of 10 kB takes
// 6040 and 4100, and fills two slots.
func TestASendIsDoneOnceItFitsInTheQueuesSlots(t *testing.T) {
	m := round()
	m.SharedMemory.QueueSlots = machine.UCX.NodeProtocol().QueueSlots
	for name, test := range map[string]struct {
		messages   int
		bytes      sim.Bytes
		free, done sim.Time
	}{
		"64 fit":                  {64, 0, 40, 40},
		"the next waits for one":  {65, 0, 40, 100},
		"32 of two fragments fit": {32, 10_000, 6040, 6040},
		"the 34th waits for two":  {34, 10_000, 6040, 2 * 4100},
	} {
		t.Run(name, func(t *testing.T) {
			last := fullNodes(t, m).send(slices.Repeat([]cost.Message{eager(0, 1, test.bytes)}, test.messages)...)
			assert.Equal(t, []sim.Time{test.free * ns, test.done * ns}, []sim.Time{last.Free, last.Done})
		})
	}
}
