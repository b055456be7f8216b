package coll

import (
	"slices"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Split is a communicator in two levels, as one rank sees it. With 3 nodes of 2 ranks:
//
//	            node 0  node 1  node 2
//	Across  →     0       2       4      the leaders
//	Across  →     1       3       5
//	              ↑       ↑       ↑
//	             Node    Node    Node
//
// The component that made the split does not bid for the parts, so their
// collectives are served by the others.
type Split struct {
	// Node has the ranks on the caller's node, in order.
	Node Comm
	// Across has, from each node in order, the rank that has the caller's place in
	// Node. It leaves out a node with too few ranks to have that place.
	Across Comm

	seats []seat
}

// seat is where a rank of the whole communicator is in the parts.
type seat struct{ node, inNode, across int32 }

// Locate says which rank a member of the whole communicator has in its Node and in its Across.
func (s Split) Locate(rank int) (inNode, across int) {
	return int(s.seats[rank].inNode), int(s.seats[rank].across)
}

// SplitByNode divides the communicator, at no cost in time: a real library does so only once.
func (c Comm) SplitByNode() Split {
	if c.Group().IsInter() {
		c.Failf("splits an intercommunicator by node")
	}
	parts := c.table.framework.split(c.Group(), c.call.Choice.Worker())
	mine := parts.seats[c.Rank()]
	return Split{
		Node:   c.onPart(parts.nodes[mine.node], mine.inNode),
		Across: c.onPart(parts.across[mine.inNode], mine.across),
		seats:  parts.seats,
	}
}

func (c Comm) onPart(part *ranks.Group, rank int32) Comm {
	table, err := c.table.framework.Select(part, "")
	if err != nil {
		c.Fail(err)
	}
	return table.Bind(c.Comm, int(rank), c.call)
}

// parts is a Split for all ranks.
type parts struct {
	nodes, across []*ranks.Group
	seats         []seat
}

type splitKey struct {
	whole     *ranks.Group
	component string
}

func (f *Framework) split(whole *ranks.Group, component string) *parts {
	key := splitKey{whole, component}
	if p := f.splits[key]; p != nil {
		return p
	}
	p := &parts{seats: make([]seat, whole.Size())}
	var nodes, across [][]int32
	for node, members := range byNode(whole, f.placement) {
		nodes = append(nodes, nil)
		for inNode, rank := range members {
			if inNode == len(across) {
				across = append(across, nil)
			}
			p.seats[rank] = seat{int32(node), int32(inNode), int32(len(across[inNode]))}
			worldRank := int32(whole.WorldRank(rank))
			nodes[node] = append(nodes[node], worldRank)
			across[inNode] = append(across[inNode], worldRank)
		}
	}
	p.nodes = f.contexts.Divide(whole, component+" node", nodes)
	p.across = f.contexts.Divide(whole, component+" across", across)

	splitters := append(slices.Clone(f.splitters[whole]), component)
	for _, part := range slices.Concat(p.nodes, p.across) {
		f.splitters[part] = splitters
	}
	f.splits[key] = p
	return p
}

// MayShareParts reports whether the parts of a split may get shared segments.
// No component maps one unless the user has set a parameter of it.
func (f *Framework) MayShareParts() bool {
	return slices.ContainsFunc(f.components, func(c *Component) bool { return c.Segment != "" && f.isSetUp(c) })
}

// SharedBytesOfParts is the memory that may be mapped on the parts of all splits so far.
func (f *Framework) SharedBytesOfParts() (total sim.Bytes) {
	for _, p := range f.splits {
		for _, part := range slices.Concat(p.nodes, p.across) {
			if table, err := f.Select(part, ""); err == nil {
				total += table.SharedBytes()
			}
		}
	}
	return total
}

// byNode lists a group's ranks on each node, the nodes in order of their lowest rank.
func byNode(g *ranks.Group, placement *machine.Placement) (nodes [][]int) {
	index := map[uint32]int{}
	for rank := range g.Size() {
		node := placement.Address(g.WorldRank(rank)).Node
		i, known := index[node]
		if !known {
			i = len(nodes)
			index[node] = i
			nodes = append(nodes, nil)
		}
		nodes[i] = append(nodes[i], rank)
	}
	return nodes
}
