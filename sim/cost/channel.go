package cost

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// channel is a link or a memory, which carries the packets of many transfers in turn.
//
// We book whole chunks, first come first served. That is right for chunks of one
// length, but a short one would wait far too long behind long ones. So it may pass
// them, at its fair share of the rate. Its time is still booked, which delays the
// next chunks of those that it passed.
type channel struct {
	booked  sim.Resource
	passing sim.Resource
	// The last long chunk, which may be passed.
	longEnd  sim.Time
	longNeed sim.Duration
}

// reserve books a chunk, and returns its end. It can be passed only if the same
// transfer comes back with more, to make up for that.
func (c *channel) reserve(start sim.Time, need sim.Duration, comesBack bool) sim.Time {
	end := c.booked.Reserve(start, need)
	if ahead := c.longEnd - start; ahead > 0 && need < c.longNeed {
		sharers := 1 + (ahead+c.longNeed-1)/c.longNeed
		end = min(end, c.passing.Reserve(start, need*sharers))
		c.passing = sim.Resource(end)
	} else if comesBack {
		c.longEnd, c.longNeed = end, need
	}
	return end
}

// reserveWhole books local work, which comes in one piece. It passes nothing, but messages may pass it.
func (c *channel) reserveWhole(start sim.Time, need sim.Duration) sim.Time {
	c.longEnd, c.longNeed = c.booked.Reserve(start, need), need
	return c.longEnd
}

// passage is one use of several resources at once. It ends when the slowest has served it.
type passage struct {
	start, end sim.Time
	unhindered sim.Time
	bottleneck string
	comesBack  bool // it is a chunk of a transfer that has more
}

func newPassage(start sim.Time, duration sim.Duration) passage {
	return passage{start: start, end: start + duration, unhindered: start + duration}
}

func (p *passage) use(c *channel, name string, need sim.Duration) {
	p.waitFor(name, c.reserve(p.start, need, p.comesBack))
}

func (p *passage) waitFor(name string, end sim.Time) {
	if end > p.end {
		p.end, p.bottleneck = end, name
	}
}

// finish notes the time lost in queues, and returns the end.
func (p *passage) finish(ledger *trace.Ledger) sim.Time {
	ledger.AddQueueing(p.bottleneck, p.end-p.unhindered)
	return p.end
}
