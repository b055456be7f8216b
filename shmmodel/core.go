package shmmodel

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
)

// core is what a rank's processor has under way.
//
// It does not stop at a load that misses: it guesses that the flag will be set,
// and runs on a little. The lines that it needs next are then already on their
// way, so a few misses in a row cost little more than one.
type core struct {
	prices  *cost.Shared
	drained sim.Time // its stores so far are visible

	resumed sim.Time     // when its last load came
	stalled sim.Duration // how long that had been on its way
	loads   int          // that have overlapped so far
}

// asked is when the core asked for a line that the program needs now.
func (c *core) asked(now sim.Time) sim.Time {
	if now-c.resumed > c.prices.RunAhead || c.loads >= c.prices.Overlap {
		return now
	}
	return now - c.stalled
}

// load returns when a line has come that has been there to fetch since settled.
func (c *core) load(now, settled sim.Time, latency sim.Duration) sim.Time {
	start := c.asked(now)
	if start == now {
		c.loads = 0
	}
	start = max(start, settled)
	c.resumed = max(now, start+latency)
	c.stalled = c.resumed - start
	c.loads++
	return c.resumed
}

// spins notes a wrong guess, after which nothing is on its way.
func (c *core) spins() { c.stalled = 0 }

// FirstLine is when the data of a read that starts now begins to come.
func (s *Segment) FirstLine(rank int32, misses cost.Misses, now sim.Time) sim.Time {
	for level := len(misses) - 1; level >= 0; level-- {
		if misses[level] > 0 {
			return s.cores[rank].load(now, 0, s.prices.FirstLine[level])
		}
	}
	return now
}
