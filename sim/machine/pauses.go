package machine

import (
	"math"

	"github.com/collsim/collsim/sim"
)

// OS is how the operating system, or the hypervisor, takes cores away: seldom, at
// random, and then for long.
type OS struct {
	Pause    sim.Duration // 0 for never
	Interval sim.Duration // between two pauses of one core, on average
}

// MeanWithPauses is the mean time of a call in which so many ranks all wait for
// each other. The call is late by a pause if any rank has one. A late call lasts
// longer, and so is even more likely to meet one.
func (os OS) MeanWithPauses(quiet sim.Duration, ranks int) sim.Duration {
	if os.Pause == 0 || quiet == 0 {
		return quiet
	}
	const refinements = 200
	rate := float64(ranks) / float64(os.Interval)
	mean := float64(quiet + os.Pause)
	for range refinements {
		chance := -math.Expm1(-rate * mean)
		mean = float64(quiet) + chance*float64(os.Pause)
	}
	return sim.Picoseconds(mean)
}
