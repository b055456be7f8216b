package han

import "github.com/collsim/collsim/algorithms/coll"

// ReduceSimple is the reduction in two levels, number 2 in han.
//
// Idea: each node sums its own vectors first, so only one vector for each node
// crosses the network. With 3 nodes of 2 ranks, to rank 0:
//
//	within: 1→0 3→2 5→4
//	across: 2→0 4→0
//
// Open MPI 5.0.10: mca_coll_han_reduce_intra_simple.
var ReduceSimple = &coll.Algorithm{
	Collective: coll.Reduce,
	Name:       Simple,
	Idea:       "Each node reduces to its leader, and the leaders reduce to the root.",
	Calls:      []coll.Collective{coll.Reduce},
	Cost:       simpleTreesCost,
	Run:        reduceSimple,
}

func reduceSimplePhases(c call) []phase {
	return []phase{within(coll.Reduce, c.count), across(coll.Reduce, c.count)}
}

func reduceSimple(c coll.Comm, a coll.Args) {
	s := c.SplitByNode()
	leader, root := s.Locate(a.Root)
	isLeader := s.Node.Rank() == leader

	nodeSum := a.Recv
	if isLeader && c.Rank() != a.Root {
		nodeSum = c.AllocLike(a.Send)
	}
	s.Node.Reduce(a.Send, nodeSum, a.Op, leader)
	if isLeader {
		s.Across.Reduce(nodeSum, a.Recv, a.Op, root)
	}
}
