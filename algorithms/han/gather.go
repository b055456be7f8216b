package han

import "github.com/collsim/collsim/algorithms/coll"

// GatherIntra is the gather in two levels, number 1 in han.
//
// Idea: each leader collects the blocks of its node, and sends them on in one
// message. With 3 nodes of 2 ranks, to rank 0:
//
//	within: 1→0 3→2 5→4   one block each
//	across: 2→0 4→0       two blocks each
//
// Open MPI 5.0.10: mca_coll_han_gather_intra and mca_coll_han_gather_intra_simple.
var GatherIntra = &coll.Algorithm{
	Collective: coll.Gather,
	Name:       Intra,
	Idea:       "Each leader gathers the blocks of its node, and the root gathers them from the leaders.",
	Calls:      []coll.Collective{coll.Gather},
	Cost:       blocksCost,
	Run:        gather,
}

// GatherSimple is number 2. It differs only in how it picks the components for its phases.
var GatherSimple = asSimple(*GatherIntra)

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
