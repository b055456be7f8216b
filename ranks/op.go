package ranks

import "github.com/collsim/collsim/ranks/data"

// op is one operation of a rank, packed into a word because a large run holds
// a hundred million at once. From the lowest bit: kind, flags, peer, request
// slot, amount. If slot or amount does not fit, the slot takes the room of both
// and the amount follows in a word of its own.
type op uint64

const (
	opSend op = iota
	opReceive
	opWait
	opWaitAny
	opCopy // its slot counts the runs after the first
	opCombine
	opCompute
	opComputeAside // completes its slot; see progress.go
	opStart        // of a call in flight, whose end completes its slot
	opHold         // sets the footprint, apart from large scratch
	opTrack        // the same, at the step's first large scratch buffer
	opFree         // ends a step that had one
	opAim          // names a region in its slot, and an offset, for the next opWrite or opExpect
	opWrite        // the rank writes there
	opExpect       // the receive in its slot will write there
	opMark
	opProvide
	opCollect
	opChannel // sets the communicator and tag of what follows
	opStep
	opLine
	opCopyShared // from here on, operations on a shared segment
	opCombineShared
	opSet
	opAdd
	opAwait

	kindMask op = 1<<5 - 1
)

const (
	thenWait op = 1 << (5 + iota)
	synchronous
	fresh
	wide
	withOperands

	tellSource = synchronous // a receive has no use for that flag
	orMore     = synchronous // nor has a spin
	follows    = synchronous // of a mark, a start or a computation: see aside.go
	lands      = fresh       // of a receive that follows an opExpect
	unmapped   = fresh       // of an opAim at a region whose pages fault
)

const (
	peerShift   = 10
	peerLimit   = 1 << 23
	slotShift   = 33
	slotLimit   = 1 << 7
	amountShift = 40
	amountLimit = 1 << 24
)

// MaxRanks is the size of the largest world.
const MaxRanks = peerLimit / 2

// decodeOp reads the operation at a place, and says how many words it took.
func decodeOp(ops []op, at int) (o op, slot int32, amount int64, words int) {
	o = ops[at]
	if o&wide != 0 {
		return o, int32(o >> slotShift), int64(ops[at+1]), 2
	}
	return o, int32(o >> slotShift % slotLimit), int64(o >> amountShift), 1
}

func (o op) peer() int32 { return int32(o>>peerShift%peerLimit) + AnySource }

// operands are what does not fit in an op. Most operations have them only in a
// run that checks its data or has a trace.
type operands struct {
	from, to address
	datatype data.Type
	combine  data.Op
	strides  *Strides
	slots    []int32
	visit    func([]byte)
	call     *strand
}
