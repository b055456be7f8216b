package han

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// scratchIf is a scratch buffer on the ranks that need one. On the others it has no memory.
func scratchIf(needed bool, c coll.Comm, t data.Type, count int64) data.Buffer {
	if needed {
		return c.Alloc(t, count)
	}
	return data.NewBuffer(0, t, count)
}

// equalBlocks is the arguments of a gather, a scatter or an allgather whose blocks have count elements.
func equalBlocks(send, recv data.Buffer, count int64, root int) coll.Args {
	blocks := coll.EqualBlocks(count)
	return coll.Args{Send: send, Recv: recv, SendBlocks: blocks, RecvBlocks: blocks, Root: root}
}

// The leaders move blocks node after node. That is not the order of the ranks
// unless each node has consecutive ones. With 2 nodes and ranks placed by node:
//
//	rank order: 0 1 2 3 4 5
//	node order: 0 2 4 1 3 5

// inNodeOrder is where a leader keeps the blocks of buf in node order: buf itself, if that is the same.
func inNodeOrder(c coll.Comm, s *coll.Split, buf data.Buffer) data.Buffer {
	if s.InOrder {
		return buf
	}
	return c.AllocLike(buf)
}

// reorder copies each block of src to the place in dst that its number leads to.
func reorder(c coll.Comm, dst, src data.Buffer, places []int32) {
	if dst.StartsWith(src) {
		return
	}
	count := src.Count() / int64(len(places))
	order := func(block, _ int) int { return int(places[block]) }
	c.CopyStrided(dst, src, ranks.Strides{Total: src.Count(), Run: count, From: count, To: count, Order: order})
}
