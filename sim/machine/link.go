package machine

import (
	"cmp"
	"math"

	"github.com/collsim/collsim/sim"
)

// Link is the speed of messages between two ranks of one node. Short messages
// are copied twice, through a queue; long ones once, by the receiver.
//
// Curve gives the shape, and the other fields stretch it.
type Link struct {
	Curve Curve // nil for a typical one
	// SingleCopyFrom is the size at which the ping-pong behind Curve changed from two copies to one.
	SingleCopyFrom sim.Bytes
	Latency        sim.Duration
	Step           sim.Duration
	EagerBandwidth sim.Rate
	Setup          sim.Duration
	Bandwidth      sim.Rate
}

// stepSize is where the time of a message turns from following latency to following bandwidth.
const stepSize = 512

// typicalLink is the shape of UCX between cores that share a cache, rounded.
var typicalLink = Curve{
	{16, 200 * ns}, {128, 340 * ns}, {sim.KiB, 560 * ns}, {8 * sim.KiB, 2000 * ns},
	{16 * sim.KiB, 3100 * ns}, {64 * sim.KiB, 8500 * ns}, {128 * sim.KiB, 15000 * ns},
	{256 * sim.KiB, 17500 * ns}, {512 * sim.KiB, 33000 * ns},
}

const typicalSingleCopyFrom = 256 * sim.KiB

// TypicalLink estimates a link from its latency alone. Copying through a queue
// is bound by moving cache lines, so it slows down with distance.
func TypicalLink(latency sim.Duration) Link {
	l := Link{SingleCopyFrom: typicalSingleCopyFrom}
	l.SetCurve(typicalLink)
	distance := float64(latency) / float64(l.Latency)
	l.EagerBandwidth /= sim.Rate(math.Pow(distance, 1.4))
	l.Curve, l.Latency, l.Step = nil, latency, l.Step.Scale(distance)
	return l
}

// SetCurve makes the link follow a measured curve as far as that goes.
func (l *Link) SetCurve(c Curve) {
	c = c.FromLatency(l.PingPong)
	l.Latency = c.Latency()
	before := *l
	if l.Curve = c; !l.ShowsEagerBandwidth(c) {
		c = l.withEagerPart(c, before.twoCopies)
	}
	eager := l.eagerPart(c)
	l.Curve, l.EagerBandwidth = c, eager.finalPace().Rate()
	l.Step = max(eager.At(stepSize)-l.Latency, 0)
	if setup, pace, ok := l.singleCopyLine(c); ok {
		l.Setup, l.Bandwidth = setup, pace.Rate()
	} else if only := c.last(); l.ShowsSingleCopy(c) {
		l.Setup = min(l.Setup, only.Time/2)
		l.Bandwidth = (sim.Pace(only.Time-l.Setup) / sim.Pace(only.Size)).Rate()
	}
}

// withEagerPart fills in the sizes that are copied twice. Two copies are taken
// to be no faster than the straight line to a single copy that was measured.
func (l *Link) withEagerPart(c Curve, rise func(sim.Bytes) sim.Duration) Curve {
	eager := l.eagerPart(c)
	filled := eager.continued(l.singleCopyFrom()/2, rise)
	for i := len(eager); i < len(filled) && l.ShowsSingleCopy(c); i++ {
		filled[i].Time = max(filled[i].Time, c.At(filled[i].Size))
	}
	return append(filled, l.singleCopyPart(c)...)
}

func (l *Link) shape() Curve {
	if l.Curve == nil {
		return typicalLink
	}
	return l.Curve
}

func (l *Link) singleCopyFrom() sim.Bytes {
	if l.Curve == nil {
		return typicalSingleCopyFrom
	}
	return cmp.Or(l.SingleCopyFrom, typicalSingleCopyFrom)
}

func (l *Link) eagerPart(c Curve) Curve { return c[:c.search(l.singleCopyFrom())] }

func (l *Link) singleCopyPart(c Curve) Curve { return c[c.search(l.singleCopyFrom()):] }

// singleCopyLine is the straight line through the start of a curve's single-copy part.
func (l *Link) singleCopyLine(c Curve) (setup sim.Duration, pace sim.Pace, ok bool) {
	if !l.ShowsSetup(c) {
		return 0, 0, false
	}
	long := l.singleCopyPart(c)
	first := long[0]
	least := min(2*c.Latency(), first.Time/2)
	pace = long.pace(first.Size, min(2*first.Size, long.last().Size))
	pace = min(pace, sim.Pace(first.Time-least)/sim.Pace(first.Size))
	return first.Time - pace.Time(first.Size), pace, true
}

// PingPong is the one-way time of a blocking send.
func (l *Link) PingPong(n sim.Bytes) sim.Duration {
	if n < l.singleCopyFrom() {
		return l.Eager(n)
	}
	return l.Setup + l.SingleCopy(n)
}

// Eager is the one-way time of a message that is copied twice. Where a longer
// message is faster, because it is copied once, that fall is only as deep as the curve shows.
func (l *Link) Eager(n sim.Bytes) sim.Duration {
	change := l.singleCopyFrom()
	ceiling := max(l.Setup+l.SingleCopy(change), l.Latency+l.Step)
	if l.Curve != nil {
		ceiling = max(ceiling, l.twoCopies(l.eagerPart(l.Curve).last().Size))
	}
	return min(l.twoCopies(n), ceiling.Scale(max(float64(n)/float64(change), 1)))
}

func (l *Link) twoCopies(n sim.Bytes) sim.Duration {
	eager := l.eagerPart(l.shape())
	rise, step := max(eager.At(n)-eager.Latency(), 0), max(eager.At(stepSize)-eager.Latency(), 0)
	if rise < step {
		return l.Latency + l.Step.Scale(float64(rise)/float64(step))
	} else if n < stepSize && step == 0 {
		return l.Latency + rise
	}
	return l.Latency + l.Step + (rise - step).Scale(float64(l.EagerBandwidth.Pace()/eager.finalPace()))
}

// SingleCopy is how long the receiver copies a message that is copied once. Setup comes first.
func (l *Link) SingleCopy(n sim.Bytes) sim.Duration {
	c := l.shape()
	setup, pace, ok := l.singleCopyLine(c)
	if !ok || n <= l.singleCopyPart(c)[0].Size {
		return l.Bandwidth.Time(n)
	}
	return max(l.singleCopyPart(c).At(n)-setup, 0).Scale(float64(l.Bandwidth.Pace() / pace))
}

// ShowsEagerBandwidth reports whether a curve shows the link's rate of two copies.
func (l *Link) ShowsEagerBandwidth(c Curve) bool {
	return c.search(l.singleCopyFrom()/4) < c.search(l.singleCopyFrom())
}

// ShowsSingleCopy reports whether it shows the rate of a single copy.
func (l *Link) ShowsSingleCopy(c Curve) bool { return len(l.singleCopyPart(c)) > 0 }

// ShowsSetup reports whether it also shows the fixed time of a single copy.
func (l *Link) ShowsSetup(c Curve) bool { return len(l.singleCopyPart(c)) > 1 }
