package inter

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// bcast, with sides a and b, and root a1:
//
//	a1→b0, then a bcast within b
//
// Open MPI 4.1.4: mca_coll_inter_bcast_inter.
var bcast = throughLeaders(coll.Bcast,
	"The root sends to the other side's rank 0, which broadcasts within its side.",
	"p(α + nβ)", coll.AlphaBeta.Rounds, runBcast)

func runBcast(c coll.Comm, a coll.Args) {
	switch a.Root {
	case ranks.NoRank: // the rest of the root's side does nothing
	case coll.IsRoot:
		c.Send(a.Send, leader)
	default:
		if c.Rank() == leader {
			c.Recv(a.Recv, a.Root)
		}
		c.Local().Bcast(a.Recv, leader)
	}
}

// reduce, with root a1:
//
//	a reduce within b, then b0→a1
//
// Open MPI 4.1.4: mca_coll_inter_reduce_inter.
var reduce = throughLeaders(coll.Reduce,
	"The other side reduces to its rank 0, which sends the result to the root.",
	"p(α + nβ)", coll.AlphaBeta.Rounds, runReduce)

func runReduce(c coll.Comm, a coll.Args) {
	switch a.Root {
	case ranks.NoRank: // the rest of the root's side does nothing
	case coll.IsRoot:
		c.Recv(a.Recv, leader)
	default:
		sum := reduceAtLeader(c, &a)
		if c.Rank() == leader {
			c.Send(sum, a.Root)
		}
	}
}

// allreduce:
//
//	a reduce within each side, then a0↔b0, then a bcast within each side
//
// Open MPI 4.1.4: mca_coll_inter_allreduce_inter.
var allreduce = throughLeaders(coll.Allreduce,
	"Each side reduces to its rank 0; the two swap results, and each broadcasts within its side.",
	"(2p−1)(α + nβ)", allreduceTime, runAllreduce)

func runAllreduce(c coll.Comm, a coll.Args) {
	sum := reduceAtLeader(c, &a)
	swapBetweenLeaders(c, sum, a.Recv)
	c.Local().Bcast(a.Recv, leader)
}

// reduceAtLeader returns a buffer that, on the leader, holds the sum of its side.
func reduceAtLeader(c coll.Comm, a *coll.Args) data.Buffer {
	sum := c.AllocLike(a.Send)
	c.Local().Reduce(a.Send, sum, a.Op, leader)
	return sum
}

func swapBetweenLeaders(c coll.Comm, outgoing, incoming data.Buffer) {
	if c.Rank() == leader {
		c.Sendrecv(outgoing, leader, incoming, leader)
	}
}

func allreduceTime(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration { return m.Rounds(2*p-1, n) }
