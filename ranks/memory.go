package ranks

import (
	"bytes"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/ranks/origin"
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
	size    sim.Bytes
	written stretch // spans what the step has written or posted receives for; data sent from it is fresh
	counted stretch // a part of written, in which another write changes nothing
	kind    regionKind
	memory  *memory // only if data is checked or traced, or for a shared segment
}

// memory is an allocation as the actors see it. It gets its bytes when they are
// first touched, and is collected when the last operation on it is done.
type memory struct {
	env   *environment
	size  sim.Bytes
	bytes []byte
	// Scratch is often far larger than what is used of it. Its bytes span only
	// what has been touched, and the first of them is at start.
	scratch bool
	start   sim.Bytes
	// fill, if not nil, makes the bytes. An input that is only ever copied is
	// made right where it is copied to, and needs no memory of its own.
	fill    func([]byte)
	origins origin.Buffer
	traced  int32             // index in the trace's regions
	shared  *shmmodel.Segment // has the bytes, if the memory is a shared segment
}

type address struct {
	memory *memory
	offset sim.Bytes
}

func (s *recorder) allocate(t data.Type, count int64, staging bool) data.Buffer {
	if count < 0 || count > int64(maxRegion/t.Size()) {
		s.failf("allocates %d elements of %v", count, t)
	}
	size, kind := sim.Bytes(count)*t.Size(), inUse
	if !staging {
		kind = s.admit(size)
	}
	r := region{size: size, written: stretch{from: size}, kind: kind}
	if s.env.detailed {
		r.memory = &memory{env: s.env, size: size, scratch: s.inCall}
		if record := s.env.config.Trace; record != nil {
			r.memory.traced = int32(len(record.Regions))
			record.Regions = append(record.Regions, trace.Region{Owner: s.rank, Step: s.step, Bytes: size})
		}
	}
	s.regions = append(s.regions, r)
	return data.NewBuffer(int32(len(s.regions)-1), t, count)
}

func (s *recorder) address(buf data.Buffer) address {
	return address{s.regions[buf.Region()].memory, buf.Offset()}
}

func (s *recorder) checkBounds(r *region, offset, n sim.Bytes) {
	if offset|n|(r.size-offset-n) < 0 {
		s.failBounds(r, offset, n)
	}
}

//go:noinline
func (s *recorder) failBounds(r *region, offset, n sim.Bytes) {
	if n != 0 { // an empty buffer may point anywhere
		s.failf("uses bytes %d to %d of a buffer of %d", offset, offset+n, r.size)
	}
}

func (r *region) isFresh(offset, n sim.Bytes) bool {
	return max(offset, r.written.from) < min(offset+n, r.written.to)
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
		if m.bytes == nil {
			m.env.reserve(m.size)
			m.bytes = m.shared.Memory()
		}
		return m.bytes[a.offset : a.offset+n]
	}
	if m.bytes == nil && m.fill != nil {
		m.env.reserve(m.size)
		m.bytes = make([]byte, m.size)
		m.fill(m.bytes)
	} else if !m.present().covers(a.offset, n) {
		m.extend(stretch{a.offset, a.offset + n})
	}
	return m.bytes[a.offset-m.start:][:n]
}

func (m *memory) present() stretch { return stretch{m.start, m.start + sim.Bytes(len(m.bytes))} }

// extend moves the bytes to where there is room for some more. It at least
// doubles them, so that filling a buffer piece by piece takes linear time.
func (m *memory) extend(wanted stretch) {
	old := m.present()
	switch {
	case !m.scratch:
		wanted = stretch{0, m.size}
	case m.bytes != nil:
		if wanted.from < old.from {
			wanted.from = max(min(wanted.from, old.from-old.length()), 0)
		}
		if wanted.to > old.to {
			wanted.to = min(max(wanted.to, old.to+old.length()), m.size)
		}
		wanted = wanted.join(old)
	}
	m.env.reserve(wanted.length())
	grown := bytes.Repeat([]byte{unwritten}, int(wanted.length()))
	if m.bytes != nil {
		copy(grown[old.from-wanted.from:], m.bytes)
	}
	m.bytes, m.start = grown, wanted.from
}

// isUntouched reports whether n bytes are all of an allocation that has no bytes yet.
func (a address) isUntouched(n sim.Bytes) bool {
	return n > 0 && n == a.memory.size && a.memory.bytes == nil && a.memory.shared == nil
}

