package machine

import "fmt"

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

// Mapping is a policy of mpirun's --map-by.
type Mapping string

// The mappings.
const (
	ByCore   Mapping = "core"
	BySocket Mapping = "socket"
	ByNuma   Mapping = "numa"
	ByNode   Mapping = "node"
)

// Seat is where in its node a rank sits. Each number counts within the node.
type Seat struct {
	Socket, Numa, L3 int32
}

// Placement says where each rank runs.
type Placement struct {
	ranks, nodes uint32
	perNode      uint32
	dealt        bool    // ranks go to the nodes in turn
	seats        []Seat  // by position within a node
	sharers      []int32 // the seats on each L3 cache
}

// Place puts ranks on as few nodes as hold them at perNode ranks each, or at
// one rank per core if perNode is 0.
func Place(node Node, ranks, perNode int, by Mapping) (*Placement, error) {
	if perNode == 0 {
		perNode = node.Cores()
	}
	if err := node.Holds(perNode); err != nil {
		return nil, err
	}
	p := &Placement{
		ranks:   uint32(ranks),
		nodes:   uint32((ranks + perNode - 1) / perNode),
		perNode: uint32(perNode),
		dealt:   by == ByNode,
		seats:   make([]Seat, min(perNode, ranks)),
	}
	if p.dealt {
		p.seats = p.seats[:p.RanksOn(0)]
	}
	p.sharers = make([]int32, node.Cores()/node.CoresPerL3)
	for position := range p.seats {
		p.seats[position] = node.seat(position, by)
		p.sharers[p.seats[position].L3]++
	}
	return p, nil
}

// Holds is an error unless each of so many ranks has a core.
func (n Node) Holds(ranks int) error {
	if ranks > n.Cores() {
		return fmt.Errorf("%d ranks per node do not fit on nodes of %d cores; describe a larger node under machine", ranks, n.Cores())
	}
	return nil
}

// DealTo deals the ranks of a placement by node to more nodes than they need.
// The fullest node must keep its number of ranks.
func (p *Placement) DealTo(nodes int) {
	if p.dealt && nodes > p.Nodes() && (p.Ranks()+nodes-1)/nodes == len(p.seats) {
		p.nodes = uint32(min(nodes, p.Ranks()))
	}
}

func (n Node) seat(position int, by Mapping) Seat {
	numas := n.Sockets * n.NumaPerSocket
	var l3 int
	switch by {
	case BySocket, ByNode:
		socket, turn := position%n.Sockets, position/n.Sockets
		numa := socket*n.NumaPerSocket + turn%n.NumaPerSocket
		l3 = numa*n.L3PerNuma + turn/n.NumaPerSocket%n.L3PerNuma
	case ByNuma:
		l3 = position%numas*n.L3PerNuma + position/numas%n.L3PerNuma
	default:
		l3 = position / n.CoresPerL3
	}
	numa := l3 / n.L3PerNuma
	return Seat{Socket: int32(numa / n.NumaPerSocket), Numa: int32(numa), L3: int32(l3)}
}

// Ranks is the number of ranks placed.
func (p *Placement) Ranks() int { return int(p.ranks) }

// Nodes is the number of nodes in use.
func (p *Placement) Nodes() int { return int(p.nodes) }

// Address is a rank's node, and its position among the ranks of that node.
type Address struct{ Node, Position uint32 }

// Address finds a rank.
func (p *Placement) Address(rank int) Address {
	r := uint32(rank)
	if p.dealt {
		return Address{r % p.nodes, r / p.nodes}
	}
	return Address{r / p.perNode, r % p.perNode}
}

// Seat is where in its node an address is.
func (p *Placement) Seat(a Address) Seat { return p.seats[a.Position] }

// SharingL3 is the number of ranks on an address's L3 cache, in a node as full as the first.
func (p *Placement) SharingL3(a Address) int { return int(p.sharers[p.Seat(a).L3]) }

// Locate returns a rank's node and its seat there.
func (p *Placement) Locate(rank int) (node int, seat Seat) {
	a := p.Address(rank)
	return int(a.Node), p.Seat(a)
}

// RanksOn is the number of ranks on a node.
func (p *Placement) RanksOn(node int) int {
	if p.dealt {
		return int((p.ranks - uint32(node) + p.nodes - 1) / p.nodes)
	}
	return int(min(p.perNode, p.ranks-uint32(node)*p.perNode))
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
