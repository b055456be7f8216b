package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// IallreduceRing is the ring allreduce, number 1.
//
// Idea: the vector is cut into p blocks. Each goes once round the ring to be
// summed, and once more to be shared. With 3 ranks and blocks a, b and c:
//
//	sum:   0→1 b  1→2 c  2→0 a
//	       0→1 a  1→2 b  2→0 c    now 0 has all of c, 1 of a, 2 of b
//	share: 0→1 c  1→2 a  2→0 b
//	       0→1 b  1→2 c  2→0 a
//
// Cost: 2(p−1)(α + nβ/p). Unlike tuned's ring it posts no receive ahead of its
// round, and it sends empty blocks if there are fewer elements than ranks.
//
// Restrictions: the operation must be commutative.
//
// Open MPI: allred_sched_ring.
var IallreduceRing = &coll.Algorithm{
	Collective:  coll.Allreduce,
	Nonblocking: true,
	Name:        "ring",
	Idea:        base.AllreduceRing.Idea,
	Commutative: true,
	Cost:        base.AllreduceRing.Cost,
	Run:         func(c coll.Comm, a coll.Args) { ring(c, &a, base.EvenBlock, a.InPlace) },
}

// IallreduceFirstRing is the ring before 4.1.2. It cuts the vector in another way. In place it
// receives each block on top of the rank's own input, which is lost, so the result is wrong.
var IallreduceFirstRing = &coll.Algorithm{
	Collective:  coll.Allreduce,
	Nonblocking: true,
	Name:        "ring",
	Idea:        IallreduceRing.Idea,
	Commutative: true,
	Flaw: &coll.Flaw{
		Affects: func(_ *ranks.Group, s coll.Shape) bool { return s.InPlace && s.Ranks > 1 },
		Effect:  "loses the input of a call in place, if the algorithm is ring",
	},
	Cost: IallreduceRing.Cost,
	Run:  func(c coll.Comm, a coll.Args) { ring(c, &a, fullBlocksFirst, false) },
}

// blockFunc is block i of a buffer that is cut into p.
type blockFunc func(buf data.Buffer, p, i int) data.Buffer

func ring(c coll.Comm, a *coll.Args, blockOf blockFunc, viaScratch bool) {
	p := c.Size()
	next, previous := base.Ahead(c, 1), base.Behind(c, 1)
	if p == 1 {
		c.Copy(a.Recv, a.Send)
	}
	var scratch data.Buffer
	if viaScratch {
		scratch = c.AllocLike(blockOf(a.Recv, p, 0))
	}

	// Phase 1, reduce-scatter: pass a block on, and add the rank's own part to the one that arrives.
	latest := blockOf(a.Send, p, next)
	for round := range p - 1 {
		i := base.Behind(c, round)
		sum := blockOf(a.Recv, p, i)
		incoming, operand := sum, blockOf(a.Send, p, i)
		if viaScratch { // the sum holds the rank's own part already
			incoming = scratch.First(sum.Count())
			operand = incoming
		}
		c.Sendrecv(latest, next, incoming, previous)
		c.Combine(a.Op, operand, sum)
		latest = sum
	}

	// Phase 2, allgather: pass the finished blocks on.
	for round := range p - 1 {
		incoming := blockOf(a.Recv, p, base.Behind(c, round-1))
		c.Sendrecv(latest, next, incoming, previous)
		latest = incoming
	}
}

// fullBlocksFirst gives ⌈count/p⌉ elements to each block while they last: 5 elements in 4 blocks are 2, 2, 1 and 0.
func fullBlocksFirst(buf data.Buffer, p, i int) data.Buffer {
	length := (buf.Count() + int64(p) - 1) / int64(p)
	rest := buf.From(min(int64(i)*length, buf.Count()))
	return rest.First(min(length, rest.Count()))
}
