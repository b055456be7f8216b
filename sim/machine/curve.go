package machine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/sim"
)

// Curve is the one-way time of a ping-pong by size. It has at least one
// sample, and sizes rise.
type Curve []Sample

// Sample is one point of a Curve.
type Sample struct {
	Size sim.Bytes
	Time sim.Duration
}

const (
	// shortMessage is the size whose time is called the latency.
	shortMessage sim.Bytes = 8
	// slopeShowsFrom is the size from which bytes take a good part of a message's time.
	slopeShowsFrom = 4 * sim.KiB
)

// At interpolates the curve, and continues it at its final pace.
func (c Curve) At(n sim.Bytes) sim.Duration {
	switch i := c.search(n); i {
	case 0:
		return c[0].Time
	case len(c):
		return c[i-1].Time + c.finalPace().Time(n-c[i-1].Size)
	default:
		share := float64(n-c[i-1].Size) / float64(c[i].Size-c[i-1].Size)
		return c[i-1].Time.Scale(1-share) + c[i].Time.Scale(share)
	}
}

// Latency is the time of a short message.
func (c Curve) Latency() sim.Duration { return c.At(min(shortMessage, c.last().Size)) }

// search is the index of the first sample of n bytes or more.
func (c Curve) search(n sim.Bytes) int {
	i, _ := slices.BinarySearchFunc(c, n, func(s Sample, n sim.Bytes) int { return cmp.Compare(s.Size, n) })
	return i
}

func (c Curve) last() Sample { return c[len(c)-1] }

// finalPace is the slope over the last doubling of size.
func (c Curve) finalPace() sim.Pace { return c.pace(max(c.last().Size/2, c[0].Size), c.last().Size) }

// pace is the slope between two sizes within the curve. Where noise or a change
// of protocol makes the curve fall, it is half the mean pace instead.
func (c Curve) pace(from, to sim.Bytes) sim.Pace {
	if to <= from {
		return 0
	}
	if rise := c.At(to) - c.At(from); rise > 0 {
		return sim.Pace(rise) / sim.Pace(to-from)
	}
	return sim.Pace(c.At(to)) / sim.Pace(2*to)
}

// ShowsLatency reports whether the curve starts with a short message.
func (c Curve) ShowsLatency() bool { return c[0].Size <= 64 }

// FromLatency gives a curve that does not show the latency an estimate of it,
// in proportion to another curve.
func (c Curve) FromLatency(other func(sim.Bytes) sim.Duration) Curve {
	if c.ShowsLatency() {
		return c
	}
	share := float64(other(shortMessage)) / float64(max(other(c[0].Size), 1))
	return append(Curve{{shortMessage, max(c[0].Time.Scale(share), sim.Nanosecond)}}, c...)
}

// continued extends a curve that stops short of a size, by the rise of another.
// If it goes far enough to show that it is steeper, by a slower wire, it stays so;
// if flatter, it stays so in proportion.
func (c Curve) continued(to sim.Bytes, rise func(sim.Bytes) sim.Duration) Curve {
	end, share, steeper := c.last(), 1.0, sim.Pace(0)
	from := end.Size / 4
	if own, other := end.Time-c.At(from), rise(end.Size)-rise(from); end.Size >= slopeShowsFrom && own > 0 && other > 0 {
		share, steeper = min(float64(own)/float64(other), 1), sim.Pace(max(own-other, 0))/sim.Pace(end.Size-from)
	}
	c = slices.Clip(c)
	for size := sim.Bytes(16); size <= to; size *= 2 {
		if size >= 2*end.Size {
			c = append(c, Sample{size, end.Time + max(rise(size)-rise(end.Size), 0).Scale(share) + steeper.Time(size-end.Size)})
		}
	}
	return c
}

// Check finds what makes a curve unusable.
func (c Curve) Check() error {
	for i, s := range c {
		switch {
		case i > 0 && s.Size <= c[i-1].Size:
			return fmt.Errorf("the size %v comes twice", s.Size)
		case s.Size > sim.TiB:
			return fmt.Errorf("the size %v is above the limit of %v", s.Size, sim.TiB)
		case s.Time < sim.Nanosecond || s.Time > 1000*sim.Second:
			return fmt.Errorf("the time for %v is %v, outside 1 ns to 1000 s", s.Size, s.Time)
		}
	}
	return nil
}

// ShowsBandwidth reports whether the curve goes far enough to show a network's rate.
func (c Curve) ShowsBandwidth() bool { return c.last().Size >= 256*sim.KiB }
