// Package mpispec is what the MPI standard says about a step: the buffers and
// arguments that each rank passes (call.go), and what each must get back
// (result.go). It makes the ranks' input, and checks their results by doing the
// same collective sequentially (check.go).
package mpispec

import (
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
)

// Call is a step on one communicator, or on one side of an intercommunicator.
type Call struct {
	step  *scenarios.Step
	group *ranks.Group
	// What the ranks of this side and of the peers' side contribute or receive.
	own, peers coll.Blocks
	// root is the root's rank on its own side, which is this one if hasRoot.
	root    int
	hasRoot bool
}

// NewCall binds a valid step to a group.
func NewCall(step *scenarios.Step, g *ranks.Group) *Call {
	c := &Call{step: step, group: g, own: blocks(step, g), root: step.Root, hasRoot: true}
	if c.peers = c.own; g.IsInter() {
		c.peers = blocks(step, g.Peers())
		if c.root, c.hasRoot = g.RankOf(step.Root); !c.hasRoot {
			c.root, _ = g.Peers().RankOf(step.Root)
		}
	}
	return c
}

func blocks(step *scenarios.Step, g *ranks.Group) coll.Blocks {
	size := int64(g.Size())
	switch {
	case step.Counts != nil:
		return varying(g.Size(), func(rank int) int64 { return step.Counts[g.WorldRank(rank)] })
	case !step.Shared:
		return coll.EqualBlocks(step.Count)
	case step.Count%size == 0:
		return coll.EqualBlocks(step.Count / size)
	}
	return varying(g.Size(), func(rank int) int64 { return (step.Count + size - 1 - int64(rank)) / size })
}

func varying(n int, count func(int) int64) coll.Blocks {
	counts := make([]int64, n)
	for i := range counts {
		counts[i] = count(i)
	}
	return coll.VaryingBlocks(counts)
}

// Empty reports whether Open MPI returns from the call before it asks any component.
func (c *Call) Empty() bool {
	k, g := c.step.Collective, c.group
	switch {
	case c.step.Nonblocking && k != coll.Bcast && (!k.Reduces() || k == coll.Exscan):
		return false // these send even empty blocks
	case (k == coll.Barrier || k == coll.Bcast) && g.Size() == 1 && !g.IsInter():
		return true
	case k == coll.Barrier, k == coll.Alltoall && g.IsInter():
		return false
	case !k.Varies(), k == coll.ReduceScatter, k == coll.Allgatherv && !g.IsInter():
		return c.own.Start(g.Size()) == 0
	}
	return false
}

// Part is one rank's part in a call.
type Part struct {
	// Args has buffers of the right length, without memory until Allocate.
	Args coll.Args
	// Sends: the rank has an input. Receives: it has a buffer for a result.
	Sends, Receives bool
}

// Part is what a rank of the group passes.
func (c *Call) Part(rank int) Part {
	k := c.step.Collective
	p := Part{Args: coll.Args{Op: c.step.Op, InPlace: c.step.InPlace}, Sends: k != coll.Barrier, Receives: k != coll.Barrier}
	a := &p.Args
	send, recv := c.own.Count(rank), c.own.Count(rank)
	switch peerCount := c.peerCount(rank); k.Flow() {
	case coll.Gathering:
		a.SendBlocks, a.RecvBlocks = c.own, c.edges(rank, false)
		recv = a.RecvBlocks.Start(peerCount)
	case coll.Exchanging:
		a.SendBlocks, a.RecvBlocks = c.edges(rank, true), c.edges(rank, false)
		send, recv = a.SendBlocks.Start(peerCount), a.RecvBlocks.Start(peerCount)
		if a.InPlace && c.step.Matrix != nil {
			a.IsIdle = c.isIdle
		}
	case coll.Scattering:
		if a.SendBlocks, a.RecvBlocks = c.peers, c.own; k.Reduces() {
			a.SendBlocks, peerCount = c.own, c.group.Size()
		}
		send = a.SendBlocks.Start(peerCount)
	}
	a.Send, a.Recv = data.NewBuffer(0, c.step.Type, send), data.NewBuffer(0, c.step.Type, recv)
	if k.Rooted() {
		c.giveRole(&p, rank)
	}
	return p
}

func (c *Call) isIdle(rank int) bool { return slices.Max(c.step.Matrix[c.group.WorldRank(rank)]) == 0 }

func (c *Call) giveRole(p *Part, rank int) {
	isRoot := c.hasRoot && rank == c.root
	isLeaf := !c.group.IsInter() || !c.hasRoot
	switch {
	case isLeaf:
		p.Args.Root = c.root
	case isRoot:
		p.Args.Root = coll.IsRoot
	default:
		p.Args.Root = ranks.NoRank
	}
	p.Args.InPlace = p.Args.InPlace && isRoot
	if c.step.Collective.RootSends() {
		p.Sends, p.Receives = isRoot, isLeaf
	} else {
		p.Sends, p.Receives = isLeaf, isRoot
	}
}

func (c *Call) peerCount(rank int) int {
	if c.step.Collective.Neighbourly() {
		return len(c.group.Topology().Neighbours(rank))
	}
	return c.group.Peers().Size()
}

// edges is the blocks that a rank sends to its peers, or receives from them.
func (c *Call) edges(rank int, outgoing bool) coll.Blocks {
	k, step, me := c.step.Collective, c.step, c.group.WorldRank(rank)
	if !k.Varies() || !k.Neighbourly() && step.Matrix == nil {
		return c.peers
	}
	worldRank := c.group.Peers().WorldRank
	if k.Neighbourly() {
		neighbours := c.group.Topology().Neighbours(rank)
		worldRank = func(i int) int { return neighbours[i] }
	}
	return varying(c.peerCount(rank), func(i int) int64 {
		switch peer := worldRank(i); {
		case peer == ranks.NoRank:
			return 0
		case step.Matrix == nil:
			return c.peers.Count(peer)
		case outgoing:
			return step.Matrix[me][peer]
		default:
			return step.Matrix[peer][me]
		}
	})
}

// Allocate gives the part's buffers their memory, overlapping as the call demands.
func (c *Call) Allocate(comm ranks.Comm, rank int, p *Part) {
	a, k := &p.Args, c.step.Collective
	switch {
	case k == coll.Bcast && (p.Sends || p.Receives):
		a.Recv = comm.AllocLike(a.Recv)
		a.Send = a.Recv
	case !a.InPlace:
		if p.Sends {
			a.Send = comm.AllocLike(a.Send)
		}
		if p.Receives {
			a.Recv = comm.AllocLike(a.Recv)
		}
	case k.Flow() == coll.Gathering:
		a.Recv = comm.AllocLike(a.Recv)
		a.Send = a.RecvBlock(rank)
	case k.Flow() == coll.Scattering && k.Rooted():
		a.Send = comm.AllocLike(a.Send)
		a.Recv = a.SendBlock(rank)
	default:
		both := comm.Alloc(c.step.Type, max(a.Send.Count(), a.Recv.Count()))
		a.Send, a.Recv = both.First(a.Send.Count()), both.First(a.Recv.Count())
	}
}

// Memory is the size of a rank's buffers.
func (c *Call) Memory(rank int) sim.Bytes {
	p := c.Part(rank)
	var send, recv sim.Bytes
	if p.Sends {
		send = p.Args.Send.Bytes()
	}
	if p.Receives {
		recv = p.Args.Recv.Bytes()
	}
	if p.Args.InPlace || c.step.Collective == coll.Bcast {
		return max(send, recv)
	}
	return send + recv
}
