package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim"
)

// AlltoallPairwise is the pairwise exchange, number 2 in tuned.
//
// Idea: in round k every rank sends to the rank k ahead and receives from the
// rank k behind, so each has one message going out and one coming in. With 4 ranks:
//
//	round 1: 0→1 1→2 2→3 3→0
//	round 2: 0→2 1→3 2→0 3→1
//	round 3: 0→3 1→0 2→1 3→2
//
// Open MPI 4.1.4: ompi_coll_base_alltoall_intra_pairwise.
var AlltoallPairwise = &coll.Algorithm{
	Collective: coll.Alltoall,
	Name:       "pairwise",
	Idea:       "In round k each rank sends to the rank k ahead and receives from the rank k behind.",
	Fallback:   IfInPlace(AlltoallInPlace),
	Cost:       BlockByBlock,
	Symmetry:   atEachDistance,
	Run:        alltoallPairwise,
}

// AlltoallvPairwise is AlltoallPairwise for blocks of any length, number 2 in tuned.
// It copies the rank's own block first instead of last, and sends empty blocks too.
//
// Open MPI 4.1.4: ompi_coll_base_alltoallv_intra_pairwise.
var AlltoallvPairwise = &coll.Algorithm{
	Collective: coll.Alltoallv,
	Name:       "pairwise",
	Idea:       AlltoallPairwise.Idea,
	Fallback:   IfInPlace(AlltoallvInPlace),
	Cost:       BlockByBlock,
	Symmetry:   atEachDistance,
	Run:        alltoallvPairwise,
}

// AlltoallvPairwiseSkippingEmpty is AlltoallvPairwise without messages for empty blocks.
// It has one more round, in which a rank sends its own block to itself.
//
// Open MPI 5.0.10: ompi_coll_base_alltoallv_intra_pairwise.
var AlltoallvPairwiseSkippingEmpty = &coll.Algorithm{
	Collective: coll.Alltoallv,
	Name:       AlltoallvPairwise.Name,
	Idea:       AlltoallvPairwise.Idea + " Empty blocks are left out.",
	Fallback:   AlltoallvPairwise.Fallback,
	Cost: coll.Cost{
		Formula: "p(α + nβ)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(s.Ranks, s.Bytes())
		},
	},
	Run: alltoallvPairwiseSkippingEmpty,
}

func alltoallPairwise(c coll.Comm, a coll.Args) {
	pairwiseRounds(c, &a)
	c.Copy(a.RecvBlock(c.Rank()), a.SendBlock(c.Rank()))
}

func alltoallvPairwise(c coll.Comm, a coll.Args) {
	c.Copy(a.RecvBlock(c.Rank()), a.SendBlock(c.Rank()))
	pairwiseRounds(c, &a)
}

func pairwiseRounds(c coll.Comm, a *coll.Args) {
	for distance := 1; distance < c.Size(); distance = c.NextRound(distance) {
		destination, source := Ahead(c, distance), Behind(c, distance)
		c.Sendrecv(a.SendBlock(destination), destination, a.RecvBlock(source), source)
	}
}

func alltoallvPairwiseSkippingEmpty(c coll.Comm, a coll.Args) {
	for distance := range c.Size() {
		destination, source := Ahead(c, distance), Behind(c, distance)
		outgoing, incoming := a.SendBlock(destination), a.RecvBlock(source)
		var receive ranks.Request
		if incoming.Count() > 0 {
			receive = c.Irecv(incoming, source)
		}
		if outgoing.Count() > 0 {
			c.Send(outgoing, destination)
		}
		if incoming.Count() > 0 {
			c.Wait(receive)
		}
	}
}
