package calibrate

import (
	"math"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// A change of protocol shows in a ping-pong as a sample that is far from where the two before it point.

// bend is such a change, somewhere above one size and up to the next.
type bend struct {
	after, at sim.Bytes
	// surprise is the time at that size less the time that was to be expected.
	expected, surprise sim.Duration
}

func (b bend) holds(limit sim.Bytes) bool { return b.after < limit && limit <= b.at }

// No transport changes its protocol outside these sizes.
const smallestLimit, largestLimit = 2 * sim.KiB, sim.MiB

// bends has one for each sample that follows two others closely, and that the next one confirms.
func bends(c machine.Curve) (all []bend) {
	for i := 2; i+1 < len(c); i++ {
		first, last, this := c[i-2], c[i-1], c[i]
		if this.Size < smallestLimit || this.Size > 4*first.Size || c[i+1].Time < this.Time {
			continue
		}
		if float64(last.Time)/float64(first.Time) > float64(last.Size)/float64(first.Size) {
			continue // that was a jump, and points nowhere
		}
		pace := sim.Pace(max(last.Time-first.Time, 0)) / sim.Pace(last.Size-first.Size)
		expected := last.Time + pace.Time(this.Size-last.Size)
		all = append(all, bend{last.Size, this.Size, expected, this.Time - expected})
	}
	return all
}

// findNetworkLimit looks for the handshake of a rendezvous, which adds at least a
// latency at one size. Some transports hide it well, and then the limits stay.
func (r *Result) findNetworkLimit(c machine.Curve) {
	var found bend
	for _, b := range bends(c) {
		if b.at <= largestLimit && b.surprise >= c.Latency() && b.surprise >= b.expected/3 && b.surprise > found.surprise.Scale(float64(b.expected)/float64(max(found.expected, 1))) {
			found = b
		}
	}
	if found.at > 0 {
		r.adoptLimit("network.", &r.Machine.Network.Protocol, found)
	}
}

// findSingleCopy looks for the size at which messages inside a node change from two
// copies to one. The time may rise there, or fall. All levels change at the same size.
func findSingleCopy(curves []machine.Curve) (found bend, shown bool) {
	const leastChange = 0.3
	change := map[sim.Bytes]float64{}
	for _, c := range curves {
		for _, b := range bends(c) {
			change[b.at] += math.Abs(math.Log1p(float64(b.surprise)/float64(b.expected))) / float64(len(curves))
			if b.at <= 256*sim.KiB && change[b.at] > change[found.at] { // longer ones outgrow the caches
				found = b
			}
		}
	}
	return found, change[found.at] >= leastChange
}

// adoptLimit moves a transport's limits to a bend. A ping-pong shows that of
// blocking sends, and only UCX's defaults give the others a limit of their own.
func (r *Result) adoptLimit(prefix string, p *machine.Protocol, b bend) {
	if r.keeps(prefix+"rendezvous_from") || r.keeps(prefix+"blocking_rendezvous_from") {
		return
	}
	r.mark(Measured, prefix+"blocking_rendezvous_from")
	if !b.holds(p.BlockingRendezvousFrom) {
		p.RendezvousFrom, p.BlockingRendezvousFrom = b.at, b.at
		r.mark(Estimated, prefix+"rendezvous_from")
	}
}
