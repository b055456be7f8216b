package ranks

import "slices"

// NoRank is MPI_PROC_NULL: the neighbour beyond the edge of a grid.
const NoRank = -2

// Group is the membership of a communicator, shared by all its ranks.
type Group struct {
	size     int
	members  []int32 // world ranks in order; nil means 0, 1, 2, …
	context  uint32  // keeps its messages apart from other communicators'
	peers    *Group  // whom it talks to: itself, or the remote group
	local    *Group  // the intracommunicator of the same members
	topology Topology
}

// Contexts hands out the numbers that keep communicators apart. The zero value
// is ready to use; a run needs one.
type Contexts struct {
	last    uint32
	divided map[division]uint32
}

type division struct {
	whole   uint32
	purpose string
}

func newGroup(size int, members []int32, context uint32) *Group {
	g := &Group{size: size, members: members, context: context}
	g.peers, g.local = g, g
	return g
}

// World makes a communicator of all ranks. Its topology may be nil.
func (c *Contexts) World(size int, topology Topology) *Group {
	c.last++
	g := newGroup(size, nil, c.last)
	g.topology = topology
	return g
}

// Split makes one communicator for each list of world ranks. No rank may be in two.
func (c *Contexts) Split(parts [][]int32) []*Group {
	c.last++
	return groupsOf(parts, c.last)
}

func groupsOf(parts [][]int32, context uint32) []*Group {
	groups := make([]*Group, len(parts))
	for i, members := range parts {
		groups[i] = newGroup(len(members), members, context)
	}
	return groups
}

// Divide is Split for the members of one communicator. Communicators that came from
// one Split have no rank in common, so their parts for one purpose share a context.
func (c *Contexts) Divide(whole *Group, purpose string, parts [][]int32) []*Group {
	key := division{whole.context, purpose}
	if c.divided == nil {
		c.divided = map[division]uint32{}
	}
	if c.divided[key] == 0 {
		c.last++
		c.divided[key] = c.last
	}
	return groupsOf(parts, c.divided[key])
}

// Inter makes the two sides of an intercommunicator.
func (c *Contexts) Inter(a, b []int32) []*Group {
	locals, sides := c.Split([][]int32{a, b}), c.Split([][]int32{a, b})
	for i, side := range sides {
		side.local, side.peers = locals[i], sides[1-i]
	}
	return sides
}

// Size is the number of members; on an intercommunicator, of this side.
func (g *Group) Size() int { return g.size }

// WorldRank is the world rank of a member.
func (g *Group) WorldRank(rank int) int {
	if g.members == nil {
		return rank
	}
	return int(g.members[rank])
}

// RankOf finds a world rank among the members.
func (g *Group) RankOf(worldRank int) (rank int, isMember bool) {
	if g.members == nil {
		return worldRank, worldRank < g.size
	}
	rank = slices.Index(g.members, int32(worldRank))
	return rank, rank >= 0
}

// IsInter reports whether the group is one side of an intercommunicator.
func (g *Group) IsInter() bool { return g.peers != g }

// Peers is the other side of an intercommunicator, or else the group itself.
func (g *Group) Peers() *Group { return g.peers }

// Local is the intracommunicator of this side, or else the group itself.
func (g *Group) Local() *Group { return g.local }

// Topology is the group's Grid or Graph, or nil.
func (g *Group) Topology() Topology { return g.topology }

// Topology says who is whose neighbour.
type Topology interface {
	// Neighbours are in the order of the blocks of a neighbourhood collective.
	Neighbours(rank int) []int
}

// Grid is a Cartesian topology in row-major order.
type Grid struct {
	Dims    []int
	Periods []bool
}

// Neighbours lists the lower, then the upper neighbour of each dimension.
// One that lies beyond an edge is NoRank.
func (g Grid) Neighbours(rank int) []int {
	found := make([]int, 2*len(g.Dims))
	stride := 1
	for d := len(g.Dims) - 1; d >= 0; d-- {
		size := g.Dims[d]
		here := rank / stride % size
		for side, there := range [2]int{here - 1, here + 1} {
			found[2*d+side] = NoRank
			if g.Periods[d] || 0 <= there && there < size {
				found[2*d+side] = rank + ((there+size)%size-here)*stride
			}
		}
		stride *= size
	}
	return found
}

// Graph lists each rank's neighbours. It is symmetric, and may have loops and
// repeated edges.
type Graph [][]int

// Neighbours returns the rank's list, which the caller must not change.
func (g Graph) Neighbours(rank int) []int { return g[rank] }
