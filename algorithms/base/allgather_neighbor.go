package base

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// AllgatherNeighbor is the neighbour exchange, number 5 in tuned.
//
// Idea: ranks pair up and swap their blocks. Then each turns to its two ring
// neighbours alternately, and swaps the pair of blocks that it got last. Rank 2 of 8:
//
//	round 1, with 3: gives 2    gets 3
//	round 2, with 1: gives 2 3  gets 0 1
//	round 3, with 3: gives 0 1  gets 4 5
//	round 4, with 1: gives 4 5  gets 6 7
//
// That is half the rounds of the ring, for the same bytes.
//
// Open MPI 4.1.4: ompi_coll_base_allgather_intra_neighborexchange.
var AllgatherNeighbor = &coll.Algorithm{
	Collective: coll.Allgather,
	Name:       "neighbor",
	Idea:       "Each rank swaps two blocks at a time, with its left and right neighbour in turn.",
	Fallback:   ringIfOdd(AllgatherRing),
	Cost:       twoBlocksAtATime,
	Symmetry:   pairByPair,
	Run:        allgatherNeighbor,
}

// AllgathervNeighbor is AllgatherNeighbor for blocks of any length, number 4 in tuned.
//
// Open MPI 4.1.4: ompi_coll_base_allgatherv_intra_neighborexchange.
var AllgathervNeighbor = &coll.Algorithm{
	Collective: coll.Allgatherv,
	Name:       "neighbor",
	Idea:       AllgatherNeighbor.Idea,
	Fallback:   ringIfOdd(AllgathervRing),
	Cost:       ForEqualBlocks(twoBlocksAtATime),
	Symmetry:   pairByPair,
	Run:        allgatherNeighbor,
}

var pairByPair = &coll.Symmetry{Pairs: true, Rounds: half}

var twoBlocksAtATime = coll.Cost{
	Formula: "p/2·α + (p−1)nβ",
	Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
		return m.Messages(s.Ranks/2, sim.Bytes(s.Ranks-1)*s.Bytes())
	},
}

func ringIfOdd(ring *coll.Algorithm) func(coll.Shape, coll.Tuning) *coll.Fallback {
	return func(s coll.Shape, t coll.Tuning) *coll.Fallback {
		if s.Ranks%2 == 0 {
			return nil
		}
		return &coll.Fallback{To: ring, Tuning: t, Because: fmt.Sprintf("%d ranks cannot pair up", s.Ranks)}
	}
}

func allgatherNeighbor(c coll.Comm, a coll.Args) {
	rank := c.Rank()
	c.Copy(a.RecvBlock(rank), a.Send)

	// Round 1: swap single blocks within each pair of ranks.
	peer := rank ^ 1
	c.Sendrecv(a.RecvBlock(rank), peer, a.RecvBlock(peer), peer)

	// Later rounds: from each side in turn comes the nearest pair of blocks that
	// is still missing on that side.
	direction := peer - rank // +1 or −1
	latest := blocksOfPair(&a, rank)
	for round := 2; round <= c.Size()/2; round = c.NextRound(round) {
		direction = -direction
		peer = Ahead(c, direction)
		distance := round - round%2 // 2, 2, 4, 4 and so on
		owner := Ahead(c, direction*distance)
		incoming := blocksOfPair(&a, owner)
		c.Sendrecv(latest, peer, incoming, peer)
		latest = incoming
	}
}

// blocksOfPair is the two blocks of Recv that come from the pair that a rank is in.
func blocksOfPair(a *coll.Args, rank int) data.Buffer {
	even := groupStart(rank, 2)
	return a.RecvBlocks.Range(a.Recv, even, even+2)
}
