package shmmodel

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
)

// core is what a rank's processor has under way.
//
// It does not stop at a load: it guesses that a flag will be set, and goes on to
// the next. So loads that follow each other directly, with no spinning or work
// between them, form a burst whose lines are all on their way at once.
type core struct {
	drained sim.Time // its stores so far are visible

	burstStart, burstEnd sim.Time
	burstLoads           int
}

// fetch returns when a line has come that has been there to fetch since settled.
func (c *core) fetch(now, settled sim.Time, latency sim.Duration, overlap int) sim.Time {
	if now != c.burstEnd || c.burstLoads >= overlap || c.burstLoads == 0 {
		c.burstStart, c.burstLoads = now, 0
	}
	c.burstStart = max(c.burstStart, settled)
	c.burstEnd = max(now, c.burstStart+latency)
	c.burstLoads++
	return c.burstEnd
}

// passed notes an access that does not stall the core, and so does not end a burst.
func (c *core) passed(start, end sim.Time) {
	if start == c.burstEnd {
		c.burstEnd = end
	}
}

// FirstLine is when the data of a read that starts now begins to come.
func (s *Segment) FirstLine(rank int32, misses cost.Misses, now sim.Time) sim.Time {
	for level := len(misses) - 1; level >= 0; level-- {
		if misses[level] > 0 {
			return s.cores[rank].fetch(now, 0, s.prices.FirstLine[level], s.prices.Overlap)
		}
	}
	return now
}
