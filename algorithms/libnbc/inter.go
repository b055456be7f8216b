package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// betweenGroups has the algorithms on an intercommunicator, where a peer is always
// a rank of the other side. No parameter chooses among them. With sides a and b:
//
//	ibcast, iscatter from a1:     a1→b0 a1→b1 a1→b2
//	ireduce, igather to a1:       b0→a1 b1→a1 b2→a1
//	iallgather, ialltoall of a1:  a1↔b0 a1↔b1 a1↔b2
//
// The rest go through leaders: see inter_leaders.go.
//
// Open MPI: nbc_bcast_inter_init and its kin.
var betweenGroups = []*coll.Algorithm{
	across(coll.Bcast, "The root sends the data to every rank of the other side at once.", base.RankByRank, base.BcastAcross),
	across(coll.Gather, gatherIdea, base.RankByRank, base.GatherAcross),
	across(coll.Gatherv, gatherIdea, base.ForEqualBlocks(base.RankByRank), base.GatherAcross),
	across(coll.Scatter, scatterIdea, base.RankByRank, base.ScatterAcross),
	across(coll.Scatterv, scatterIdea, base.ForEqualBlocks(base.RankByRank), base.ScatterAcross),
	across(coll.Reduce, "The root receives the vector of every rank of the other side in turn, and combines them in order.", base.RankByRank, reduceAcross),

	across(coll.Allgather, exchangeIdea, base.QueueingAcross, sameToAll(base.SendEmpty)),
	across(coll.Allgatherv, exchangeIdea, base.ForEqualBlocks(base.QueueingAcross), sameToAll(base.SkipEmpty)),
	across(coll.Alltoall, exchangeIdea, base.QueueingAcross, ialltoallLinear.Run),
	across(coll.Alltoallv, exchangeIdea, base.QueueingAcross, ialltoallvLinear.Run),
	across(coll.Alltoallw, exchangeIdea, base.QueueingAcross, ialltoallwLinear.Run),

	iallreduceInter, ibarrierInter, ireduceScatterInter, ireduceScatterBlockInter,
}

const (
	gatherIdea   = "The root receives the blocks of all ranks of the other side at once."
	scatterIdea  = "The root sends every rank of the other side its block, all at once."
	exchangeIdea = "Post a receive and a send for every rank of the other side at once."
)

func across(k coll.Collective, idea string, cost coll.Cost, run coll.Func) *coll.Algorithm {
	return &coll.Algorithm{Collective: k, Nonblocking: true, Inter: true, Name: "inter", Idea: idea, Cost: cost, Run: run}
}

func sameToAll(empty base.EmptyBlocks) coll.Func {
	return func(c coll.Comm, a coll.Args) {
		a.SameToAll = true
		base.ExchangeInRankOrder(c, &a, empty)
	}
}

func reduceAcross(c coll.Comm, a coll.Args) {
	if a.Root != coll.IsRoot {
		c.Send(a.Send, a.Root)
		return
	}
	sum, incoming := endingIn(c, a.Recv, c.AllocLike(a.Recv))
	first := c.Irecv(sum, 0) // it shares a round with the second
	for peer := 1; peer < c.RemoteSize(); peer++ {
		c.Recv(incoming, peer)
		c.Wait(first)
		c.Combine(a.Op, sum, incoming)
		sum, incoming = incoming, sum
	}
	c.Wait(first)
}

// endingIn orders two buffers that trade places for each remote rank but the first, so that the sum ends in result.
func endingIn(c coll.Comm, result, scratch data.Buffer) (sum, incoming data.Buffer) {
	if c.RemoteSize()%2 == 0 {
		return scratch, result
	}
	return result, scratch
}
