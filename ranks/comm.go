package ranks

import (
	"slices"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// AnySource is MPI_ANY_SOURCE.
const AnySource = -1

// MaxTag is the largest tag.
const MaxTag = 1<<tagBits - 1

const tagBits = 16

// Comm is one rank's view of a communicator: all that an algorithm can do.
//
// Its methods return no errors. A bad peer, a truncated message or a deadlock
// ends the run with an error that names the rank.
type Comm struct {
	recorder *recorder
	group    *Group
	rank     int32
	tag      uint32
}

// Request is a send, a receive or a call in progress. The zero Request, and one that has
// been waited for, are MPI_REQUEST_NULL.
type Request struct {
	slot   int32
	serial uint32
}

// Rank is the caller's number in the communicator.
func (c Comm) Rank() int { return int(c.rank) }

// Size is the number of ranks; on an intercommunicator, of the caller's side.
func (c Comm) Size() int { return c.group.size }

// RemoteSize is the number of ranks that the caller can address. It differs
// from Size only on an intercommunicator.
func (c Comm) RemoteSize() int { return c.group.peers.size }

// Group is the membership of the communicator.
func (c Comm) Group() *Group { return c.group }

// On is the caller's view of another communicator, in which it has that rank.
func (c Comm) On(g *Group, rank int) Comm {
	c.group, c.rank = g, int32(rank)
	return c
}

// WithTag is a view whose messages match only those with the same tag. Each
// collective comes with a tag of its own, so most algorithms need no other.
func (c Comm) WithTag(tag int) Comm {
	if tag < 0 || tag > MaxTag {
		c.Failf("uses tag %d, but tags run from 0 to %d", tag, MaxTag)
	}
	c.tag = uint32(tag)
	return c
}

// Tag is the tag of the view's messages.
func (c Comm) Tag() int { return int(c.tag) }

// NextRound is round + 1. Only a folded run skips some rounds: see coll.Symmetry.
func (c Comm) NextRound(round int) int {
	if orbit := c.recorder.env.config.Orbit; orbit != nil {
		return orbit.Sample.After(round)
	}
	return round + 1
}

// RoundsRun is how many of a loop's rounds NextRound gives: all, unless the run is folded.
func (c Comm) RoundsRun(rounds int) int {
	if orbit := c.recorder.env.config.Orbit; orbit != nil {
		return rounds - orbit.Sample.Skipped()
	}
	return rounds
}

// Send returns when buf may be used again.
func (c Comm) Send(buf data.Buffer, to int) { c.send(buf, to, thenWait) }

// Ssend returns only when the receiver has matched the message.
func (c Comm) Ssend(buf data.Buffer, to int) { c.send(buf, to, thenWait|synchronous) }

// Isend starts a Send.
func (c Comm) Isend(buf data.Buffer, to int) Request { return c.send(buf, to, 0) }

// Issend starts an Ssend.
func (c Comm) Issend(buf data.Buffer, to int) Request { return c.send(buf, to, synchronous) }

// Recv returns when a message, no longer than buf, is in buf.
func (c Comm) Recv(buf data.Buffer, from int) { c.receive(buf, from, thenWait) }

// Irecv starts a Recv.
func (c Comm) Irecv(buf data.Buffer, from int) Request { return c.receive(buf, from, 0) }

// Sendrecv posts the receive, sends, and waits for the receive.
func (c Comm) Sendrecv(out data.Buffer, to int, in data.Buffer, from int) {
	incoming := c.receive(in, from, 0)
	c.send(out, to, thenWait)
	c.Wait(incoming)
}

// RecvAny receives from any source, and returns the source.
func (c Comm) RecvAny(buf data.Buffer) int {
	c.receive(buf, AnySource, thenWait|tellSource)
	source, _ := c.group.peers.RankOf(c.recorder.ask())
	return source
}

// Wait returns when the request is complete.
func (c Comm) Wait(r Request) {
	if s := c.recorder; s.pending(r) {
		s.release(r.slot)
		s.emit(opWait|thenWait, r.slot, 0, 0)
	}
}

// WaitAll returns when all the requests are complete.
func (c Comm) WaitAll(requests ...Request) {
	for _, r := range requests {
		c.Wait(r)
	}
}

// WaitAny returns the index of a request when it is complete, the lowest if
// there are several, or -1 at once if all are null.
func (c Comm) WaitAny(requests ...Request) int {
	s := c.recorder
	slots := s.candidates[:0]
	for _, r := range requests {
		if s.pending(r) {
			slots = append(slots, r.slot)
		}
	}
	if s.candidates = slots; len(slots) == 0 {
		return -1
	}
	s.emit(opWaitAny|s.attach(operands{slots: slots}), 0, 0, 0)
	done := int32(s.ask())
	index := slices.IndexFunc(requests, func(r Request) bool { return r.slot == done && s.pending(r) })
	s.release(done)
	return index
}

// Alloc makes a scratch buffer, which lasts until the end of the step.
func (c Comm) Alloc(t data.Type, count int64) data.Buffer {
	return c.recorder.allocate(t, count, false)
}

// AllocStaging makes room to pack a message that MPI sends with a derived datatype.
// The real library packs through small buffers that it reuses, so this room pays
// no page faults and takes nothing of the cache.
func (c Comm) AllocStaging(t data.Type, count int64) data.Buffer {
	return c.recorder.allocate(t, count, true)
}

// AllocLike makes a scratch buffer of the same type and length as buf.
func (c Comm) AllocLike(buf data.Buffer) data.Buffer { return c.Alloc(buf.Type(), buf.Count()) }

// Copy copies all of src to the start of dst. If both start at one address, as
// they do in an in-place call, there is nothing to do.
func (c Comm) Copy(dst, src data.Buffer) {
	if !dst.StartsWith(src) {
		c.recorder.work(opCopy, 0, dst, src)
	}
}

// Combine sets inout = in ∘ inout for each element of in. For an operation that
// is not commutative, in must therefore come from the lower ranks.
func (c Comm) Combine(op data.Op, in, inout data.Buffer) {
	if !op.Accepts(in.Type()) || in.Type() != inout.Type() {
		c.Failf("applies %v to %v and %v", op, in.Type(), inout.Type())
	}
	c.recorder.work(opCombine, op, inout, in)
}

// Compute keeps the rank busy.
func (c Comm) Compute(d sim.Duration) {
	s, time := c.recorder, int64(min(max(d, 0), sim.Horizon))
	if s.computesAside() {
		s.emit(opComputeAside|thenWait|s.follows(), s.borrow(), 0, time)
		s.stepAside()
	} else {
		s.emit(opCompute, 0, 0, time)
	}
}

// Fail ends the run with an error. It does not return.
func (c Comm) Fail(err error) { c.recorder.fail(err) }

// Failf ends the run with a RankError. The text continues "rank N …".
func (c Comm) Failf(format string, args ...any) { c.recorder.failf(format, args...) }

// At says which line of a script the following operations come from.
func (c Comm) At(line int) {
	if s := c.recorder; s.line != int32(line) {
		s.line = int32(line)
		s.emit(opLine, 0, 0, int64(line))
	}
}

// Log writes a line for the user, at once: programs run ahead of virtual time.
func (c Comm) Log(line string) {
	if log := c.recorder.env.config.Log; log != nil {
		log(line)
	}
}

func (c Comm) send(buf data.Buffer, to int, flags op) Request {
	if to == NoRank {
		return Request{}
	}
	s, peer := c.recorder, c.peer(to)
	if peer == NoRank {
		c.failPeer("sends to", to)
	}
	from, n := &s.regions[buf.Region()], buf.Bytes()
	s.checkBounds(from, buf.Offset(), n)
	if from.isFresh(buf.Offset(), n) {
		flags |= fresh
	}
	s.countSend(peer, n)
	return s.post(opSend|flags, c.channel(), peer, address{from.memory, buf.Offset()}, n)
}

func (c Comm) receive(buf data.Buffer, from int, flags op) Request {
	if from == NoRank {
		return Request{}
	}
	s, peer := c.recorder, int32(AnySource)
	if from != AnySource {
		if peer = c.peer(from); peer == NoRank {
			c.failPeer("receives from", from)
		}
	}
	to, n := &s.regions[buf.Region()], buf.Bytes()
	if n < 0 {
		s.failf("receives %d elements", buf.Count())
	}
	if !to.counted.covers(buf.Offset(), n) {
		flags |= s.expect(buf.Region(), buf.Offset(), n)
	}
	s.countReceive(peer, n)
	return s.post(opReceive|flags, c.channel(), peer, address{to.memory, buf.Offset()}, n)
}

func (c Comm) peer(rank int) int32 {
	peers := c.group.peers
	if uint(rank) >= uint(peers.size) {
		return NoRank
	}
	return int32(peers.WorldRank(rank))
}

func (c Comm) failPeer(verb string, rank int) {
	c.Failf("%s rank %d, but ranks run from 0 to %d", verb, rank, c.RemoteSize()-1)
}

func (c Comm) channel() uint32 { return c.group.context<<tagBits | c.tag }
