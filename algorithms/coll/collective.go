// Package coll is Open MPI's framework for collectives: what an algorithm and a
// component are, and how components bid for a communicator's collectives.
package coll

import "github.com/collsim/collsim/ranks"

// Collective is one of MPI's collective operations. The first seventeen have
// the numbers that they have in a rules file.
type Collective uint8

// The collectives.
const (
	Allgather Collective = iota
	Allgatherv
	Allreduce
	Alltoall
	Alltoallv
	Alltoallw
	Barrier
	Bcast
	Exscan
	Gather
	Gatherv
	Reduce
	ReduceScatter
	ReduceScatterBlock
	Scan
	Scatter
	Scatterv
	NeighborAllgather
	NeighborAllgatherv
	NeighborAlltoall
	NeighborAlltoallv
	NeighborAlltoallw
	collectiveCount
)

// Flow is the way in which a collective moves data.
type Flow uint8

// The flows.
const (
	NoData     Flow = iota
	Whole           // each buffer is one vector
	Gathering       // a block from each peer, into the receive buffer
	Scattering      // a block for each peer, out of the send buffer
	Exchanging      // a block to and from each peer
)

type trait uint8

const (
	rooted trait = 1 << iota
	reduces
	varies
	neighbourly
)

var facts = [collectiveCount]struct {
	name   string
	flow   Flow
	traits trait
}{
	Allgather:          {"allgather", Gathering, 0},
	Allgatherv:         {"allgatherv", Gathering, varies},
	Allreduce:          {"allreduce", Whole, reduces},
	Alltoall:           {"alltoall", Exchanging, 0},
	Alltoallv:          {"alltoallv", Exchanging, varies},
	Alltoallw:          {"alltoallw", Exchanging, varies},
	Barrier:            {"barrier", NoData, 0},
	Bcast:              {"bcast", Whole, rooted},
	Exscan:             {"exscan", Whole, reduces},
	Gather:             {"gather", Gathering, rooted},
	Gatherv:            {"gatherv", Gathering, rooted | varies},
	Reduce:             {"reduce", Whole, rooted | reduces},
	ReduceScatter:      {"reduce_scatter", Scattering, reduces | varies},
	ReduceScatterBlock: {"reduce_scatter_block", Scattering, reduces},
	Scan:               {"scan", Whole, reduces},
	Scatter:            {"scatter", Scattering, rooted},
	Scatterv:           {"scatterv", Scattering, rooted | varies},
	NeighborAllgather:  {"neighbor_allgather", Gathering, neighbourly},
	NeighborAllgatherv: {"neighbor_allgatherv", Gathering, neighbourly | varies},
	NeighborAlltoall:   {"neighbor_alltoall", Exchanging, neighbourly},
	NeighborAlltoallv:  {"neighbor_alltoallv", Exchanging, neighbourly | varies},
	NeighborAlltoallw:  {"neighbor_alltoallw", Exchanging, neighbourly | varies},
}

// Collectives lists every collective.
func Collectives() []Collective {
	all := make([]Collective, collectiveCount)
	for i := range all {
		all[i] = Collective(i)
	}
	return all
}

func (k Collective) String() string { return facts[k].name }

// CallName is the name of one of the collective's two forms, such as allreduce or iallreduce.
func (k Collective) CallName(nonblocking bool) string {
	if nonblocking {
		return "i" + k.String()
	}
	return k.String()
}

// Flow is how the collective moves data.
func (k Collective) Flow() Flow { return facts[k].flow }

// Rooted reports whether the collective has a root.
func (k Collective) Rooted() bool { return facts[k].traits&rooted != 0 }

// Reduces reports whether the collective applies an operation.
func (k Collective) Reduces() bool { return facts[k].traits&reduces != 0 }

// ReducesAndScatters reports whether the collective is one of the two reduce-scatters.
func (k Collective) ReducesAndScatters() bool { return k.Reduces() && k.Flow() == Scattering }

// RootSends reports whether the collective has a root, and the data starts there.
func (k Collective) RootSends() bool { return k == Bcast || k.Rooted() && k.Flow() == Scattering }

// Varies reports whether the collective's blocks may differ in length.
func (k Collective) Varies() bool { return facts[k].traits&varies != 0 }

// Neighbourly reports whether the collective needs a grid or a graph.
func (k Collective) Neighbourly() bool { return facts[k].traits&neighbourly != 0 }

// AppliesTo reports whether MPI defines the collective on a communicator.
func (k Collective) AppliesTo(g *ranks.Group) bool {
	if k.Neighbourly() {
		return g.Topology() != nil
	}
	return !g.IsInter() || k != Scan && k != Exscan
}
