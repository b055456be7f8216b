package ranks

import (
	"fmt"
	"iter"
	"math"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

// A recorder stops its program after a window of this many words. In a small
// world the window is short, so that all ranks' operations stay in cache. In a
// large one it holds any logarithmic algorithm whole, so that a million ranks
// need one coroutine between them.
const (
	shortWindow = 96
	longWindow  = 512
	largeWorld  = 1 << 13
)

// recorder runs a rank's program ahead of virtual time, on a coroutine, and
// writes down its operations for the rank's actor to carry out. It stays with
// the rank only if the window fills or the program needs an answer.
type recorder struct {
	env   *environment
	next  func() (struct{}, bool)
	stop  func()
	yield func(struct{}) bool

	rank     int32
	place    machine.Address
	finished bool
	window   int
	ops      []op
	operands []operands
	answer   int

	channel      uint32
	step, line   int32
	tally        *Tally
	lastReceiver receiver
	regions      []region
	footprint    sim.Bytes // of the regions, apart from large scratch
	holdsFrom    sim.Bytes // the least footprint that the actor is told of; 0 with large scratch
	inCall       bool      // new regions are scratch

	serials    []uint32 // of the request in each slot; 0 if the slot is free
	freeSlots  []int32
	serial     uint32
	candidates []int32 // of the WaitAny under way

	scheduler
}

// abandon unwinds a program whose run has ended.
type abandon struct{}

func newRecorder(env *environment) *recorder {
	// Room of a power of two would put every rank's operations in the same cache sets.
	s := &recorder{env: env, ops: make([]op, 0, shortWindow+8)}
	s.next, s.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if reason := recover(); reason != nil && reason != (abandon{}) {
				env.fail(s.errorf("panics: %v", reason))
			}
		}()
		for s.yield = yield; ; s.pause() {
			env.program(Comm{recorder: s, group: env.everyone, rank: s.rank})
			s.forgetEndedCalls()
			if len(s.freeSlots) < len(s.serials) {
				s.failf("returns without waiting for %d of its requests", s.openRequests())
			}
			s.finished = true
		}
	})
	return s
}

func (s *recorder) begin(rank int32) {
	s.rank, s.finished, s.window = rank, false, shortWindow
	if s.env.simulated > largeWorld {
		s.window = longWindow
	}
	s.place = s.env.config.Placement.Address(int(rank))
	s.channel, s.step, s.line, s.tally = 0, 0, 0, nil
	s.footprint, s.inCall, s.lastReceiver.rank = 0, false, NoRank
	s.holdsFrom = cost.HoldsFrom
	if s.env.traits.FreeWork {
		s.holdsFrom = math.MaxInt64
	}
	s.regions = append(s.regions[:0], region{}) // region 0 is the zero Buffer's
	s.serials, s.freeSlots = s.serials[:0], s.freeSlots[:0]
	if s.started != nil {
		s.aside = false
		clear(s.started)
	}
}

// record runs the program until it pauses. It reports false if the run failed.
func (s *recorder) record() bool {
	if s.aside {
		s.checkAside()
	}
	s.ops, s.checked = s.ops[:0], 0
	clear(s.operands)
	s.operands = s.operands[:0]
	_, alive := s.next()
	if s.env.untilPoll--; s.env.untilPoll < 0 {
		s.pollMemory()
		return alive && s.env.failure == nil
	}
	return alive
}

func (s *recorder) pause() {
	if !s.yield(struct{}{}) {
		panic(abandon{})
	}
}

// ask waits until the actor has carried out the last operation, and returns
// what the actor left as its answer.
func (s *recorder) ask() int {
	if s.scheduling {
		s.failf("asks which request or source is first inside a non-blocking call, whose schedule is fixed")
	}
	if len(s.ops) > 0 {
		s.pause()
	}
	return s.answer
}

