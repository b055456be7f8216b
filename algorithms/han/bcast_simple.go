package han

import "github.com/collsim/collsim/algorithms/coll"

// BcastSimple is the broadcast in two levels, number 2 in han.
//
// Idea: the data crosses the network once for each node, and then spreads inside
// it. With 3 nodes of 2 ranks, from rank 0:
//
//	across: 0→2 0→4
//	within: 0→1 2→3 4→5
//
// Open MPI 5.0.10: mca_coll_han_bcast_intra_simple.
var BcastSimple = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       Simple,
	Idea:       "The root broadcasts to one leader on each node, and each leader broadcasts within its node.",
	Calls:      []coll.Collective{coll.Bcast},
	Cost:       simpleTreesCost,
	Run:        bcastSimple,
}

func bcastSimplePhases(c call) []phase {
	return []phase{across(coll.Bcast, c.count), within(coll.Bcast, c.count)}
}

func bcastSimple(c coll.Comm, a coll.Args) {
	s := c.SplitByNode()
	leader, root := s.Locate(a.Root)
	if s.Node.Rank() == leader {
		s.Across.Bcast(a.Recv, root)
	}
	s.Node.Bcast(a.Recv, leader)
}
