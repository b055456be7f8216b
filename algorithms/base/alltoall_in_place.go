package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// AlltoallInPlace is what every all-to-all becomes with MPI_IN_PLACE.
//
// Idea: in round k a rank swaps blocks with the two ranks at distance k. The
// block for the right one is saved first, because its answer lands on top of it;
// the block for the left one has gone before that answer may come. Rank 2 of 5:
//
//	round 1: save block 3; send to 1, receive from 3; send to 3, receive from 1
//	round 2: save block 4; send to 0, receive from 4; send to 4, receive from 0
//
// It needs room for one block only. Empty blocks are skipped.
//
// Open MPI 4.1.4: mca_coll_base_alltoall_intra_basic_inplace.
var AlltoallInPlace = &coll.Algorithm{
	Collective: coll.Alltoall,
	Name:       "basic_inplace",
	Idea:       "Swap blocks with the two ranks at each distance in turn, saving one block before it is overwritten.",
	Cost:       BlockByBlock,
	Run:        alltoallInPlace,
}

// AlltoallvInPlace is AlltoallInPlace for blocks of any length.
//
// Open MPI 4.1.4: mca_coll_base_alltoallv_intra_basic_inplace.
var AlltoallvInPlace = &coll.Algorithm{
	Collective: coll.Alltoallv,
	Name:       AlltoallInPlace.Name,
	Idea:       AlltoallInPlace.Idea,
	Cost:       BlockByBlock,
	Run:        alltoallInPlace,
}

// IfInPlace is the Fallback of an all-to-all that needs two buffers.
func IfInPlace(instead *coll.Algorithm) func(coll.Shape, coll.Tuning) *coll.Fallback {
	return func(s coll.Shape, _ coll.Tuning) *coll.Fallback {
		if !s.InPlace {
			return nil
		}
		return &coll.Fallback{To: instead, Because: "the call is in place"}
	}
}

func alltoallInPlace(c coll.Comm, a coll.Args) {
	var longest int64
	for distance := 1; distance <= c.Size()/2; distance++ {
		longest = max(longest, a.RecvBlocks.Count(Ahead(c, distance)))
	}
	scratch := c.Alloc(a.Recv.Type(), longest)

	for distance := 1; distance <= c.Size()/2; distance++ {
		left, right := Behind(c, distance), Ahead(c, distance)
		leftBlock, rightBlock := a.RecvBlock(left), a.RecvBlock(right)
		saved := scratch.First(rightBlock.Count())

		var incoming ranks.Request
		if saved.Count() > 0 {
			c.Copy(saved, rightBlock)
			incoming = c.Irecv(rightBlock, right)
		}
		if left != right && leftBlock.Count() > 0 {
			c.Send(leftBlock, left)
			c.Wait(incoming)
			incoming = c.Irecv(leftBlock, left)
		}
		if saved.Count() > 0 {
			c.Send(saved, right)
		}
		c.Wait(incoming)
	}
}
