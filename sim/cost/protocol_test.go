package cost_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

func TestOneMessageTakesThePingPongTime(t *testing.T) {
	curve := machine.Curve{
		{Size: 8, Time: us}, {Size: 1 << 10, Time: 2 * us}, {Size: 64 << 10, Time: 20 * us}, {Size: 128 << 10, Time: 38 * us},
		{Size: 256 << 10, Time: 40 * us}, {Size: 512 << 10, Time: 70 * us}, {Size: 1 << 20, Time: 150 * us},
	}
	m := round()
	m.Network.BlockingRendezvousFrom, m.SharedMemory.BlockingRendezvousFrom = 256*sim.KiB, 256*sim.KiB
	m.SetNetworkCurve(curve)
	m.Levels[machine.SameL3].SetCurve(curve)
	for _, perNode := range []int{1, 2} {
		for _, sample := range curve {
			ends := simulate(t, m, 2, perNode, nil, func(c ranks.Comm) {
				if buf := c.Alloc(data.Byte, int64(sample.Size)); c.Rank() == 0 {
					c.Send(buf, 1)
				} else {
					c.Recv(buf, 0)
				}
			})
			assert.InEpsilon(t, sample.Time.Microseconds(), ends[1].Microseconds(), 0.01, "%v, %d ranks a node", sample.Size, perNode)
		}
	}
}

func TestALongSendWaitsForItsReceiver(t *testing.T) {
	for name, test := range map[string]struct {
		message cost.Message
		waits   bool
	}{
		"non-blocking, below its limit": {cost.Message{Dst: 1, Bytes: 19_999}, false},
		"non-blocking, at its limit":    {cost.Message{Dst: 1, Bytes: 20_000}, true},
		"blocking, below its limit":     {cost.Message{Dst: 1, Bytes: 29_999, Blocking: true}, false},
		"blocking, at its limit":        {cost.Message{Dst: 1, Bytes: 30_000, Blocking: true}, true},
		"synchronous, however short":    {synchronous(0, 1, 0), true},
		"never to itself":               {cost.Message{Bytes: long}, false},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.waits, fullNodes(t, round()).send(test.message).Done == sim.Never)
		})
	}
}

func TestARendezvousStartsWithAnEmptyRequest(t *testing.T) {
	model := fullNodes(t, round())
	assert.Equal(t, cost.Departure{Free: 400 / 10 * ns, Arrival: 400 * 3 / 4 * ns, Done: sim.Never}, model.send(eager(0, 1, long)))
	assert.Equal(t, cost.Departure{Free: 200 * ns, Arrival: (1000 - 100) * ns, Done: sim.Never}, model.send(eager(0, 32, long)))
}

func TestAMessageToItselfIsOneCopyByTheReceiver(t *testing.T) {
	m := round()
	m.Memory.WorkStart = 30 * ns
	model := fullNodes(t, m)
	assert.Equal(t, cost.Departure{}, model.send(eager(0, 0, 1000)))
	const end = (30 + 1000) * ns
	assert.Equal(t, cost.Leg{End: end, Busy: true, Last: true, Acked: end}, model.receive(eager(0, 0, 1000)))
}

func TestAnEmptyMessageWaitsForAnEarlierOneOfItsPair(t *testing.T) {
	// In a node, n bytes arrive after 300 + 0.6n ns.
	slow, slower, other := eager(0, 1, 1000), eager(0, 1, 2000), eager(0, 2, 0)
	for name, test := range map[string]struct {
		before  []cost.Message
		arrival sim.Time
	}{
		"just before":          {[]cost.Message{slow}, 300 + 600},
		"with another between": {[]cost.Message{slow, other}, 300 + 600},
		"with two between":     {[]cost.Message{slow, other, eager(0, 3, 0)}, 300 + 600},
		"the later of two":     {[]cost.Message{slow, other, slower, other}, 300 + 1200},
		"not of another pair":  {[]cost.Message{eager(0, 2, 1000), eager(0, 3, 0)}, 300},
	} {
		t.Run(name, func(t *testing.T) {
			model := fullNodes(t, round())
			model.send(test.before...)
			assert.Equal(t, test.arrival*ns, model.send(eager(0, 1, 0)).Arrival)
		})
	}
}

func TestOrderHoldsWithManyMessagesOnTheirWay(t *testing.T) {
	m := round()
	m.Node.CoresPerL3 = 500
	model := newModel(t, m, 500, 0)
	for peer := int32(1); peer < 500; peer++ {
		model.send(eager(0, peer, 1000*sim.Bytes(1+peer%10)))
	}
	for peer := int32(1); peer < 500; peer++ {
		require.Equal(t, (300+600*sim.Time(1+peer%10))*ns, model.send(eager(0, peer, 0)).Arrival)
	}
}

func TestMessagesNeverOvertake(t *testing.T) {
	const size = 200
	m := machine.Default()
	m.Network.NodesPerSwitch, m.Network.Oversubscription = 2, 4
	placement, err := machine.Place(m.Node, size, 8, machine.BySocket)
	require.NoError(t, err)
	model, err := cost.New(&m, placement)
	require.NoError(t, err)

	random, now, heldBack := rand.New(rand.NewPCG(1, 2)), sim.Time(0), 0
	latest := map[[2]int32]sim.Time{}
	for range 100_000 {
		now += sim.Time(random.IntN(20_000))
		message := cost.Message{Src: random.Int32N(10), Dst: random.Int32N(size), Bytes: 1 << random.IntN(20), Blocking: random.IntN(2) == 0}
		arrival, pair := model.Send(&message, now, nil).Arrival, [2]int32{message.Src, message.Dst}
		require.GreaterOrEqual(t, arrival, latest[pair])
		if arrival == latest[pair] {
			heldBack++
		}
		latest[pair] = arrival
	}
	assert.Greater(t, heldBack, 100, "the test must provoke overtaking")
}

func TestResetForgetsAllThatWasUnderWay(t *testing.T) {
	m := round()
	m.SharedMemory.WriterSwitch, m.SharedMemory.Congestion = 1, 1
	m.Memory.Bandwidth, m.Memory.UncachedRate, m.Network.Duplex = nsPerByte(1), nsPerByte(5), 1
	model := fullNodes(t, m).outgrow(0)
	model.send(eager(2, 1, 10_000), eager(2, 3, 0), eager(0, 32, 10_000), eager(0, 1, 0))
	model.receive(rendezvous(0, 1))
	model.Reset()

	assert.Equal(t, 300*ns, model.send(eager(3, 1, 0)).Arrival, "queues and traffic")
	assert.Equal(t, 1000*ns, model.Work(0, trace.Copy, 1000, 0), "caches")
	assert.Equal(t, 5000*ns, model.receive(eager(0, 1, 5000)).End, "memories")
	assert.Equal(t, (2000-200)*ns, model.send(eager(0, 32, 1000)).Arrival, "links and NICs")

	// Only a sender with messages on their way looks for earlier ones.
	assert.Less(t, model.send(eager(2, 0, 5000), eager(2, 3, 0), eager(2, 1, 0)).Arrival, (300+6000)*ns, "order")
}
