package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// ireduceChain is the reduction along one chain, number 1. It is the default
// for 64 KiB or more on 2 ranks.
//
// Idea: segments follow each other up a line of ranks. A rank receives one, adds
// its own part and passes it on, each in a round of its own. With 3 ranks and
// segments a and b:
//
//	2→1 a, then 1→0 a and 2→1 b, then 1→0 b
//
// Cost: (p − 2 + k)(α + nβ/k) for k segments, if a segment can travel before its
// receive is posted. Otherwise the ranks in the middle take twice as long for each.
//
// Restrictions: the operation must be commutative, unless the root is rank 0 and
// the call is not in place.
//
// Open MPI: red_sched_chain.
var ireduceChain = &coll.Algorithm{
	Collective:  coll.Reduce,
	Nonblocking: true,
	Name:        "chain",
	Idea:        base.ReducePipeline.Idea,
	Commutative: true,
	KeepsOrder:  func(root int, inPlace bool) bool { return root == 0 && !inPlace },
	Knobs:       coll.SegmentSize,
	Cost:        chainCost,
	Run:         runIreduceChain,
}

func runIreduceChain(c coll.Comm, a coll.Args) {
	next, previous := chainNeighbours(c, a.Root)
	segments := segmentsOf(a.Send.Count(), a.Send.Type(), a.SegmentSize)

	// A segment arrives in incoming. The operand is then added to the sum.
	var incoming, operand, sum data.Buffer
	switch {
	case c.Size() == 1:
		c.Copy(a.Recv, a.Send)
		return
	case previous == ranks.NoRank: // the far end has nothing to add to
		sum = a.Send
	case c.Rank() != a.Root:
		incoming = c.AllocLike(a.Send)
		operand, sum = a.Send, incoming
	case a.InPlace:
		incoming = c.AllocLike(a.Send)
		operand, sum = incoming, a.Recv
	default:
		incoming, operand, sum = a.Recv, a.Send, a.Recv
	}

	for i := range segments.k {
		segment := segments.of(sum, i)
		if previous != ranks.NoRank {
			c.Recv(segments.of(incoming, i), previous)
			c.Combine(a.Op, segments.of(operand, i), segment)
		}
		c.Send(segment, next)
	}
}
