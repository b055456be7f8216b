package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// ireduceBinomial is the binomial-tree reduction, number 2.
//
// Idea: in every round half of the ranks that are left hand their sums to the
// other half. The root and rank 0 trade places. With 8 ranks and root 5:
//
//	1→5 3→2 0→4 7→6, then 2→5 6→4, then 4→5
//
// That would spoil the order of an operation that is not commutative. So such
// a sum goes to rank 0, which sends it on to the root.
//
// Cost: ⌈log₂ p⌉(α + nβ), and one message more in that case.
//
// Open MPI: red_sched_binomial.
var ireduceBinomial = &coll.Algorithm{
	Collective:  coll.Reduce,
	Nonblocking: true,
	Name:        "binomial",
	Idea:        base.ReduceBinomial.Idea,
	Cost:        base.WholeVectorPerLevel,
	Run:         runIreduceBinomial,
}

func runIreduceBinomial(c coll.Comm, a coll.Args) {
	top := a.Root
	if !a.Op.Commutative() {
		top = 0
	}
	result := a.Recv
	if c.Rank() != a.Root {
		result = c.AllocLike(a.Send)
	}
	r := base.SwappingRoot(c, top)
	sum := addChildren(c, a.Op, r, a.Send, result)

	switch parent := base.InOrderParent(r); {
	case c.Rank() == top && top != a.Root:
		c.Send(sum, a.Root)
	case c.Rank() == a.Root && top != a.Root:
		c.Sendrecv(sum, parent, result, top)
	default:
		c.Send(sum, parent)
	}
}

// addChildren adds the sums of a rank's children to its input, one after the other,
// and returns the buffer that then holds the sum. At the top of the tree, that is result.
//
// Each message arrives in the buffer that becomes the sum, which keeps the order of the
// ranks without a copy. So result and a scratch buffer take turns.
func addChildren(c coll.Comm, op data.Op, r base.Rooted, input, result data.Buffer) data.Buffer {
	if r.Size == 1 {
		c.Copy(result, input)
		return result
	}
	incoming, spare := result, c.AllocLike(input)
	if base.CeilLog2(r.Size)%2 == 0 { // the top has an even number of children
		incoming, spare = spare, incoming
	}
	sum := input
	if input.StartsWith(incoming) { // in place, the first message would land on the input
		c.Copy(spare, input)
		c.EndRound()
		sum = spare
	}

	for child := range base.InOrderChildren(r) {
		c.Recv(incoming, child)
		c.Combine(op, sum, incoming)
		sum = incoming
		incoming, spare = spare, incoming
	}
	return sum
}
