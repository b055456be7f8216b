package machine

import (
	"slices"

	"github.com/collsim/collsim/sim"
)

// This file is the network as an Orbit sees it. A switch or a group that lies wholly in the
// orbit keeps its own links. A larger one has other nodes too, which do the same as the
// orbit's, but from other places. So a message is priced as the mean of all its copies: if
// a quarter of those leave their switch, it pays a quarter of that latency, and puts the
// bytes of that quarter on the uplink.

// WideOrbit is how many switches or groups in an orbit need no mean, even if the last is cut off.
const WideOrbit = 4

// foldedTier is the switches, or the groups.
type foldedTier struct {
	size uint32 // in nodes
	// leaving is the share of messages that leave theirs, by distance in nodes. It is nil if the tier needs no mean.
	leaving []float64
}

// Fold makes the fabric that of an orbit. It reports whether routes are means.
func (f *Fabric) Fold(o *Orbit) (hasMeans bool) {
	f.orbit = o
	for tier, size := range [TierCount]uint32{NIC: 1, SwitchUplink: f.nodesPerSwitch, GroupLink: f.nodesPerGroup} {
		t := &f.folded[tier]
		isWide := uint32(o.Nodes) >= WideOrbit*size && o.ToleratesCut
		if t.size = size; size < f.nodes && uint32(o.Nodes)%size != 0 && !isWide {
			t.leaving, hasMeans = o.sharesLeaving(int(size), int(f.nodes)), true
		}
	}
	return hasMeans
}

// Domains lists the sizes in nodes of a switch and a group, as far as the placement has several.
func (f *Fabric) Domains() (sizes []int) {
	for _, size := range []uint32{f.nodesPerSwitch, f.nodesPerGroup} {
		if size < f.nodes {
			sizes = append(sizes, int(size))
		}
	}
	return sizes
}

// sharesLeaving is for a full domain of some nodes, in a cluster of more.
func (o *Orbit) sharesLeaving(size, nodes int) []float64 {
	shares := make([]float64, nodes)
	if o.Xor {
		for bit := 1; bit < nodes; bit *= 2 {
			shares[bit] = o.shareLeavingByBit(bit, size, nodes)
		}
		return shares
	}
	for distance := range shares {
		staying := max(size-distance, 0) + max(size-(nodes-distance), 0)
		shares[distance] = 1 - float64(staying)/float64(size)
	}
	if o.Sample.Run > 0 && o.Sample.Spreads {
		o.averageStrata(shares)
	}
	return shares
}

// shareLeavingByBit differs from domain to domain, unless their size is a power of two.
func (o *Orbit) shareLeavingByBit(bit, size, nodes int) float64 {
	leaving := make([]int, (nodes-1)/size+1)
	var all, most int
	for node := range nodes {
		if domain := node / size; (node^bit)/size != domain {
			leaving[domain]++
			all, most = all+1, max(most, leaving[domain])
		}
	}
	if o.Farthest {
		return float64(most) / float64(size)
	}
	return float64(all) / float64(nodes)
}

// averageStrata gives the rounds that are run the mean share of all that they stand for.
func (o *Orbit) averageStrata(shares []float64) {
	nodes, perNode := len(shares), o.Ranks/o.Nodes
	exact := slices.Clone(shares)
	for stratum := range o.Sample.Strata {
		first, end := o.Sample.rounds(stratum)
		var sum float64
		for round := first; round < end; round++ { // so many of a node's ranks reach one node further
			near, further := round/perNode, float64(round%perNode)/float64(perNode)
			sum += (1-further)*exact[near] + further*exact[(near+1)%nodes]
		}
		for distance := max(first/perNode, o.Nodes+1); distance <= min(end/perNode, nodes-o.Nodes-1); distance++ {
			shares[distance] = sum / float64(end-first)
			shares[nodes-distance] = shares[distance]
		}
	}
}

// foldRoute is Route for an orbit. One of the two nodes is in it.
func (f *Fabric) foldRoute(from, to Address, r *Route) {
	k := uint32(f.orbit.Nodes)
	r.Tiers, r.Folded, r.delay, r.Load[NIC] = 0, true, 0, 1
	f.climb(r, f.nicAt(from.Node%k, from.Position), f.nicAt(to.Node%k, to.Position))
	for tier := SwitchUplink; tier < TierCount; tier++ {
		t := &f.folded[tier]
		leaving := f.shareLeaving(t, from.Node, to.Node)
		if leaving == 0 {
			return
		}
		if t.leaving == nil {
			r.Load[tier] = 1
			f.climb(r, from.Node%k/t.size, to.Node%k/t.size)
		} else {
			r.Load[tier] = leaving * float64(t.size) / float64(k)
			f.climb(r, 0, 0)
		}
		if f.orbit.Farthest {
			leaving = 1
		}
		r.delay += (f.delay[tier+1] - f.delay[tier]).Scale(leaving)
	}
}

// RoughLimit is for a load whose busiest link is an uplink, of a switch or a group that does not lie wholly in the
// orbit. It gives the share of the nodes that sit in a last one that is not full. Those have more room on their uplink.
func (f *Fabric) RoughLimit(load []sim.Bytes) (shareOfLast float64, isRough bool) {
	busy := func(t Tier) sim.Duration { return f.capacity[t].Time(slices.Max(load[f.first[t]:f.first[t+1]])) }
	for tier := SwitchUplink; tier < TierCount; tier++ {
		if size := f.folded[tier].size; uint32(f.orbit.Nodes)%size != 0 && busy(tier) > busy(NIC) {
			shareOfLast, isRough = max(shareOfLast, float64(f.nodes%size)/float64(f.nodes)), true
		}
	}
	return shareOfLast, isRough
}

func (f *Fabric) shareLeaving(t *foldedTier, from, to uint32) float64 {
	k := uint32(f.orbit.Nodes)
	switch {
	case t.leaving == nil && from/t.size == to/t.size:
		return 0
	case t.leaving == nil:
		return 1
	case f.orbit.Xor:
		return t.leaving[from^to]
	case t.size%k == 0: // no copy of the orbit lies across a border, so only the distance between copies counts
		from, to = from-from%k, to-to%k
	}
	return t.leaving[(to+f.nodes-from)%f.nodes]
}
