package script

import (
	"cmp"

	"go.starlark.net/starlark"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// nested calls the collective that Open MPI would select. It does for the script
// what MPI's binding does for a program: checks the arguments, and returns at
// once if there is nothing to move.
func (c *communicator) nested(k coll.Collective, given arguments) error {
	if !k.AppliesTo(c.comm.Group()) {
		return mistakef("calls %v, which this kind of communicator does not have", k)
	}
	send, recv, a, err := c.unpackNested(k, given)
	if err = cmp.Or(err, repeat(c.call, k)); err != nil {
		return err
	}
	sends, receives := c.roles(k, a.Root)
	if err := c.arrange(k, send, recv, &a, sends, receives); err != nil {
		return err
	}
	if sends {
		err = c.read(a.Send)
	}
	if receives && (k != coll.Bcast || !sends) && (!a.InPlace || k.Flow() != coll.Scattering || !k.Rooted()) {
		err = cmp.Or(err, c.write(a.Recv))
	}
	alone := c.comm.Size() == 1 && !c.comm.Group().IsInter() && (k == coll.Barrier || k == coll.Bcast)
	empty := k != coll.Barrier && (!k.Varies() || k == coll.ReduceScatter) && a.Send.Count()+a.Recv.Count() == 0
	if err == nil && !alone && !empty {
		c.comm.Call(k, a)
	}
	return err
}

func (c *communicator) unpackNested(k coll.Collective, given arguments) (send, recv buffer, a coll.Args, err error) {
	var pairs []any
	var op operation
	var root starlark.Value
	switch k {
	case coll.Barrier:
	case coll.Bcast:
		pairs = []any{"buf", &recv}
	default:
		pairs = []any{"send", &send, "recv", &recv}
	}
	if k.Reduces() {
		pairs = append(pairs, "op", &op)
	}
	if k.Rooted() {
		pairs = append(pairs, "root", &root)
	}
	if err = given.unpack(pairs...); k == coll.Bcast {
		send = recv
	}
	if a.Op = data.Op(op); err != nil || root == nil {
		return send, recv, a, err
	}

	var rank peer
	switch inter := c.comm.Group().IsInter(); {
	case inter && root == mpiRoot:
		rank = coll.IsRoot
	case rank.Unpack(root) != nil, int(rank) >= c.comm.RemoteSize(), rank == ranks.NoRank && !inter:
		err = mistakef("calls %v with root %v, but ranks run from 0 to %d", k, root, c.comm.RemoteSize()-1)
	}
	a.Root = int(rank)
	return send, recv, a, err
}

// roles says which of its two buffers the rank needs.
func (c *communicator) roles(k coll.Collective, root int) (sends, receives bool) {
	if !k.Rooted() {
		return true, true
	}
	isRoot, isLeaf := root == coll.IsRoot || root == c.comm.Rank() && !c.comm.Group().IsInter(), root >= 0
	if k.RootSends() {
		return isRoot, isLeaf
	}
	return isLeaf, isRoot
}

// arrange works out the blocks, and checks that the two buffers fit together.
func (c *communicator) arrange(k coll.Collective, send, recv buffer, a *coll.Args, sends, receives bool) error {
	sendBlocks, recvBlocks := sendParts(k, c.comm), recvParts(k, c.comm)
	if !k.Varies() && k != coll.Bcast {
		if !sends {
			send = absent(recv, recvBlocks, sendBlocks)
		} else if !receives {
			recv = absent(send, sendBlocks, recvBlocks)
		}
	}
	a.Send, a.Recv = send.Buffer, recv.Buffer
	var err error
	if a.SendBlocks, err = blocksFor(k, "send", send, sendBlocks); err != nil {
		return err
	}
	if a.RecvBlocks, err = blocksFor(k, "recv", recv, recvBlocks); err != nil {
		return err
	}

	// Own is the rank's own part of each buffer, which is the same data.
	ownSend, ownRecv, me := a.Send, a.Recv, c.comm.Rank()
	if flow := k.Flow(); flow == coll.Gathering {
		a.SendBlocks = a.RecvBlocks
	} else if flow == coll.Scattering {
		a.RecvBlocks = a.SendBlocks
	}
	if c.comm.Group().IsInter() || k.Neighbourly() {
		return nil
	}
	if sendBlocks > 0 {
		ownSend = a.SendBlock(me)
	}
	if recvBlocks > 0 {
		ownRecv = a.RecvBlock(me)
	}
	if ownSend.Bytes() != ownRecv.Bytes() {
		return mistakef("calls %v with buffers that do not fit together: its own part is %d elements of send and %d of recv", k, ownSend.Count(), ownRecv.Count())
	}
	if k.Reduces() {
		ownSend = a.Send
	}
	if a.InPlace = k != coll.Bcast && sends && receives && a.Send.Overlaps(a.Recv); a.InPlace && !ownSend.StartsWith(ownRecv) {
		return mistakef("calls %v with buffers that overlap, but not as they do in place", k)
	}
	return nil
}

// absent is the buffer that MPI ignores on this rank. It still has a length.
func absent(other buffer, otherBlocks, blocks int) buffer {
	return buffer{Buffer: data.NewBuffer(0, other.Buffer.Type(), other.Count()/int64(max(otherBlocks, 1))*int64(max(blocks, 1)))}
}

func blocksFor(k coll.Collective, name string, buf buffer, parts int) (coll.Blocks, error) {
	switch {
	case parts == 0:
		return coll.Blocks{}, nil
	case k.Varies() && buf.parts == parts:
		return buf.blocks, nil
	case k.Varies():
		return coll.Blocks{}, mistakef("calls %v with a %s that does not have %d blocks; pass %[2]s.divide(counts), on every rank", k, name, parts)
	case buf.Count()%int64(parts) != 0:
		return coll.Blocks{}, mistakef("calls %v with a %s of %d elements, which does not make %d equal blocks", k, name, buf.Count(), parts)
	}
	return coll.EqualBlocks(buf.Count() / int64(parts)), nil
}
