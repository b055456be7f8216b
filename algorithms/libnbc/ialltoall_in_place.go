package libnbc

import (
	"errors"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// These are what the all-to-alls become with MPI_IN_PLACE.
//
// Idea: a rank swaps blocks with the two ranks at distance 1, then 2, and so on.
// It saves the block for the one behind, because that rank's block lands on top
// of it. Blocks move forwards in one round, and backwards in the next. Rank 2 of 5:
//
//	distance 1: save block 1; send to 3, receive from 1; send to 1, receive from 3
//	distance 2: save block 0; send to 4, receive from 0; send to 0, receive from 4
//
// It needs scratch memory for one block only.
//
// Open MPI: a2a_sched_inplace, a2av_sched_inplace and a2aw_sched_inplace.
var (
	ialltoallInPlace  = swapping(coll.Alltoall)
	ialltoallvInPlace = swapping(coll.Alltoallv)
	ialltoallwInPlace = swapping(coll.Alltoallw)
)

func swapping(k coll.Collective) *coll.Algorithm {
	return &coll.Algorithm{
		Collective:  k,
		Nonblocking: true,
		Name:        "inplace",
		Idea:        base.AlltoallInPlace.Idea,
		Check: func(s coll.Shape, _ coll.Tuning) error {
			if !s.InPlace {
				return errors.New("inplace is only for a call with in_place: true")
			}
			return nil
		},
		Cost: base.BlockByBlock,
		Run:  func(c coll.Comm, a coll.Args) { swapBlocks(c, k, &a) },
	}
}

func swapBlocks(c coll.Comm, k coll.Collective, a *coll.Args) {
	p := c.Size()
	var longest int64
	for peer := range p {
		longest = max(longest, a.RecvBlocks.Count(peer))
	}
	if longest == 0 && k.Varies() {
		return
	}
	scratch := c.Alloc(a.Recv.Type(), longest)
	var r round
	save := func(block data.Buffer) data.Buffer {
		if r.isOpen() { // libnbc overwrites the block that it is still sending
			scratch = c.AllocLike(scratch)
		}
		c.Copy(scratch, block)
		r.end(c)
		return scratch.First(block.Count())
	}
	// The forms with varying blocks skip an empty one, and with it the end of its round.
	moves := func(block data.Buffer) bool { return block.Count() > 0 || !k.Varies() }

	for distance := 1; 2*distance < p; distance++ {
		ahead, behind := base.Ahead(c, distance), base.Behind(c, distance)
		aheadBlock, behindBlock := a.RecvBlock(ahead), a.RecvBlock(behind)
		var saved data.Buffer
		if moves(behindBlock) {
			saved = save(behindBlock)
		}
		if moves(aheadBlock) {
			r.post(c.Isend(aheadBlock, ahead))
		}
		if moves(behindBlock) {
			r.post(c.Irecv(behindBlock, behind))
			r.end(c)
			r.post(c.Isend(saved, behind))
		}
		if moves(aheadBlock) {
			r.post(c.Irecv(aheadBlock, ahead))
			r.end(c)
		}
	}

	// Half way round the ring the two peers are the same rank, and one exchange is enough.
	if p%2 == 0 {
		peer := base.Ahead(c, p/2)
		block := a.RecvBlock(peer)
		// ialltoallw sends even an empty block here. libnbc hangs if the peer has returned above.
		peerIsIdle := a.IsIdle != nil && a.IsIdle(peer)
		if moves(block) || k == coll.Alltoallw && !peerIsIdle {
			c.Sendrecv(save(block), peer, block, peer)
		}
	}
	r.wait(c)
}

// round is the messages that have been posted since the last round ended.
type round struct{ requests []ranks.Request }

func (r *round) post(request ranks.Request) { r.requests = append(r.requests, request) }
func (r *round) isOpen() bool               { return len(r.requests) > 0 }

func (r *round) wait(c coll.Comm) {
	c.WaitAll(r.requests...)
	r.requests = r.requests[:0]
}

func (r *round) end(c coll.Comm) {
	if !r.isOpen() {
		c.EndRound()
	}
	r.wait(c)
}
