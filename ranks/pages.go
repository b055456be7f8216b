package ranks

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/trace"
)

// pages knows which bytes of a rank's large scratch buffers the step has written.
// Each byte joins the footprint, and pays for its page, when it is first written.
type pages struct {
	written []stretches // by region
	total   sim.Bytes   // of written
	others  sim.Bytes   // the footprint of the rank's other buffers
	aim     target
}

// footprint is the size of the step's buffers. Without pages it is too small to matter.
func (p *pages) footprint() sim.Bytes {
	if p == nil {
		return 0
	}
	return p.others + p.total
}

// target is where a write starts.
type target struct {
	pages    *pages
	offset   sim.Bytes
	region   int32
	unmapped bool
}

// executePages carries out an operation on the rank's footprint.
func (r *rank) executePages(o op, slot int32, n sim.Bytes) {
	var p *pages
	if r.rare != nil {
		p = r.rare.pages
	}
	switch o & kindMask {
	case opHold:
		if p != nil {
			p.others = n
			n += p.total
		}
		r.hold(n)
	case opTrack:
		if p == nil {
			p = new(pages)
			r.extra().pages = p
		}
		p.others = n
	case opFree:
		if r.hasCalls { // they still write to theirs
			p = new(pages)
			r.rare.pages = p
		}
		for region := range p.written {
			p.written[region] = p.written[region][:0]
		}
		p.total, p.others = 0, 0
		r.hold(0)
	case opAim:
		p.aim = target{pages: p, offset: n, region: slot, unmapped: o&unmapped != 0}
	case opWrite:
		r.writePages(p.aim, n)
	case opExpect:
		*grownTo(&r.rare.expected, slot) = p.aim
	}
}

// hold tells the model of the rank's footprint. With calls in flight, the largest step counts.
func (r *rank) hold(footprint sim.Bytes) {
	if r.hasCalls {
		footprint = max(footprint, r.rare.strands.footprint)
		r.rare.strands.footprint = footprint
	}
	r.outOfCache = r.env.model.Hold(r.id, footprint)
}

// land makes room for a message in large scratch. The message then is the next
// to be taken, since its transfer must queue for resources after the page faults.
func (r *rank) land(id messageID, m *message) {
	m.notes &^= landsNote
	r.writePages(r.rare.expected[m.recvSlot], m.Bytes)
	r.ready.pushFront(r.env, id)
}

func (r *rank) writePages(at target, n sim.Bytes) {
	p := at.pages
	added := grownTo(&p.written, at.region).add(stretch{at.offset, at.offset + n})
	if added == 0 {
		return
	}
	p.total = min(p.total+added, maxTraffic)
	if footprint := p.footprint(); footprint >= cost.HoldsFrom {
		r.hold(footprint)
	}
	if at.unmapped {
		r.occupy(trace.Copy, r.env.model.Map(r.id, added, r.clock), added)
	}
}

// grownTo is an element of a list, which gets longer if it has to.
func grownTo[T any](list *[]T, index int32) *T {
	if more := int(index) + 1 - len(*list); more > 0 {
		*list = append(*list, make([]T, more)...)
	}
	return &(*list)[index]
}
