package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// AlltoallLinear starts everything at once, number 1 in tuned.
//
// Idea: post a receive for every other rank, then a send, and wait for them all.
// Sends go backwards round the ring and receives forwards, so that no two ranks
// start on the same destination, and each message finds its receive first in line.
// Rank 2 of 5:
//
//	receives from: 3 4 0 1
//	sends to:      1 0 4 3
//
// Open MPI 4.1.4: ompi_coll_base_alltoall_intra_basic_linear.
var AlltoallLinear = &coll.Algorithm{
	Collective: coll.Alltoall,
	Name:       "linear",
	Idea:       "Post all receives and all sends at once, each rank starting with its ring neighbour, then wait.",
	Fallback:   IfInPlace(AlltoallInPlace),
	Cost:       BlockByBlock,
	Symmetry:   atEachDistance,
	Run:        alltoallLinear,
}

func alltoallLinear(c coll.Comm, a coll.Args) {
	peers := c.Size() - 1
	requests := startAlltoall(c, &a, peers)
	c.WaitAll(requests...)
}

// startAlltoall copies the rank's own block, and posts a receive and a send for
// each distance up to peers. It returns the receives first, and then the sends.
func startAlltoall(c coll.Comm, a *coll.Args, peers int) []ranks.Request {
	c.Copy(a.RecvBlock(c.Rank()), a.SendBlock(c.Rank()))
	requests := make([]ranks.Request, 0, 2*min(peers, c.RoundsRun(c.Size()-1)))
	for distance := 1; distance <= peers; distance = c.NextRound(distance) {
		requests = append(requests, receiveFromAhead(c, a, distance))
	}
	for distance := 1; distance <= peers; distance = c.NextRound(distance) {
		requests = append(requests, sendBehind(c, a, distance))
	}
	return requests
}

func receiveFromAhead(c coll.Comm, a *coll.Args, distance int) ranks.Request {
	source := Ahead(c, distance)
	return c.Irecv(a.RecvBlock(source), source)
}

func sendBehind(c coll.Comm, a *coll.Args, distance int) ranks.Request {
	destination := Behind(c, distance)
	return c.Isend(a.SendBlock(destination), destination)
}