func (s *recorder) emit(o op, slot, peer int32, amount int64) {
	o |= op(peer-AnySource)<<peerShift | op(slot)<<slotShift
	if slot < slotLimit && amount < amountLimit {
		s.ops = append(s.ops, o|op(amount)<<amountShift)
	} else {
		s.ops = append(s.ops, o|wide, op(amount))
	}
	if len(s.ops) >= s.window {
		s.windowIsFull()
	}
}

func (s *recorder) windowIsFull() {
	if s.scheduling {
		s.widenWindow()
	} else {
		s.pause()
	}
}

// attach gives the next operation its operands, and returns the flag that says so.
func (s *recorder) attach(o operands) op {
	s.operands = append(s.operands, o)
	return withOperands
}

// post records a send or a receive.
func (s *recorder) post(o op, channel uint32, peer int32, at address, n sim.Bytes) Request {
	if s.channel != channel {
		s.channel = channel
		s.emit(opChannel, 0, int32(channel>>tagBits), int64(channel&MaxTag))
	}
	if s.env.detailed {
		o |= s.attach(operands{to: at})
	}
	var r Request
	if o&thenWait != 0 {
		r.slot = s.borrow()
	} else {
		r = s.acquire()
	}
	s.emit(o, r.slot, peer, int64(n))
	return r
}

// work records a copy or a reduction of src into the start of dst.
func (s *recorder) work(kind op, combine data.Op, dst, src data.Buffer) {
	n := src.Bytes()
	if n == 0 {
		return
	}
	if n > dst.Bytes() {
		s.failf("puts %d bytes into a buffer of %d", n, dst.Bytes())
	}
	from, to := &s.regions[src.Region()], &s.regions[dst.Region()]
	s.checkBounds(from, src.Offset(), n)
	s.checkBounds(to, dst.Offset(), n)
	if !to.counted.covers(dst.Offset(), n) {
		s.write(dst.Region(), dst.Offset(), n)
	}
	if from.memory == nil && to.memory == nil {
		if !s.env.traits.FreeWork {
			s.emit(kind, 0, 0, int64(n))
		}
		return
	}
	o := operands{from: s.address(src), to: s.address(dst), datatype: src.Type(), combine: combine}
	if o.from.segment() != nil || o.to.segment() != nil {
		s.workShared(kind, o, n)
	} else {
		s.emit(kind|s.attach(o), 0, 0, int64(n))
	}
}

func (s *recorder) acquire() Request {
	if s.serial++; s.serial == 0 {
		s.serial++
	}
	if last := len(s.freeSlots) - 1; last >= 0 {
		slot := s.freeSlots[last]
		s.freeSlots = s.freeSlots[:last]
		s.serials[slot] = s.serial
		return Request{slot, s.serial}
	}
	s.serials = append(s.serials, s.serial)
	return Request{int32(len(s.serials) - 1), s.serial}
}

// borrow is a slot for a request that is waited for at once, and so stays free.
func (s *recorder) borrow() int32 {
	if len(s.freeSlots) == 0 {
		s.freeSlots = append(s.freeSlots, int32(len(s.serials)))
		s.serials = append(s.serials, 0)
	}
	return s.freeSlots[len(s.freeSlots)-1]
}

func (s *recorder) release(slot int32) {
	s.serials[slot] = 0
	s.freeSlots = append(s.freeSlots, slot)
}

func (s *recorder) pending(r Request) bool { return r.serial != 0 && s.serials[r.slot] == r.serial }

func (s *recorder) openRequests() (open int) {
	for _, serial := range s.serials {
		if serial != 0 {
			open++
		}
	}
	return open
}

func (s *recorder) errorf(format string, args ...any) error {
	return &RankError{Rank: int(s.rank), Step: int(s.step), Line: int(s.line), Text: fmt.Sprintf(format, args...)}
}

func (s *recorder) failf(format string, args ...any) { s.fail(s.errorf(format, args...)) }

func (s *recorder) fail(err error) {
	s.env.fail(err)
	panic(abandon{})
}
