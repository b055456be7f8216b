package basic

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// reduceLog is the reduction above the crossover.
//
// Idea: in each round, half of the ranks that are left hand their partial result
// to their parent and drop out. With 8 ranks, numbered from the root:
//
//	round 1: 1→0 3→2 5→4 7→6
//	round 2: 2→0     6→4
//	round 3: 4→0
//
// Open MPI 4.1.4: mca_coll_basic_reduce_log_intra.
var reduceLog = &coll.Algorithm{
	Collective: coll.Reduce,
	Name:       "log",
	Idea:       "In each round half of the remaining ranks hand their partial result to a partner.",
	Fallback: func(s coll.Shape, _ coll.Tuning) *coll.Fallback {
		return base.IfNotCommutative(s, base.ReduceLinear)
	},
	Cost: base.WholeVectorPerLevel,
	Run:  runReduceLog,
}

func runReduceLog(c coll.Comm, a coll.Args) {
	r := base.FromRoot(c, a.Root)
	sum := a.Send
	if a.InPlace {
		sum = c.AllocLike(a.Send)
		c.Copy(sum, a.Send)
	}

	// Add the sums of the children: one for each bit below the lowest bit of the vrank.
	incoming := a.Recv // only the root has this buffer
	for mask := 1; r.Vrank&mask == 0 && r.Vrank+mask < r.Size; mask *= 2 {
		child := r.RankOf(r.Vrank + mask)
		if mask == 1 {
			// The first message becomes the sum, which saves copying the input.
			first := c.AllocLike(sum)
			c.Recv(first, child)
			c.Combine(a.Op, sum, first)
			sum = first
			continue
		}
		if mask == 2 && r.Vrank != 0 {
			incoming = c.AllocLike(sum)
		}
		c.Recv(incoming, child)
		c.Combine(a.Op, incoming, sum)
	}

	// Send the sum to the parent. The root has none, and keeps it.
	if r.Vrank == 0 {
		c.Copy(a.Recv, sum)
		return
	}
	vparent := r.Vrank & (r.Vrank - 1) // clears the lowest bit
	c.Send(sum, r.RankOf(vparent))
}
