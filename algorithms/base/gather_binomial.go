package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// GatherBinomial is the binomial-tree gather, number 2 in tuned.
//
// Idea: a rank collects the blocks of the ranks that follow it, in ever larger
// bundles, and passes them all up in one message. With 8 ranks, numbered from the root:
//
//	round 1: 1→0 3→2 5→4 7→6   one block each
//	round 2: 2→0     6→4       two
//	round 3: 4→0               four
//
// A root other than 0 then has to rotate the blocks into rank order.
//
// Open MPI 4.1.4: ompi_coll_base_gather_intra_binomial.
var GatherBinomial = &coll.Algorithm{
	Collective: coll.Gather,
	Name:       "binomial",
	Idea:       "Blocks flow up a binomial tree, in bundles that double at each level.",
	Cost:       Roughly(doublingBlocks, PowerOfTwoRanks, 1.5),
	Run:        gatherBinomial,
}

func gatherBinomial(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	blocks := a.RecvBlocks
	subtreeSize := binomialSubtreeSize(r)

	// The blocks of the rank's subtree come together in one buffer, in vrank order.
	// Open MPI makes room there for the blocks of all ranks.
	var gathered data.Buffer
	switch {
	case r.Vrank%2 == 1: // a leaf
		gathered = a.Send
	case r.Vrank == 0 && a.Root == 0: // vrank order is rank order
		gathered = a.Recv
	default:
		count := blocks.Start(r.Size)
		gathered = c.Alloc(a.Send.Type(), count)
	}
	c.Copy(gathered, a.Send)

	// Receive from the children, the nearest first. Open MPI gives each receive
	// the capacity for all the blocks that the rank does not hold.
	for mask := 1; mask < subtreeSize; mask *= 2 {
		child := r.RankOf(r.Vrank + mask)
		incoming := blocks.Range(gathered, mask, r.Size)
		c.Recv(incoming, child)
	}

	// Send to the parent. The root has none, and puts the blocks in rank order.
	if r.Vrank != 0 {
		parent := r.RankOf(r.Vrank - lowestBit(r.Vrank))
		subtree := blocks.Range(gathered, 0, subtreeSize)
		c.Send(subtree, parent)
	} else if a.Root != 0 {
		vrankOfZero := r.Size - a.Root
		rotateBlocks(c, a.Recv, gathered, blocks, vrankOfZero)
	}
}
