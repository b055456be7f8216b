package ranks

import (
	"bytes"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// Sizes stay far enough below 2⁶³ that sums of them cannot wrap.
const (
	maxRegion  sim.Bytes = 1 << 60
	maxTraffic sim.Bytes = 1 << 60
)

// unwritten fills new memory, so that a result that was never written shows.
const unwritten = 0xA5

// region is an allocation as its rank's program sees it.
type region struct {
	size sim.Bytes
	// The span that the step has written so far. Data sent from it is fresh.
	writtenFrom, writtenTo sim.Bytes
	memory                 *memory // only with real data or a trace, or for a shared segment
}

// memory is an allocation as the actors see it. It gets its bytes when they are
// first touched, and is collected when the last operation on it is done.
type memory struct {
	size   sim.Bytes
	bytes  []byte
	traced int32             // index in the trace's regions
	shared *shmmodel.Segment // has the bytes, if the memory is a shared segment
}

type address struct {
	memory *memory
	offset sim.Bytes
}

func (s *recorder) allocate(size sim.Bytes) int32 {
	r := region{size: size, writtenFrom: size}
	if s.world.detailed {
		r.memory = &memory{size: size}
		if t := s.world.config.Trace; t != nil {
			r.memory.traced = int32(len(t.Regions))
			t.Regions = append(t.Regions, trace.Region{Owner: s.rank, Step: s.step, Bytes: size})
		}
	}
	s.regions = append(s.regions, r)
	return int32(len(s.regions) - 1)
}

func (s *recorder) address(buf data.Buffer) address {
	return address{s.regions[buf.Region()].memory, buf.Offset()}
}

// read checks that buf lies in its allocation, and reports whether it is fresh.
func (s *recorder) read(buf data.Buffer) bool {
	r := &s.regions[buf.Region()]
	from, to := buf.Offset(), buf.Offset()+buf.Bytes()
	if from != to && (from < 0 || to < from || to > r.size) {
		s.failf("uses bytes %d to %d of a buffer of %d", from, to, r.size)
	}
	return max(from, r.writtenFrom) < min(to, r.writtenTo)
}

func (s *recorder) write(buf data.Buffer) {
	if buf.Count() < 0 {
		s.failf("receives %d elements", buf.Count())
	}
	if r := &s.regions[buf.Region()]; buf.Count() > 0 {
		r.writtenFrom, r.writtenTo = min(r.writtenFrom, buf.Offset()), max(r.writtenTo, buf.Offset()+buf.Bytes())
	}
}

func (a address) holds(n sim.Bytes) bool {
	return n == 0 || a.memory != nil && a.offset >= 0 && a.offset+n <= a.memory.size
}

func (a address) bytes(n sim.Bytes) []byte {
	if n == 0 {
		return nil
	}
	m := a.memory
	if m.shared != nil {
		return m.shared.Memory()[a.offset : a.offset+n]
	}
	if m.bytes == nil {
		m.bytes = bytes.Repeat([]byte{unwritten}, int(m.size))
	}
	return m.bytes[a.offset : a.offset+n]
}

func (a address) place() trace.Place {
	if a.memory == nil {
		return trace.Place{Region: trace.None}
	}
	return trace.Place{Region: a.memory.traced, Offset: a.offset}
}

// touch carries out the data side of a local operation, which ended at r.clock.
func (r *rank) touch(kind op, o *operands, n sim.Bytes) {
	move := trace.Move{Message: trace.None, At: r.clock, From: o.from.place(), To: o.to.place(), Bytes: n}
	hasData := r.world.config.Data
	switch kind {
	case opCopy:
		move.Motion = trace.Copied
		if hasData {
			copy(o.to.bytes(n), o.from.bytes(n))
		}
	case opCombine:
		move.Motion = trace.Combined
		if hasData {
			o.combine.Apply(o.datatype, o.from.bytes(n), o.to.bytes(n))
		}
	default:
		move.Motion = trace.Input
		if kind == opCollect {
			move.Motion, move.From, move.To = trace.Output, move.To, move.From
		}
		if hasData {
			o.visit(o.to.bytes(n))
		}
	}
	r.traceMove(move)
}

// cargo is the data side of a message, kept only with real data or a trace.
type cargo struct {
	payload []byte // the sender's own memory while it waits, or else a copy
	spare   []byte // room for that copy, which outlives the message
	to      address
	traced  int32 // index in the trace's messages
}

func (r *rank) pack(id messageID, from address) {
	w := r.world
	m, c := w.messages.at(id), w.cargo.at(id)
	if w.config.Data {
		if c.payload = from.bytes(m.Bytes); !m.awaited {
			c.spare = append(c.spare[:0], c.payload...)
			c.payload = c.spare
		}
	}
	r.traceMove(trace.Move{Motion: trace.Packed, Message: c.traced, At: r.clock, From: from.place(), Bytes: m.Bytes})
}

func (r *rank) unpack(id messageID, at sim.Time) {
	w := r.world
	m, c := w.messages.at(id), w.cargo.at(id)
	if !c.to.holds(m.Bytes) {
		r.failf("receives %d bytes from rank %d past the end of its buffer", m.Bytes, m.Src)
		return
	}
	if w.config.Data {
		copy(c.to.bytes(m.Bytes), c.payload)
	}
	r.traceMove(trace.Move{Motion: trace.Unpacked, Message: c.traced, At: at, To: c.to.place(), Bytes: m.Bytes})
	c.payload, c.to = nil, address{}
}
