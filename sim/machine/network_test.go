package machine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/sim"
)

// The line of both curves is 1000 ns, and 1 ns for each byte after the eighth.
// At 1008 bytes one is 500 ns above it, and the other 500 ns below.
func TestFiguresStretchTheNetworksCurve(t *testing.T) {
	above, below := curveOf(8, 1000, 508, 2000, 2008, 3500), curveOf(8, 1000, 1008, 1500, 4008, 4500)
	at := func(n sim.Bytes, c Curve, latency sim.Duration, rate sim.Rate, protocolCost float64) sim.Duration {
		m := Machine{Latency: latency * ns, Bandwidth: rate * sim.GBps, Network: Interconnect{Curve: c, ProtocolCost: protocolCost}}
		return m.NetworkTime(n)
	}
	times{
		"as measured":                   {at(1008, above, 1000, 1, 1), 1000 + 1000 + 500},
		"latency shifts it":             {at(1008, above, 3000, 1, 1), 3000 + 1000 + 500},
		"bandwidth turns the line":      {at(1008, above, 1000, 0.5, 1), 1000 + 2000 + 500},
		"protocol cost scales the rest": {at(1008, above, 1000, 1, 3), 1000 + 1000 + 3*500},
		"beyond the curve":              {at(9008, above, 1000, 1, 1), 1000 + 9000 + 500},
		"below 8 bytes":                 {at(0, above, 1000, 1, 3), 1000},
		"a saving is no protocol cost":  {at(1008, below, 1000, 1, 3), 1000 + 1000 - 500},
		"it shrinks on a faster wire":   {at(1008, below, 1000, 2, 1), 1000 + (1000-500)/2},
		"but grows on no slower one":    {at(1008, below, 1000, 0.5, 1), 1000 + 2000 - 500},
		"never below the latency":       {at(108, curveOf(8, 1000, 108, 900, 4108, 4900), 1000, 1, 1), 1000},
	}.check(t)

	usual := Machine{Latency: typicalNetwork.Latency(), Bandwidth: typicalNetwork.finalPace().Rate(), Network: Interconnect{ProtocolCost: 1}}
	assert.Equal(t, typicalNetwork.At(4*sim.KiB), usual.NetworkTime(4*sim.KiB), "without a curve")
}

func TestACurveSetsTheNetworksFigures(t *testing.T) {
	setTo := func(pairs ...int64) *Machine {
		m := Machine{Latency: 1000 * ns, Bandwidth: sim.GBps, Network: Interconnect{Curve: curveOf(8, 1000, 1008, 2000), ProtocolCost: 3}}
		m.SetNetworkCurve(curveOf(pairs...))
		return &m
	}
	whole := setTo(8, 3000, 131_072, 200_000, 262_144, 200_000+131_072/2)
	times{
		"latency":                       {whole.Latency, 3000},
		"bandwidth, from 256 KiB":       {whole.Bandwidth.Time(1000), 1000 / 2},
		"no old protocol cost":          {whole.NetworkTime(131_072), 200_000},
		"a late start, in proportion":   {setTo(1008, 6000).Latency, 6000 / 2},
		"an early end, by the old rise": {setTo(8, 3000).NetworkTime(100_008), 3000 + 100_000},
	}.check(t)
}

// fabric is of 16 full nodes of two sockets, with four nodes on a switch and two switches in a group.
func fabric(t *testing.T, change func(*Interconnect)) *Fabric {
	m := Machine{Node: Node{2, 1, 1, 3, "", ""}, Bandwidth: sim.GBps, Network: Interconnect{
		NICs: 1, NICCapacity: 1, Topology: FatTree, NodesPerSwitch: 4, SwitchesPerGroup: 2, Oversubscription: 1, GroupOversubscription: 1,
	}}
	change(&m.Network)
	p, err := Place(m.Node, 16*6, 0, ByCore)
	require.NoError(t, err)
	return NewFabric(&m, p)
}

func TestCapacityOfEachTier(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Interconnect)
		want   [TierCount]sim.Rate
	}{
		"all that is below":      {func(*Interconnect) {}, [...]sim.Rate{1, 4, 8}},
		"NIC capacity":           {func(n *Interconnect) { n.NICCapacity = 3 }, [...]sim.Rate{3, 3 * 4, 3 * 8}},
		"two NICs":               {func(n *Interconnect) { n.NICs = 2 }, [...]sim.Rate{1, 2 * 4, 2 * 8}},
		"oversubscription":       {func(n *Interconnect) { n.Oversubscription = 2 }, [...]sim.Rate{1, 4 / 2, 8}},
		"group oversubscription": {func(n *Interconnect) { n.GroupOversubscription = 2 }, [...]sim.Rate{1, 4, 8 / 2}},
		"neither below 1":        {func(n *Interconnect) { n.Oversubscription, n.GroupOversubscription = 0, 0 }, [...]sim.Rate{1, 4, 8}},
	} {
		t.Run(name, func(t *testing.T) {
			for tier, want := range test.want {
				assert.Equal(t, want*sim.GBps, fabric(t, test.change).Capacity(Tier(tier)), Tier(tier))
			}
		})
	}
}

func TestHowFarARouteClimbs(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Interconnect)
		tiers  [3]Tier // from node 0 to nodes 3, 4 and 8
	}{
		"switches and groups fill in order": {func(*Interconnect) {}, [...]Tier{1, 2, 3}},
		"one switch":                        {func(n *Interconnect) { n.Topology = OneSwitch }, [...]Tier{1, 1, 1}},
		"a group of 2³² nodes":              {func(n *Interconnect) { n.SwitchesPerGroup = 1 << 30 }, [...]Tier{1, 2, 2}},
		"no groups":                         {func(n *Interconnect) { n.SwitchesPerGroup = 0 }, [...]Tier{1, 2, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			for i, node := range []uint32{3, 4, 8} {
				var r Route
				fabric(t, test.change).Route(Address{}, Address{Node: node}, &r)
				assert.Equal(t, test.tiers[i], r.Tiers, node)
			}
		})
	}
}

func TestEachDirectionOfEachTierIsALinkOfItsOwn(t *testing.T) {
	var r Route
	fabric(t, func(*Interconnect) {}).Route(Address{Node: 5}, Address{Node: 14}, &r)
	// Links go out and in by turns: first those of the 16 NICs, then of the 4 switches, then of the groups.
	assert.Equal(t, [TierCount]int32{2 * 5, 32 + 2*1, 40 + 2*0}, r.Out)
	assert.Equal(t, [TierCount]int32{2*14 + 1, 32 + 2*3 + 1, 40 + 2*1 + 1}, r.In)
}

func TestNICsGoToTheSocketsInTurn(t *testing.T) {
	for nics, want := range map[int][]int32{ // for the three ranks of each socket
		1: {0, 0, 0, 0, 0, 0},
		2: {0, 0, 0, 1, 1, 1},
		3: {0, 2, 0, 1, 1, 1},
		4: {0, 2, 0, 1, 3, 1},
	} {
		f := fabric(t, func(n *Interconnect) { n.NICs = nics })
		for position, nic := range want {
			var r Route
			f.Route(Address{0, uint32(position)}, Address{1, uint32(position)}, &r)
			assert.Equal(t, []int32{nic, int32(nics) + nic}, []int32{r.Out[NIC] / 2, r.In[NIC] / 2}, "%d NICs", nics)
		}
		assert.Equal(t, []bool{true, nics > 1}, []bool{f.HasNIC(0), f.HasNIC(1)})
	}
}
