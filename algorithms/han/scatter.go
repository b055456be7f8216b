package han

import "github.com/collsim/collsim/algorithms/coll"

// ScatterIntra is the scatter in two levels, number 1 in han.
//
// Idea: each leader gets the blocks of its node in one message, and hands them
// out. With 3 nodes of 2 ranks, from rank 0:
//
//	across: 0→2 0→4       two blocks each
//	within: 0→1 2→3 4→5   one block each
//
// Open MPI 5.0.10: mca_coll_han_scatter_intra and mca_coll_han_scatter_intra_simple.
var ScatterIntra = &coll.Algorithm{
	Collective: coll.Scatter,
	Name:       Intra,
	Idea:       "The root scatters the blocks of each node to its leader, which scatters them within the node.",
	Calls:      []coll.Collective{coll.Scatter},
	Cost:       blocksCost,
	Run:        scatter,
}

// ScatterSimple is number 2. It differs in how it picks the components for its
// phases, and in what han gives up if the nodes are uneven.
var ScatterSimple = asSimple(*ScatterIntra)

func scatterPhases(c call) []phase {
	return []phase{across(coll.Scatter, c.q*c.count), within(coll.Scatter, c.count)}
}

func scatter(c coll.Comm, a coll.Args) {
	s := c.SplitByNode()
	leader, root := s.Locate(a.Root)
	isLeader, count := s.Node.Rank() == leader, a.Recv.Count()

	outgoing := a.Send
	if c.Rank() == a.Root {
		outgoing = inNodeOrder(c, &s, a.Send)
		reorder(c, outgoing, a.Send, s.Places)
	}
	ofNode := scratchIf(isLeader, c, a.Recv.Type(), int64(s.Node.Size())*count)
	if isLeader {
		s.Across.Call(coll.Scatter, equalBlocks(outgoing, ofNode, ofNode.Count(), root))
	}

	inNode := equalBlocks(ofNode, a.Recv, count, leader)
	if a.InPlace { // the root's own block stays where it is
		inNode.Recv, inNode.InPlace = inNode.SendBlock(leader), true
	}
	s.Node.Call(coll.Scatter, inNode)
}
