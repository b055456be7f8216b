package machine

import (
	"fmt"
	"math"

	"github.com/collsim/collsim/sim"
)

// Tier is a kind of link. All the cables that leave one switch, or one group,
// count as one link: routing is taken to spread traffic over them evenly.
type Tier uint8

// The tiers, from the nodes up.
const (
	NIC Tier = iota
	SwitchUplink
	GroupLink
	TierCount
)

func (t Tier) String() string { return [...]string{"NIC", "switch uplink", "group link"}[t] }

// Fabric is the links of the network under one placement. Each link is one
// direction, and they are numbered from 0.
type Fabric struct {
	nics, nodes, nodesPerSwitch, nodesPerGroup uint32

	nicOfSeat []int32
	first     [TierCount + 1]int32 // each tier's first link
	capacity  [TierCount]sim.Rate
	delay     [TierCount + 1]sim.Duration // by the tiers that a route climbs

	orbit  *Orbit // if it is folded
	folded [TierCount]foldedTier
}

// Route is the way from one node to another.
type Route struct {
	// Tiers is how far it climbs: 1 within a switch, 2 within a group, or 3.
	Tiers   Tier
	Out, In [TierCount]int32
	// Folded: it is that of an Orbit, and each byte counts Load times on a link.
	Folded bool
	Load   [TierCount]float64
	delay  sim.Duration
}

// NewFabric lays out the hierarchical model's network. Nodes fill switches, and switches groups, in order.
func NewFabric(m *Machine, p *Placement) *Fabric {
	n, nodes := m.Network, p.Nodes()
	perSwitch, perGroup := n.NodesPerSwitch, n.NodesPerSwitch*n.SwitchesPerGroup
	if n.Topology == OneSwitch {
		perSwitch, perGroup = nodes, nodes
	} else if perGroup == 0 {
		perGroup = nodes
	}
	f := &Fabric{nics: uint32(n.NICs), nodes: uint32(nodes), nodesPerSwitch: uint32(perSwitch), nodesPerGroup: uint32(min(perGroup, nodes))}
	for tier, count := range [TierCount]int{nodes * n.NICs, (nodes-1)/perSwitch + 1, (nodes-1)/perGroup + 1} {
		f.first[tier+1] = f.first[tier] + 2*int32(count)
	}

	ofNode := float64(m.Bandwidth) * n.NICCapacity * float64(n.NICs)
	f.capacity = [TierCount]sim.Rate{
		NIC:          sim.Rate(ofNode / float64(n.NICs)),
		SwitchUplink: sim.Rate(ofNode * float64(perSwitch) / max(n.Oversubscription, 1)),
		GroupLink:    sim.Rate(ofNode * float64(perGroup) / max(n.GroupOversubscription, 1)),
	}
	hops := sim.Duration(2) // up to a spine and down again
	if n.Topology == Dragonfly {
		hops = 1 // the switches of a group are joined directly
	}
	f.delay[2], f.delay[3] = hops*n.HopLatency, (hops+2)*n.HopLatency+n.GroupLatency
	f.assignNICs(m.Node.Sockets, p.seats)
	return f
}

// assignNICs deals the NICs to the sockets in turn, and each socket's ranks to
// its NICs. A socket without one borrows.
func (f *Fabric) assignNICs(sockets int, seats []Seat) {
	nics, served := int(f.nics), make([]int, sockets)
	f.nicOfSeat = make([]int32, len(seats))
	for position, seat := range seats {
		socket := int(seat.Socket)
		nic := socket % nics
		if own := (nics - socket + sockets - 1) / sockets; own > 1 {
			nic += served[socket] % own * sockets
		}
		served[socket]++
		f.nicOfSeat[position] = int32(nic)
	}
}

// HasNIC reports whether a NIC is attached to a socket.
func (f *Fabric) HasNIC(socket int32) bool { return uint32(socket) < f.nics }

// Links is the number of links.
func (f *Fabric) Links() int { return int(f.first[TierCount]) }

// Groups is the number of groups that have ranks.
func (f *Fabric) Groups() int { return int(f.first[TierCount]-f.first[GroupLink]) / 2 }

// GroupsOf is the groups at the two ends of a route that leaves its group.
func (f *Fabric) GroupsOf(r *Route) (from, to uint32) {
	return uint32(r.Out[GroupLink]-f.first[GroupLink]) / 2, uint32(r.In[GroupLink]-f.first[GroupLink]) / 2
}

// GroupLinks is the links out of a group and into it.
func (f *Fabric) GroupLinks(group uint32) (out, in int32) {
	out = f.first[GroupLink] + 2*int32(group)
	return out, out + 1
}

// Capacity is the rate of each link of a tier.
func (f *Fabric) Capacity(t Tier) sim.Rate { return f.capacity[t] }

// Delay is the latency of a route beyond that of one switch.
func (f *Fabric) Delay(r *Route) sim.Duration { return r.delay }

// Route finds the links between two addresses on different nodes.
func (f *Fabric) Route(from, to Address, r *Route) {
	if f.orbit != nil {
		f.foldRoute(from, to, r)
		return
	}
	r.Tiers = 0
	f.climb(r, f.nicAt(from.Node, from.Position), f.nicAt(to.Node, to.Position))
	if a, b := from.Node/f.nodesPerSwitch, to.Node/f.nodesPerSwitch; a != b {
		f.climb(r, a, b)
		if a, b = from.Node/f.nodesPerGroup, to.Node/f.nodesPerGroup; a != b {
			f.climb(r, a, b)
		}
	}
	r.delay = f.delay[r.Tiers]
}

func (f *Fabric) nicAt(node, position uint32) uint32 {
	return node*f.nics + uint32(f.nicOfSeat[position])
}

// climb adds the next tier to a route, from one of its owners of links to another.
func (f *Fabric) climb(r *Route, from, to uint32) {
	first := f.first[r.Tiers]
	r.Out[r.Tiers], r.In[r.Tiers] = first+2*int32(from), first+2*int32(to)+1
	r.Tiers++
}

// Carry adds a message to the load of each link that it crosses.
func (f *Fabric) Carry(load []sim.Bytes, from, to Address, n sim.Bytes) {
	var r Route
	f.Route(from, to, &r)
	for tier := range r.Tiers {
		carried := n
		if r.Folded {
			carried = sim.Bytes(math.Round(float64(n) * r.Load[tier]))
		}
		load[r.Out[tier]] += carried
		load[r.In[tier]] += carried
	}
}

// Busiest names the link that needs longest for its load, given the bytes on
// each, and returns those bytes and that time. Ties go to the first.
func (f *Fabric) Busiest(load []sim.Bytes) (name string, bytes sim.Bytes, busy sim.Duration) {
	for tier := range TierCount {
		links, worst := load[f.first[tier]:f.first[tier+1]], 0
		for i, n := range links {
			if n > links[worst] {
				worst = i
			}
		}
		if t := f.capacity[tier].Time(links[worst]); t > busy {
			name, bytes, busy = f.name(tier, uint32(worst)), links[worst], t
		}
	}
	return name, bytes, busy
}

func (f *Fabric) name(t Tier, link uint32) string {
	direction, owner := [...]string{"out of", "into"}[link%2], link/2
	switch {
	case t == GroupLink:
		return fmt.Sprintf("%s group %d", direction, owner)
	case t == SwitchUplink:
		return fmt.Sprintf("%s switch %d", direction, owner)
	case f.nics > 1:
		return fmt.Sprintf("%s node %d, NIC %d", direction, owner/f.nics, owner%f.nics)
	}
	return fmt.Sprintf("%s node %d", direction, owner)
}
