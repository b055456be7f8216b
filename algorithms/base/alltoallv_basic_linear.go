package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// AlltoallvBasicLinear starts everything at once, number 1 in tuned.
//
// Idea: post a receive for every other rank, then a send, and wait for them all.
// Unlike AlltoallLinear it goes in rank order, so all ranks start on rank 0 and
// queue there. Rank 2 of 5:
//
//	receives from: 0 1 3 4
//	sends to:      0 1 3 4
//
// Empty blocks are sent too.
//
// Open MPI 4.1.4: ompi_coll_base_alltoallv_intra_basic_linear.
var AlltoallvBasicLinear = &coll.Algorithm{
	Collective: coll.Alltoallv,
	Name:       "basic_linear",
	Idea:       "Post all receives and all sends at once, in rank order, then wait.",
	Fallback:   IfInPlace(AlltoallvInPlace),
	Cost:       Roughly(BlockByBlock, UpToTwoRanks, 2),
	Run:        alltoallvBasicLinear,
}

func alltoallvBasicLinear(c coll.Comm, a coll.Args) { ExchangeInRankOrder(c, &a, SendEmpty) }

// AlltoallvSkippingEmpty is AlltoallvBasicLinear without messages for empty blocks.
//
// Open MPI 4.1.6: ompi_coll_base_alltoallv_intra_basic_linear.
var AlltoallvSkippingEmpty = &coll.Algorithm{
	Collective: coll.Alltoallv,
	Name:       AlltoallvBasicLinear.Name,
	Idea:       "Post a receive and a send for each block that is not empty, in rank order, then wait.",
	Fallback:   AlltoallvBasicLinear.Fallback,
	Cost:       AlltoallvBasicLinear.Cost,
	Run:        func(c coll.Comm, a coll.Args) { ExchangeInRankOrder(c, &a, SkipEmpty) },
}

// EmptyBlocks says what an exchange does with a block of no elements.
type EmptyBlocks bool

// The two things to do.
const (
	SendEmpty EmptyBlocks = false
	SkipEmpty EmptyBlocks = true
)

// ExchangeInRankOrder posts a receive for each peer, then a send, and waits for
// them all. It also serves an intercommunicator, where no peer is the rank itself.
func ExchangeInRankOrder(c coll.Comm, a *coll.Args, empty EmptyBlocks) {
	self := ranks.NoRank
	if !c.Group().IsInter() {
		self = c.Rank()
		c.Copy(a.RecvBlock(self), a.SendBlock(self))
	}

	requests := make([]ranks.Request, 0, 2*c.RemoteSize())
	for peer := range c.RemoteSize() {
		block := a.RecvBlock(peer)
		if peer != self && !empty.skips(block) {
			requests = append(requests, c.Irecv(block, peer))
		}
	}
	for peer := range c.RemoteSize() {
		block := a.SendBlock(peer)
		if peer != self && !empty.skips(block) {
			requests = append(requests, c.Isend(block, peer))
		}
	}
	c.WaitAll(requests...)
}

func (e EmptyBlocks) skips(block data.Buffer) bool { return e == SkipEmpty && block.Count() == 0 }
