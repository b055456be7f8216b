package ranks

import (
	"math"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// Strides cuts a copy into runs, as a derived datatype does. All are in elements.
type Strides struct {
	Total int64
	Run   int64 // the last run may be shorter
	// From and To lead from the start of one run to that of the next, in the
	// source and the destination. A negative stride goes backwards.
	From, To int64
	// Order, if not nil, shuffles the runs: it says in which place of the
	// destination each one lands. The runs must all be whole.
	Order func(run, runs int) int
}

// CommitDatatype takes the time of making a derived datatype with gaps, and of freeing it again.
func (c Comm) CommitDatatype() {
	if cost := c.recorder.env.traits.DatatypeCost; cost > 0 {
		c.Compute(cost)
	}
}

// CopyStrided copies runs of elements, the first from the start of src to the
// start of dst. It takes as long as one Copy of them all, and a start for each run.
func (c Comm) CopyStrided(dst, src data.Buffer, strides Strides) {
	s, n := c.recorder, src.First(strides.Total).Bytes()
	if n == 0 {
		return
	}
	read, written := strides.span(src, strides.From), strides.span(dst, strides.To)
	s.checkBounds(&s.regions[src.Region()], read.Offset(), read.Bytes())
	s.checkBounds(&s.regions[dst.Region()], written.Offset(), written.Bytes())
	if !s.regions[dst.Region()].counted.covers(written.Offset(), written.Bytes()) {
		s.writeRuns(dst, written, &strides)
	}
	kind := opCopy
	if s.env.detailed {
		kind |= s.attach(operands{from: s.address(src), to: s.address(dst), datatype: src.Type(), strides: strides.clone()})
	} else if s.env.traits.FreeWork {
		return
	}
	s.emit(kind, int32(min((strides.Total-1)/strides.Run, math.MaxInt32)), 0, int64(n))
}

// writeRuns notes what a strided copy writes. In large scratch, that leaves out the gaps in its span.
func (s *recorder) writeRuns(dst, span data.Buffer, strides *Strides) {
	if s.regions[dst.Region()].kind != largeScratch || strides.To == strides.Run {
		s.write(dst.Region(), span.Offset(), span.Bytes())
		return
	}
	for at, left := int64(0), strides.Total; left > 0; at, left = at+strides.To, left-strides.Run {
		run := dst.Slice(at, min(strides.Run, left))
		s.write(dst.Region(), run.Offset(), run.Bytes())
	}
}

// clone puts the strides on the heap only in the runs that keep them.
func (s Strides) clone() *Strides { return &s }

// span is the stretch of memory that all the runs lie in.
func (s Strides) span(buf data.Buffer, stride int64) data.Buffer {
	last := (s.Total - 1) / s.Run
	first, end := min(0, last*stride), max(min(s.Run, s.Total), last*stride+s.Total-last*s.Run)
	return buf.Slice(first, end-first)
}

// touchRuns carries out the data side of a strided copy.
func (r *rank) touchRuns(o *operands, n sim.Bytes) {
	s, size, start := o.strides, o.datatype.Size(), o.to.offset
	for i, run := 0, sim.Bytes(s.Run)*size; n > 0; i, n = i+1, n-run {
		place := i
		if s.Order != nil {
			place = s.Order(i, int(s.Total/s.Run))
		}
		o.to.offset = start + sim.Bytes(int64(place)*s.To)*size
		r.touch(opCopy, o, min(run, n))
		o.from.offset += sim.Bytes(s.From) * size
	}
}
