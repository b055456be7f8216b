package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// ibcastChain is the broadcast along one chain, number 3.
//
// Idea: segments follow each other down a line of ranks. In each round a rank
// passes one on and receives the next. With 4 ranks and segments a, b and c:
//
//	round 1: 0→1 a
//	round 2: 0→1 b   1→2 a
//	round 3: 0→1 c   1→2 b   2→3 a
//
// and so on. Unlike tuned's pipeline, it posts no receive ahead of its round.
//
// Cost: (p − 2 + k)(α + nβ/k) for k segments.
//
// Open MPI: bcast_sched_chain.
var ibcastChain = &coll.Algorithm{
	Collective:  coll.Bcast,
	Nonblocking: true,
	Name:        "chain",
	Idea:        base.BcastPipeline.Idea,
	Knobs:       coll.SegmentSize,
	Cost:        chainCost,
	Run:         runIbcastChain,
}

func runIbcastChain(c coll.Comm, a coll.Args) {
	previous, next := chainNeighbours(c, a.Root)
	segments := segmentsOf(a.Recv.Count(), a.Recv.Type(), a.SegmentSize)

	latest := segments.of(a.Recv, 0)
	c.Recv(latest, previous)
	for i := int64(1); i < segments.k; i++ {
		incoming := segments.of(a.Recv, i)
		c.Sendrecv(latest, next, incoming, previous)
		latest = incoming
	}
	c.Send(latest, next)
}
