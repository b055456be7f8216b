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
// The component that made the split does not bid for the parts, unless its Choice
// prefers it there. Parts of one level and size share one round of bids.
type Split struct {
	// Node has the ranks on the caller's node, in order.
	Node Comm
	// Across has the ranks that have the caller's place in their Node, in order.
	// It leaves out a node with too few ranks to have that place.
	Across Comm
	*Layout
}

// Level is the kind of part that a communicator is.
type Level uint8

// The levels.
const (
	Unsplit Level = iota
	WithinNode
	AcrossNodes
)

func (l Level) String() string { return [...]string{"", "within nodes", "across nodes"}[l] }

// Preferred names, for each level, the component that goes first on its parts whatever its priority.
type Preferred struct{ Node, Across string }

// At is the component for a level, or "".
func (p Preferred) At(level Level) string {
	if level == WithinNode {
		return p.Node
	}
	return p.Across
}

// Layout is how the ranks of a communicator sit on the nodes.
type Layout struct {
	// ByNode lists the ranks node after node, the nodes in order of their lowest rank.
	ByNode []int32
	// Places has, for each rank, its place in ByNode.
	Places []int32
	// PerNode counts the ranks on each of those nodes.
	PerNode []int
	// InOrder: each node has consecutive ranks, so ByNode is 0, 1, 2, ….
	InOrder bool

	seats []seat
}

// seat is where a rank of the whole communicator is in the parts.
type seat struct{ node, inNode, across int32 }

// Locate says which rank a member of the whole communicator has in its Node and in its Across.
func (l *Layout) Locate(rank int) (inNode, across int) {
	return int(l.seats[rank].inNode), int(l.seats[rank].across)
}

// Aligned reports whether every Across has the nodes in the same order, if they all have equally many ranks.
func (l *Layout) Aligned() bool {
	return !slices.ContainsFunc(l.seats, func(s seat) bool { return s.across != s.node })
}

// Layout is how the communicator's ranks sit on the nodes. The caller must not change it.
func (t *Table) Layout() *Layout { return t.framework.layout(t.group) }

func (f *Framework) layout(g *ranks.Group) *Layout {
	if f.layouts[g] == nil {
		f.layouts[g] = newLayout(g, f.placement)
	}
	return f.layouts[g]
}

func newLayout(g *ranks.Group, placement *machine.Placement) *Layout {
	l := &Layout{ByNode: make([]int32, g.Size()), Places: make([]int32, g.Size()), seats: make([]seat, g.Size())}
	numbers := map[uint32]int32{}
	var perPlace []int32
	for rank := range l.seats {
		address := placement.Address(g.WorldRank(rank)).Node
		node, known := numbers[address]
		if !known {
			node = int32(len(l.PerNode))
			numbers[address], l.PerNode = node, append(l.PerNode, 0)
		}
		place := l.PerNode[node]
		if place == len(perPlace) {
			perPlace = append(perPlace, 0)
		}
		l.seats[rank] = seat{node, int32(place), perPlace[place]}
		l.PerNode[node]++
		perPlace[place]++
	}

	starts := make([]int32, len(l.PerNode)+1)
	for node, count := range l.PerNode {
		starts[node+1] = starts[node] + int32(count)
	}
	for rank, s := range l.seats {
		l.Places[rank] = starts[s.node] + s.inNode
		l.ByNode[l.Places[rank]] = int32(rank)
	}
	l.InOrder = slices.IsSorted(l.ByNode)
	return l
}

// SplitByNode divides the communicator, at no cost in time: a real library does so only once.
func (c Comm) SplitByNode() Split {
	if c.Group().IsInter() {
		c.Failf("splits an intercommunicator by node")
	}
	choice := c.call.Choice
	parts := c.table.framework.split(c.Group(), choice.Worker())
	mine := parts.seats[c.Rank()]
	return Split{
		Node:   c.onPart(parts.nodes[mine.node], mine.inNode, choice.OnParts.Node),
		Across: c.onPart(parts.across[mine.inNode], mine.across, choice.OnParts.Across),
		Layout: parts.Layout,
	}
}

func (c Comm) onPart(p part, rank int32, preferred string) Comm {
	table, err := c.table.framework.Select(p.alike, preferred)
	if err != nil {
		c.Fail(err)
	}
	return Comm{c.On(p.group, int(rank)), table, c.call}
}

// Part is the table of rank 0's part at a level, when a component splits the communicator.
func (c Communicator) Part(splitter string, level Level, preferred string) (*Table, error) {
	parts := c.framework.split(c.Group, splitter)
	if level == WithinNode {
		return c.framework.Select(parts.nodes[0].alike, preferred)
	}
	return c.framework.Select(parts.across[0].alike, preferred)
}

// parts is a Split for all ranks.
type parts struct {
	*Layout
	nodes, across []part
}

// part is a communicator of a split. It is served as the first one of its level and size is.
type part struct{ group, alike *ranks.Group }

// origin is how a part came to be.
type origin struct {
	level Level
	// splitters are the components that made it, and the communicators that it is a part of.
	splitters []string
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
	l := f.layout(whole)
	nodes, across := make([][]int32, len(l.PerNode)), make([][]int32, slices.Max(l.PerNode))
	for node, count := range l.PerNode {
		nodes[node] = make([]int32, 0, count)
	}
	for place := range across {
		across[place] = make([]int32, 0, min(len(nodes), whole.Size()/(place+1)))
	}
	for rank, s := range l.seats {
		worldRank := int32(whole.WorldRank(rank))
		nodes[s.node] = append(nodes[s.node], worldRank)
		across[s.inNode] = append(across[s.inNode], worldRank)
	}

	splitters := append(slices.Clone(f.origins[whole].splitters), component)
	f.splits[key] = &parts{
		Layout: l,
		nodes:  f.register(f.contexts.Divide(whole, component+" node", nodes), origin{WithinNode, splitters}),
		across: f.register(f.contexts.Divide(whole, component+" across", across), origin{AcrossNodes, splitters}),
	}
	return f.splits[key]
}

func (f *Framework) register(groups []*ranks.Group, from origin) []part {
	all, firstOfSize := make([]part, len(groups)), map[int]*ranks.Group{}
	for i, g := range groups {
		if firstOfSize[g.Size()] == nil {
			firstOfSize[g.Size()] = g
		}
		all[i], f.origins[g] = part{g, firstOfSize[g.Size()]}, from
	}
	return all
}

// MayShareParts reports whether the parts of a split may get shared segments. No component
// maps one unless the user has set a parameter of it, or a split prefers it.
func (f *Framework) MayShareParts() bool {
	return f.SharedBytesOfParts() > 0 || slices.ContainsFunc(f.components, func(c *Component) bool { return c.Segment != "" && f.isSetUp(c) })
}

// SharedBytesOfParts is the memory that may be mapped on the parts of all splits so far.
func (f *Framework) SharedBytesOfParts() (total sim.Bytes) {
	each := map[*ranks.Group]sim.Bytes{}
	for key, table := range f.tables {
		each[key.group] = max(each[key.group], table.SharedBytes())
	}
	for _, p := range f.splits {
		for _, part := range slices.Concat(p.nodes, p.across) {
			total += each[part.alike]
		}
	}
	return total
}
