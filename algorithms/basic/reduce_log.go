package basic

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// reduceLog is the reduction above the crossover.
//
// Idea: in each round, half of the ranks that are left hand their partial result
// to a partner and drop out. With 8 ranks, numbered from the root:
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
	Cost: wholeVectorPerLevel,
	Run:  runReduceLog,
}

func runReduceLog(c coll.Comm, a coll.Args) {
	r := base.FromRoot(c, a.Root)
	partial, incoming := a.Send, a.Recv
	if a.InPlace {
		partial = c.AllocLike(a.Send)
		c.Copy(partial, a.Send)
	}

	for distance := 1; r.Vrank&distance == 0 && r.Vrank+distance < r.Size; distance *= 2 {
		child := r.RankOf(r.Vrank + distance)
		if distance == 1 {
			// The first message becomes the partial result, which spares copying the input.
			partial = combineInto(c, a.Op, partial, c.AllocLike(partial), child)
			continue
		}
		if distance == 2 && r.Vrank != 0 {
			incoming = c.AllocLike(partial)
		}
		c.Recv(incoming, child)
		c.Combine(a.Op, incoming, partial)
	}

	if r.Vrank == 0 {
		c.Copy(a.Recv, partial)
	} else {
		c.Send(partial, r.RankOf(r.Vrank&(r.Vrank-1)))
	}
}

// combineInto receives a rank's vector in room, and returns room = lower ∘ room.
func combineInto(c coll.Comm, op data.Op, lower, room data.Buffer, from int) data.Buffer {
	c.Recv(room, from)
	c.Combine(op, lower, room)
	return room
}
