package machine

import (
	"math"

	"github.com/collsim/collsim/sim"
)

// Call is a collective whose time was predicted.
type Call struct {
	Collective   string
	Algorithm    string // the one that ran
	Ranks, Nodes int
	Size         sim.Bytes // as OSU prints it
}

// Doubt says how far a predicted time may be from the real one, four times out
// of five. Both parts are natural logarithms of a factor.
type Doubt struct {
	// Common is the error that all algorithms for one call share, such as that of a wrong bandwidth.
	Common float64
	// Own is the error of this algorithm alone.
	Own float64
}

// Doubt is that of a prediction on this machine. The textbook models have none:
// they are definitions, and describe no real cluster.
func (m *Machine) Doubt(Call) (doubt Doubt, applies bool) {
	return Doubt{Common: 0.4, Own: 0.15}, m.Model == Hierarchical
}

// Range is where the real time should lie.
func (d Doubt) Range(predicted sim.Duration) (low, high sim.Duration) {
	factor := math.Exp(math.Hypot(d.Common, d.Own))
	return predicted.Scale(1 / factor), predicted.Scale(factor)
}

// Against is the factor by which the ratio of two algorithms' times for one call
// may be wrong. Their common error cancels.
func (d Doubt) Against(other Doubt) float64 { return math.Exp(math.Hypot(d.Own, other.Own)) }
