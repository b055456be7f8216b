package machine

import (
	"math"
	"slices"
	"strings"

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

// The doubts that a machine's Evidence does not give. Independent ones add as squares.
const (
	// With no measured collective, even the machine's figures are a guess.
	presetCommon, presetOwn = 0.5, 0.15
	// ownShare of the error on held-out rows is taken to differ between algorithms.
	ownShare = 0.7
)

// Widths are the doubts about a call that is unlike the measured ones.
type Widths struct {
	OtherAlgorithm, OtherCollective float64
	// PerDoubling is for each doubling of the ranks or nodes beyond what was
	// measured. A doubling of the size counts half.
	PerDoubling float64
}

// UsualWidths are those of every range that collsim shows.
func UsualWidths() Widths {
	return Widths{OtherAlgorithm: 0.05, OtherCollective: 0.25, PerDoubling: 0.08}
}

// Doubt is that of a prediction on this machine. The textbook models have none:
// they are definitions, and describe no real cluster.
func (m *Machine) Doubt(call Call) (doubt Doubt, applies bool) {
	return m.Evidence.Doubt(call, UsualWidths()), m.Model == Hierarchical
}

// Doubt is that of a prediction which rests on this evidence.
func (e *Evidence) Doubt(call Call, w Widths) Doubt {
	if e.Error == 0 {
		return Doubt{Common: presetCommon, Own: presetOwn}
	}
	seen := math.Log1p(e.Error)
	d := Doubt{Common: seen * math.Sqrt(1-ownShare*ownShare), Own: seen * ownShare}
	algorithms := strings.Fields(e.Algorithms)
	if !slices.Contains(algorithms, AlgorithmKey(call.Collective, call.Algorithm)) {
		d.Own = math.Hypot(d.Own, w.OtherAlgorithm)
	}
	if !slices.ContainsFunc(algorithms, func(key string) bool { return strings.HasPrefix(key, AlgorithmKey(call.Collective, "")) }) {
		d.Common = math.Hypot(d.Common, w.OtherCollective)
	}
	if call.Nodes > 1 && e.MostNodes <= 1 { // no measured call used the network
		d.Common = math.Hypot(d.Common, presetCommon)
	}
	ranks := max(doublings(call.Ranks, e.MostRanks), doublings(call.Nodes, e.MostNodes))
	sizes := doublings(call.Size, e.MostSize) + doublings(e.LeastSize, max(call.Size, shortMessage))
	d.Common = math.Hypot(d.Common, w.PerDoubling*math.Hypot(ranks, sizes/2))
	return d
}

// doublings is how often limit must double to reach n.
func doublings[T int | sim.Bytes](n, limit T) float64 {
	return max(math.Log2(float64(max(n, 1))/float64(max(limit, 1))), 0)
}

// Range is where the real time should lie.
func (d Doubt) Range(predicted sim.Duration) (low, high sim.Duration) {
	factor := math.Exp(math.Hypot(d.Common, d.Own))
	return predicted.Scale(1 / factor), predicted.Scale(factor)
}

// Against is the factor by which the ratio of two algorithms' times for one call
// may be wrong. Their common error cancels.
func (d Doubt) Against(other Doubt) float64 { return math.Exp(math.Hypot(d.Own, other.Own)) }
