package base

import (
	"fmt"
	"math"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// ReduceScatterBlockRecursiveDoubling is recursive doubling, number 2 in tuned.
//
// Idea: groups of 1, 2, 4 and so on ranks swap their sums of every block but
// their own group's, which nobody else needs. That keeps rank order for any
// operation. With 4 ranks and blocks a to d:
//
//	round 1: 0→1 bcd  1→0 acd  2→3 abd  3→2 abc
//	round 2: 0→2 cd   1→3 cd   2→0 ab   3→1 ab
//
// Cost: α·log₂ p + nβ(log₂ p − (p−1)/p). If p is not a power of two, ranks that
// find no partner are served by those that did, in further rounds.
//
// Restrictions: it becomes basic_linear if the vector is too long for a C int.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_scatter_block_intra_recursivedoubling.
var ReduceScatterBlockRecursiveDoubling = &coll.Algorithm{
	Collective: coll.ReduceScatterBlock,
	Name:       "recursive_doubling",
	Idea:       "Groups of 1, 2, 4 and so on ranks swap their sums of every block but their own group's.",
	Fallback: func(s coll.Shape, _ coll.Tuning) *coll.Fallback {
		if count := wholeVector(s).Count; count > math.MaxInt32 {
			return &coll.Fallback{To: ReduceScatterBlockBasicLinear, Because: fmt.Sprintf("%d elements do not fit a C int", count)}
		}
		return nil
	},
	Cost: coll.Cost{
		Formula: "⌈log₂ p⌉α + nβ(⌈log₂ p⌉ − (p−1)/p)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			rounds := CeilLog2(s.Ranks)
			return m.Messages(rounds, sim.Bytes(rounds*s.Ranks-(s.Ranks-1))*s.Bytes())
		},
		Exact:  PowerOfTwoRanks,
		Within: 2.5,
	},
	Run: reduceScatterBlockRecursiveDoubling,
}

func reduceScatterBlockRecursiveDoubling(c coll.Comm, a coll.Args) {
	me, p, blocks := c.Rank(), c.Size(), a.SendBlocks
	// Open MPI skips a group's blocks with a derived datatype. We turn the vector
	// to start at our own block, so that all blocks outside our group form one run.
	sum, inbox := c.AllocLike(a.Send), c.AllocLike(a.Send)
	c.Copy(sum, blocks.Range(a.Send, me, p))
	c.Copy(blocks.Range(sum, p-me, p), blocks.Range(a.Send, 0, me))

	for distance := 1; distance < p; distance *= 2 {
		partner := me ^ distance
		ours, others := me&^(distance-1), partner&^(distance-1)
		if others >= p {
			continue
		}
		// A message runs round from the end of the sender's group to its start.
		oursEnd, othersEnd := min(ours+distance, p), min(others+distance, p)
		theirs := blocks.Range(inbox, 0, p-(othersEnd-others))
		if partner < p {
			c.Sendrecv(blocks.Range(sum, oursEnd-me, p-(me-ours)), partner, theirs, partner)
		}
		relayToUnpaired(c, FromRoot(c, 0), distance, theirs, theirs)

		add := func(received, kept data.Buffer) {
			if a.Op.Commutative() || partner < me {
				c.Combine(a.Op, received, kept)
			} else {
				c.Combine(a.Op, kept, received)
				c.Copy(kept, received)
			}
		}
		beforeMine := wrap(me-othersEnd, p)
		fromMine := theirs.From(blocks.Start(beforeMine))
		add(blocks.Range(theirs, 0, beforeMine), blocks.Range(sum, p-beforeMine, p))
		add(fromMine, sum.First(fromMine.Count()))
	}
	c.Copy(a.Recv, blocks.Of(sum, 0))
}
