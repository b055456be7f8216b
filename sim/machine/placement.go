package machine

// Level is the smallest domain that two ranks share.
type Level uint8

// The levels, from near to far.
const (
	SameL3 Level = iota
	SameNuma
	SameSocket
	SameNode
	Network
	LevelCount
)

func (l Level) String() string {
	return [...]string{"l3", "numa", "socket", "node", "network"}[l]
}

// Placement says where each rank runs.
type Placement struct {
	ranks, nodes uint32
	// The first nodes have most ranks each, the next has some, and the others have least.
	fullNodes, most, some, least uint32

	dealt   uint32    // if not 0, the nodes take so many ranks each in turn
	seats   []Seat    // by position within a node
	sharers []int32   // the seats on each L3 cache
	l3Scale []float64 // nil if the caches are of one size
	policy  Policy
}

// fill gives each node perNode ranks, and the last one what is left.
func (p *Placement) fill(perNode int) {
	p.nodes, p.most = uint32(ceilDiv(p.Ranks(), perNode)), uint32(perNode)
	p.fullNodes, p.some = p.ranks/p.most, p.ranks%p.most
}

// divide gives an equal share to each part of each node. The first parts take one more each of what is left.
func (p *Placement) divide(nodes, partsPerNode int) {
	share, left := p.Ranks()/(nodes*partsPerNode), p.Ranks()%(nodes*partsPerNode)
	p.nodes, p.fullNodes, p.least = uint32(nodes), uint32(left/partsPerNode), uint32(share*partsPerNode)
	p.most, p.some = p.least+uint32(partsPerNode), p.least+uint32(left%partsPerNode)
	if left == 0 {
		p.fullNodes, p.most = p.nodes, p.least // for the short way through Address
	}
}

// Policy is the mapping that was applied, be it the job's or the default.
func (p *Placement) Policy() Policy { return p.policy }

// Ranks is the number of ranks placed.
func (p *Placement) Ranks() int { return int(p.ranks) }

// Nodes is the number of nodes in use.
func (p *Placement) Nodes() int { return int(p.nodes) }

// Address is a rank's node, and its position among the ranks of that node.
type Address struct{ Node, Position uint32 }

// Address finds a rank.
func (p *Placement) Address(rank int) Address {
	r := uint32(rank)
	if p.dealt != 0 {
		hand := r / p.dealt
		return Address{hand % p.nodes, hand/p.nodes*p.dealt + r%p.dealt}
	}
	if r < p.fullNodes*p.most {
		return Address{r / p.most, r % p.most}
	}
	if r -= p.fullNodes * p.most; r < p.some {
		return Address{p.fullNodes, r}
	}
	r -= p.some
	return Address{p.fullNodes + 1 + r/p.least, r % p.least}
}

// Seat is where in its node an address is.
func (p *Placement) Seat(a Address) Seat { return p.seats[a.Position] }

// SharingL3 is the number of ranks on an address's L3 cache, in a node as full as the first.
func (p *Placement) SharingL3(a Address) int { return int(p.sharers[p.Seat(a).L3]) }

// L3Scale is the size of an address's L3 cache, as a multiple of CachePerCore × CoresPerL3.
func (p *Placement) L3Scale(a Address) float64 {
	if p.l3Scale == nil {
		return 1
	}
	return p.l3Scale[p.Seat(a).L3]
}

// Locate returns a rank's node and its seat there.
func (p *Placement) Locate(rank int) (node int, seat Seat) {
	a := p.Address(rank)
	return int(a.Node), p.Seat(a)
}

// RanksOn is the number of ranks on a node.
func (p *Placement) RanksOn(node int) int {
	switch {
	case uint32(node) < p.fullNodes:
		return int(p.most)
	case uint32(node) == p.fullNodes:
		return int(p.some)
	}
	return int(p.least)
}

// Level is the smallest domain that ranks a and b share.
func (p *Placement) Level(a, b int) Level { return p.Between(p.Address(a), p.Address(b)) }

// Between is the smallest domain that two addresses share.
func (p *Placement) Between(a, b Address) Level {
	if a.Node != b.Node {
		return Network
	}
	switch seatA, seatB := p.Seat(a), p.Seat(b); {
	case seatA.Socket != seatB.Socket:
		return SameNode
	case seatA.Numa != seatB.Numa:
		return SameSocket
	case seatA.L3 != seatB.L3:
		return SameNuma
	}
	return SameL3
}
