package machine

import "github.com/collsim/collsim/sim"

// Topology is how switches are joined.
type Topology string

// The topologies.
const (
	OneSwitch Topology = "switch"
	FatTree   Topology = "fat_tree"
	Dragonfly Topology = "dragonfly"
)

// Interconnect is the network, but for the Machine's Latency and Bandwidth.
type Interconnect struct {
	Protocol
	Curve        Curve // nil for a typical one
	ProtocolCost float64

	SendOverhead    sim.Duration
	ReceiveOverhead sim.Duration
	CopyRate        sim.Rate

	NICs        int
	NICCapacity float64
	Duplex      float64
	MessageRate PerSecond // 0: no limit
	Header      sim.Bytes

	Topology              Topology
	NodesPerSwitch        int
	SwitchesPerGroup      int // 0: all in one group
	HopLatency            sim.Duration
	GroupLatency          sim.Duration
	Oversubscription      float64
	GroupOversubscription float64
}

// PerSecond is how often something happens.
type PerSecond float64

// Interval is the time from one to the next.
func (f PerSecond) Interval() sim.Duration {
	if f == 0 {
		return 0
	}
	return sim.Second.Scale(1 / float64(f))
}

// typicalNetwork is the shape of UCX on 100 Gb/s InfiniBand, rounded.
var typicalNetwork = Curve{
	{32, 1000 * ns}, {256, 1500 * ns}, {sim.KiB, 1800 * ns}, {4 * sim.KiB, 3100 * ns},
	{16 * sim.KiB, 6200 * ns}, {64 * sim.KiB, 11500 * ns}, {sim.MiB, 93000 * ns}, {4 * sim.MiB, 351000 * ns},
}

// SetNetworkCurve makes the network follow a measured curve as far as that goes.
func (m *Machine) SetNetworkCurve(c Curve) {
	if c = c.FromLatency(m.NetworkTime); !c.ShowsBandwidth() {
		c = c.continued(sim.MiB, m.NetworkTime)
	}
	m.Network.Curve, m.Network.ProtocolCost = c, 1
	capacity := float64(m.Bandwidth) * m.Network.NICCapacity
	m.Latency, m.Bandwidth = c.Latency(), c.finalPace().Rate()
	if m.Network.NICCapacity > 1 { // a faster pair does not make the NIC faster
		m.Network.NICCapacity = max(capacity/float64(m.Bandwidth), 1)
	}
	// A curve may be faster in its middle than at its end, and the NIC carried that too.
	for _, s := range c {
		if s.Time >= 10*m.Latency { // in shorter times the latency hides the rate
			m.Network.NICCapacity = max(m.Network.NICCapacity, float64(m.Bandwidth.Time(s.Size))/float64(s.Time-m.Latency))
		}
	}
}

// NetworkTime is the one-way time of a message between two nodes on one switch:
// latency, bytes over bandwidth, and the curve's excess over its own such line.
func (m *Machine) NetworkTime(n sim.Bytes) sim.Duration {
	c := m.Network.Curve
	if c == nil {
		c = typicalNetwork
	}
	n = max(n, shortMessage)
	beyond, known := n-shortMessage, min(n, c.last().Size)
	excess := float64(c.At(known)-c.Latency()) - float64(c.finalPace())*float64(known-shortMessage)
	wire := m.Bandwidth.Time(beyond)
	if excess < 0 { // the curve is faster here than at its end: keep that in proportion
		excess *= min(1, float64(m.Bandwidth.Pace()/c.finalPace()))
	} else {
		excess *= m.Network.ProtocolCost
	}
	return m.Latency + sim.Picoseconds(max(float64(wire)+excess, 0))
}

// AlphaBeta is the latency and the time per byte that textbook formulas should
// use: those of the farthest level in the placement.
func (m *Machine) AlphaBeta(p *Placement) (sim.Duration, sim.Pace) {
	if m.Model == LogGOPS {
		return m.Latency + 2*m.Overhead, max(m.GapPerByte, m.OverheadPerByte)
	}
	if m.Model == Hockney || p.Nodes() > 1 {
		return m.Latency, m.Bandwidth.Pace()
	}
	return m.NodeAlphaBeta(p)
}

// NodeAlphaBeta is AlphaBeta for the messages inside a node.
func (m *Machine) NodeAlphaBeta(p *Placement) (sim.Duration, sim.Pace) {
	if m.Model != Hierarchical {
		return m.AlphaBeta(p)
	}
	link := m.Levels[p.farthestInNode()]
	return link.Latency, link.Bandwidth.Pace()
}

// SharedAlphaBeta is AlphaBeta for algorithms that go through a shared segment.
func (m *Machine) SharedAlphaBeta(p *Placement) (sim.Duration, sim.Pace) {
	if m.Model != Hierarchical {
		return m.AlphaBeta(p)
	}
	link := m.Caches.Between[p.farthestInNode()]
	return link.Latency, link.ReadRate.Pace()
}

// farthestInNode is the farthest level between rank 0 and another rank of its node.
func (p *Placement) farthestInNode() Level {
	farthest := SameL3
	for rank := range p.Ranks() {
		if level := p.Level(0, rank); level != Network {
			farthest = max(farthest, level)
		}
	}
	return farthest
}

// ScaleLatency multiplies the latency between nodes, that of switches included.
func (m *Machine) ScaleLatency(factor float64) {
	m.Latency = m.Latency.Scale(factor)
	m.Network.HopLatency = m.Network.HopLatency.Scale(factor)
	m.Network.GroupLatency = m.Network.GroupLatency.Scale(factor)
}

// ScaleBandwidth multiplies the bandwidth of every link between nodes.
func (m *Machine) ScaleBandwidth(factor float64) {
	m.Bandwidth *= sim.Rate(factor)
	m.GapPerByte /= sim.Pace(factor)
}
