package machine

import (
	"math"
	"testing"

	"github.com/collsim/collsim/sim"
)

func TestPausesLengthenTheMeanCall(t *testing.T) {
	// At this interval, one of eight ranks pauses in half of all calls of 2000 ns.
	os := OS{Pause: 2000 * ns, Interval: sim.Picoseconds(8 * float64(2000*ns) / math.Ln2)}
	times{
		"half of the calls are late":    {os.MeanWithPauses(1000*ns, 8), 1000 + 2000/2},
		"twice the ranks, 3/4 of them":  {os.MeanWithPauses(500*ns, 16), 500 + 2000*3/4},
		"never by more than one pause":  {os.MeanWithPauses(1000*ns, 1<<20), 1000 + 2000},
		"not a call that takes no time": {os.MeanWithPauses(0, 8), 0},
		"not without pauses":            {OS{}.MeanWithPauses(1000*ns, 8), 1000},
	}.check(t)
}