// overwritten is like bytes, for a caller that writes them all.
func (a address) overwritten(n sim.Bytes) []byte {
	if a.isUntouched(n) {
		a.memory.env.reserve(n)
		a.memory.bytes = make([]byte, n)
	}
	return a.bytes(n)
}

func (a address) copyFrom(from address, n sim.Bytes) {
	if from.isUntouched(n) && from.memory.fill != nil {
		from.memory.fill(a.overwritten(n))
	} else {
		source := from.bytes(n) // first, as it may move the destination's bytes too
		copy(a.overwritten(n), source)
	}
}

func (a address) provide(fill func([]byte), n sim.Bytes) {
	if a.isUntouched(n) {
		a.memory.fill = fill
	} else {
		fill(a.bytes(n))
	}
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
	hasData := r.env.config.Data
	switch kind {
	case opCopy:
		move.Motion = trace.Copied
		if hasData {
			o.to.copyFrom(o.from, n)
		}
	case opCombine:
		move.Motion = trace.Combined
		if hasData {
			o.combine.Apply(o.datatype, o.from.bytes(n), o.to.bytes(n))
		}
	case opProvide:
		move.Motion = trace.Input
		if hasData {
			o.to.provide(o.visit, n)
		}
	case opCollect:
		move.Motion, move.From, move.To = trace.Output, move.To, move.From
		if hasData {
			o.visit(o.to.bytes(n))
		}
	}
	if r.env.config.Origins != nil {
		r.follow(kind, o, n)
	}
	r.traceMove(move)
}

// follow is touch for the origins of the bytes.
func (r *rank) follow(kind op, o *operands, n sim.Bytes) {
	switch t := r.env.config.Origins; kind {
	case opCopy:
		t.Copy(o.to.origins(), o.from.origins(), n)
	case opCombine:
		t.Combine(origin.Reduction{Op: o.combine, Type: o.datatype}, o.from.origins(), o.to.origins(), n)
	case opProvide:
		t.Provide(o.to.origins(), n, int(r.step), int(r.id))
	case opCollect:
		t.Collect(o.to.origins(), n, int(r.step), int(r.id))
	}
}

func (a address) origins() origin.Place {
	if a.memory == nil {
		return origin.Place{}
	}
	return origin.Place{Buffer: &a.memory.origins, Offset: a.offset}
}

// cargo is the data side of a message, kept only if data is checked or traced.
type cargo struct {
	payload []byte // the sender's own memory while it waits, or else a copy
	spare   []byte // room for that copy, which outlives the message
	// In place of the payload, if origins are followed: the sender's memory while it waits, or else what that held.
	from    address
	origins []origin.Stretch
	to      address
	traced  int32 // index in the trace's messages
}

func (r *rank) pack(id messageID, from address) {
	env := r.env
	m, c := env.messages.at(id), env.cargo.at(id)
	if env.config.Data {
		if c.payload = from.bytes(m.Bytes); !m.awaited {
			env.reserve(max(m.Bytes-sim.Bytes(cap(c.spare)), 0))
			c.spare = append(c.spare[:0], c.payload...)
			c.payload = c.spare
		}
	}
	if t := env.config.Origins; t != nil && m.awaited {
		c.from = from
	} else if t != nil {
		c.origins = t.Read(c.origins, from.origins(), m.Bytes)
	}
	r.traceMove(trace.Move{Motion: trace.Packed, Message: c.traced, At: r.clock, From: from.place(), Bytes: m.Bytes})
}

func (r *rank) unpack(id messageID, at sim.Time) {
	env := r.env
	m, c := env.messages.at(id), env.cargo.at(id)
	if !c.to.holds(m.Bytes) {
		r.failf("receives %d bytes from rank %d past the end of its buffer", m.Bytes, m.Src)
		return
	}
	if env.config.Data {
		copy(c.to.overwritten(m.Bytes), c.payload)
	}
	if t := env.config.Origins; t != nil && m.awaited {
		t.Copy(c.to.origins(), c.from.origins(), m.Bytes)
	} else if t != nil {
		t.Write(c.to.origins(), c.origins)
	}
	r.traceMove(trace.Move{Motion: trace.Unpacked, Message: c.traced, At: at, To: c.to.place(), Bytes: m.Bytes})
	c.payload, c.from, c.to = nil, address{}, address{}
}
