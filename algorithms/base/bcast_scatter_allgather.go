package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// BcastScatterAllgather is van de Geijn's broadcast with recursive doubling,
// number 8 in tuned.
//
// Idea: the root scatters p blocks down a binomial tree, and the ranks then
// gather them all, doubling what they hold in every round. With 4 ranks,
// numbered from the root, and blocks a to d:
//
//	scatter:   0→2 cd, then 0→1 b  2→3 d
//	allgather: 0↔1 2↔3 (one block), then 0↔2 1↔3 (two blocks)
//
// Cost: 2⌈log₂ p⌉α + 2nβ(p−1)/p. The bytes no longer grow with the ranks. If
// p is not a power of two, ranks that find no peer are served by those that
// did, in further rounds.
//
// Restrictions: it becomes basic_linear with fewer elements than ranks.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_scatter_allgather.
var BcastScatterAllgather = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "scatter_allgather",
	Idea:       "The root scatters the data in blocks, and the ranks gather them all by recursive doubling.",
	Fallback:   linearIfTooShortToScatter,
	Cost: coll.Cost{
		Formula: "2⌈log₂ p⌉α + 2nβ(p−1)/p",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Messages(2*CeilLog2(s.Ranks), 2*allButOneBlock(s.Bytes(), s.Ranks))
		},
		Exact:  halvesEvenly,
		Within: 2.5,
	},
	Run: bcastScatterAllgather,
}

func bcastScatterAllgather(c coll.Comm, a coll.Args) {
	buf := a.Recv
	if buf.Bytes() == 0 {
		return
	}
	r := FromRoot(c, a.Root)
	blocks := blocksToScatter(buf.Count(), r.Size)

	// Phase 1, scatter.
	scatterDownBinomialTree(c, r, buf, blocks)

	// Phase 2, allgather by recursive doubling. At the start of a round, each
	// group of mask ranks holds the blocks of all its members.
	for mask := 1; mask < r.Size; mask *= 2 {
		vpeer := r.Vrank ^ mask
		group, peerGroup := groupStart(r.Vrank, mask), groupStart(vpeer, mask)
		if vpeer < r.Size {
			peer := r.RankOf(vpeer)
			outgoing := blocks.Range(buf, group, group+mask)
			incoming := blocks.Range(buf, peerGroup, r.Size) // Open MPI posts the rest of the buffer
			c.Sendrecv(outgoing, peer, incoming, peer)
		}
		peerBlocks := blocks.Range(buf, peerGroup, peerGroup+mask)
		capacity := buf.Count() // as Open MPI posts it
		relayToUnpaired(c, r, mask, peerBlocks, peerBlocks.First(capacity))
	}
}

// blocksToScatter cuts a vector into a block for each vrank. The length is
// rounded up, so the last vranks may get a short block or an empty one.
func blocksToScatter(count int64, p int) Segmentation {
	return Segmentation{total: count, length: ceilDiv(count, int64(p)), k: p}
}

// scatterDownBinomialTree gives each rank its own block, in its place in buf.
func scatterDownBinomialTree(c coll.Comm, r Rooted, buf data.Buffer, blocks Segmentation) {
	// Receive the blocks of the rank's subtree from the parent.
	subtreeSize := 1 << CeilLog2(r.Size) // if the tree is full
	if r.Vrank != 0 {
		subtreeSize = lowestBit(r.Vrank)
		parent := r.RankOf(r.Vrank - subtreeSize)
		incoming := blocks.Range(buf, r.Vrank, r.Size) // Open MPI posts the rest of the buffer
		if incoming.Count() > 0 {
			c.Recv(incoming, parent)
		}
	}

	// Send each child the blocks of its subtree, the farthest child first.
	for mask := subtreeSize / 2; mask > 0; mask /= 2 {
		vchild := r.Vrank + mask
		outgoing := blocks.Range(buf, vchild, vchild+mask)
		if outgoing.Count() > 0 {
			c.Send(outgoing, r.RankOf(vchild))
		}
	}
}

func linearIfTooShortToScatter(s coll.Shape, _ coll.Tuning) *coll.Fallback {
	if s.Bytes() == 0 {
		return nil // Open MPI returns before it looks at the count
	}
	return ifCountBelowRanks(s, BcastBasicLinear)
}
