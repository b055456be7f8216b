package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// AlltoallInPlace is what every all-to-all becomes with MPI_IN_PLACE.
//
// Idea: in round k a rank swaps blocks with the two ranks at distance k. The
// block for the one ahead is saved first, because its answer lands on top of it;
// the block for the one behind has gone before that answer may come. Rank 2 of 5:
//
//	round 1: save block 3; send to 1, receive from 3; send to 3, receive from 1
//	round 2: save block 4; send to 0, receive from 4; send to 4, receive from 0
//
// It needs scratch memory for one block only. Empty blocks are skipped.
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
	Run:        alltoallvInPlace,
}

// AlltoallwInPlace is AlltoallInPlace for blocks of any length and type.
//
// Open MPI 4.1.4: mca_coll_basic_alltoallw_intra_inplace.
var AlltoallwInPlace = &coll.Algorithm{
	Collective: coll.Alltoallw,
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
	swapBlocks(c, &a, blockScratch(c, &a, c.Size()/2))
}

// alltoallvInPlace makes room for any peer's block, though it saves only those ahead.
func alltoallvInPlace(c coll.Comm, a coll.Args) {
	swapBlocks(c, &a, blockScratch(c, &a, c.Size()-1))
}

// blockScratch can hold the block of any rank up to a distance ahead.
func blockScratch(c coll.Comm, a *coll.Args, farthest int) data.Buffer {
	var longest int64
	for distance := 1; distance <= farthest; distance++ {
		ahead := Ahead(c, distance)
		longest = max(longest, a.RecvBlocks.Count(ahead))
	}
	return c.Alloc(a.Recv.Type(), longest)
}

func swapBlocks(c coll.Comm, a *coll.Args, scratch data.Buffer) {
	for distance := 1; distance <= c.Size()/2; distance++ {
		ahead, behind := Ahead(c, distance), Behind(c, distance)
		aheadBlock, behindBlock := a.RecvBlock(ahead), a.RecvBlock(behind)
		saved := scratch.First(aheadBlock.Count())

		// Blocks move backwards. Half way round the ring the two peers are the
		// same rank, and one exchange is enough.
		var request ranks.Request
		if saved.Count() > 0 {
			c.Copy(saved, aheadBlock)
			request = c.Irecv(aheadBlock, ahead)
		}
		if behind != ahead && behindBlock.Count() > 0 {
			c.Send(behindBlock, behind)
			c.Wait(request)
			request = c.Irecv(behindBlock, behind)
		}

		// Blocks move forwards.
		if saved.Count() > 0 {
			c.Send(saved, ahead)
		}
		c.Wait(request)
	}
}
