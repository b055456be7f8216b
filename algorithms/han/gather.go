package han

import "github.com/collsim/collsim/algorithms/coll"

// GatherIntra and GatherSimple are the gather in two levels, numbers 1 and 2 in
// han. They differ only in how they pick the components for their phases.
//
// Idea: each leader collects the blocks of its node, and sends them on in one
// message. With 3 nodes of 2 ranks, to rank 0:
//
//	within: 1→0 3→2 5→4   one block each
//	across: 2→0 4→0       two blocks each
//
// Open MPI 5.0.10: mca_coll_han_gather_intra and mca_coll_han_gather_intra_simple.
var GatherIntra, GatherSimple = twins(coll.Algorithm{
	Collective: coll.Gather,
	Idea:       "Each leader gathers the blocks of its node, and the root gathers them from the leaders.",
	Calls:      []coll.Collective{coll.Gather},
	Cost:       blocksCost,
	Run:        gather,
})

func gatherPhases(c call) []phase {
	return []phase{within(coll.Gather, c.count), across(coll.Gather, c.q*c.count)}
}

func gather(c coll.Comm, a coll.Args) {
	s := c.SplitByNode()
	leader, root := s.Locate(a.Root)
	isLeader, count := s.Node.Rank() == leader, a.Send.Count()

	ofNode := scratchIf(isLeader, c, a.Send.Type(), int64(s.Node.Size())*count)
	s.Node.Call(coll.Gather, equalBlocks(a.Send, ofNode, count, leader))

	if c.Rank() == a.Root {
		gathered := inNodeOrder(c, &s, a.Recv)
		s.Across.Call(coll.Gather, equalBlocks(ofNode, gathered, ofNode.Count(), root))
		reorder(c, a.Recv, gathered, s.ByNode)
	} else if isLeader {
		s.Across.Call(coll.Gather, equalBlocks(ofNode, a.Recv, ofNode.Count(), root))
	}
}
