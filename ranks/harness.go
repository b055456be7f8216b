package ranks

import (
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// This file is what a Program does around its algorithms: counting, timing,
// and putting data in and taking it out.

// Tally counts the traffic of one step, over all ranks.
type Tally struct {
	// ByLevel counts sends by how far they go.
	ByLevel [machine.LevelCount]Traffic
	Shared  SharedTraffic
	// Links, if the caller has made it, counts the bytes on each link of Fabric.
	Links  []sim.Bytes
	Fabric *machine.Fabric
	// Sends and Receives list what each world rank posted, in order. They are
	// kept only if the caller has made them, with an entry per rank.
	Sends, Receives [][]Posting
}

// Traffic is an amount of messages.
type Traffic struct {
	Messages int64
	Bytes    sim.Bytes
}

// Posting is one send or receive. Its peer is a world rank, or AnySource.
type Posting struct {
	Peer  int32
	Bytes sim.Bytes
}

// BeginStep frees the rank's buffers, and counts what follows in tally, or
// nowhere if that is nil. The step's number goes into traces and errors.
func (c Comm) BeginStep(step int, tally *Tally) {
	s := c.recorder
	s.tally = tally
	s.freeAll()
	if s.step != int32(step) {
		s.step = int32(step)
		s.emit(opStep, 0, 0, int64(step))
	}
}

// Mark has the world call Config.OnMark when the rank gets here.
func (c Comm) Mark(mark int) { c.recorder.emit(opMark|c.recorder.follows(), 0, 0, int64(mark)) }

// Provide declares buf to be the rank's input. With real data, fill writes it,
// perhaps later and more than once.
func (c Comm) Provide(buf data.Buffer, fill func(memory []byte)) {
	c.recorder.access(opProvide, buf, fill)
}

// Collect declares buf to be the rank's result. With real data, inspect reads it.
func (c Comm) Collect(buf data.Buffer, inspect func(memory []byte)) {
	c.recorder.access(opCollect, buf, inspect)
}

func (s *recorder) access(kind op, buf data.Buffer, visit func([]byte)) {
	if s.env.detailed {
		s.emit(kind|s.attach(operands{to: s.address(buf), visit: visit}), 0, 0, int64(buf.Bytes()))
	}
}

// receiver is where a rank last sent to, which is often where it sends next.
type receiver struct {
	rank  int32
	place machine.Address
	level machine.Level
}

func (s *recorder) countSend(peer int32, n sim.Bytes) {
	t := s.tally
	if t == nil {
		return
	}
	to := &s.lastReceiver
	if to.rank != peer {
		p := s.env.config.Placement
		to.rank, to.place = peer, p.Address(int(peer))
		to.level = p.Between(s.place, to.place)
	}
	if to.level == machine.Network && t.Links != nil {
		t.Fabric.Carry(t.Links, s.place, to.place, n)
	}
	level := &t.ByLevel[to.level]
	level.Messages++
	if level.Bytes += n; level.Bytes > maxTraffic {
		s.fail(ErrTooManyBytes)
	}
	if t.Sends != nil {
		t.Sends[s.rank] = append(t.Sends[s.rank], Posting{peer, n})
	}
}

func (s *recorder) countReceive(peer int32, n sim.Bytes) {
	if t := s.tally; t != nil && t.Receives != nil {
		t.Receives[s.rank] = append(t.Receives[s.rank], Posting{peer, n})
	}
}
