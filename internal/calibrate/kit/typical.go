package kit

import (
	"cmp"
	"math"
	"slices"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/lists"
)

// Noise is of two kinds. An interruption adds time to a few rows, so a row takes the
// lower quartile of its rounds. But a machine can also change its speed for seconds,
// as when a hypervisor moves two cores apart. Rows from both states fit no
// machine, so only the rounds that are most alike count.

// measurement is what the samples of different rounds have in common.
type measurement struct {
	measured.Setup
	kept bool
}

func (s sample) measurement() measurement { return measurement{s.Setup, s.kept} }

// typicalSamples has one sample of each measurement, in the order of the plan.
func typicalSamples(rounds []round) []sample {
	chosen := map[measurement][]sample{}
	for _, r := range mostAlike(rounds) {
		for _, s := range r.samples {
			chosen[s.measurement()] = append(chosen[s.measurement()], s)
		}
	}
	var typical []sample
	for _, repeats := range repeatsIn(rounds) {
		if steady := chosen[repeats[0].measurement()]; steady != nil {
			repeats = steady
		}
		typical = append(typical, fastestBut(repeats, len(repeats)/4))
	}
	return typical
}

func repeatsIn(rounds []round) [][]sample {
	var all []sample
	for _, r := range rounds {
		all = append(all, r.samples...)
	}
	return lists.GroupBy(all, sample.measurement)
}

// fastestBut is the sample that only some others are faster than.
func fastestBut(repeats []sample, others int) sample {
	return slices.SortedStableFunc(slices.Values(repeats), func(a, b sample) int { return cmp.Compare(a.Time, b.Time) })[others]
}

// mostAlike is the half of the finished rounds whose slowness lies closest together.
func mostAlike(rounds []round) []round {
	rounds = slices.DeleteFunc(slices.Clone(rounds), func(r round) bool { return !r.finished || r.samples == nil })
	if len(rounds) < 3 {
		return nil
	}
	slowness := slownessOf(rounds)
	slices.SortStableFunc(rounds, func(a, b round) int { return cmp.Compare(slowness[a.folder], slowness[b.folder]) })
	half, best := len(rounds)/2+1, 0
	spread := func(first int) float64 { return slowness[rounds[first+half-1].folder] - slowness[rounds[first].folder] }
	for first := range len(rounds) - half + 1 {
		if spread(first) < spread(best) {
			best = first
		}
	}
	return rounds[best : best+half]
}

// slownessOf has, by folder, the mean logarithm of a round's times over their
// medians. No row counts for more than a factor of two.
func slownessOf(rounds []round) map[string]float64 {
	medians := map[measurement]float64{}
	for _, repeats := range repeatsIn(rounds) {
		medians[repeats[0].measurement()] = float64(fastestBut(repeats, len(repeats)/2).Time)
	}
	slowness := map[string]float64{}
	for _, r := range rounds {
		for _, s := range r.samples {
			ratio := float64(s.Time) / max(medians[s.measurement()], 1)
			slowness[r.folder] += math.Log(min(max(ratio, 0.5), 2)) / float64(len(r.samples))
		}
	}
	return slowness
}
