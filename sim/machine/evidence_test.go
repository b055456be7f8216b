package machine

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
)

func TestARangeWidensAwayFromTheEvidence(t *testing.T) {
	e := Evidence{Error: math.Expm1(0.2), Algorithms: "bcast/binomial", MostRanks: 8, MostNodes: 1, LeastSize: 8, MostSize: sim.KiB}
	for call, squares := range map[Call]float64{
		{"bcast", "binomial", 8, 1, 64}:           0.04,
		{"bcast", "chain", 8, 1, 64}:              0.04 + 0.01,
		{"reduce", "binomial", 8, 1, 64}:          0.04 + 0.01 + 0.09,
		{"bcast", "binomial", 32, 1, 64}:          0.04 + 0.16*0.16,
		{"bcast", "binomial", 8, 1, 32 * sim.KiB}: 0.04 + 0.2*0.2,
		{"bcast", "binomial", 8, 2, 64}:           0.04 + 0.25 + 0.08*0.08,
	} {
		_, high := e.Doubt(call, Widths{OtherAlgorithm: 0.1, OtherCollective: 0.3, PerDoubling: 0.08}).Range(sim.Microsecond)
		assert.InEpsilon(t, math.Exp(math.Sqrt(squares)), high.Microseconds(), 1e-4, "%v", call)
	}
}
