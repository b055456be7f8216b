// Package noise disturbs a run: with jitter in computation, interruptions by the
// operating system, ranks that arrive late, and a slow node.
//
// Each random number is a function of the seed, the repetition, the rank and the
// occasion, and not of the order of events. So a run repeats exactly, and two
// algorithms or machines that are compared meet the same disturbances.
package noise

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Config says what disturbs a run. In the zero value nothing does.
type Config struct {
	Seed int64
	// Repetitions is how often to run; 0 is the default of Runs.
	Repetitions int

	Jitter   Jitter
	OS       OS
	Late     Late
	SlowNode SlowNode
}

// Jitter varies each computation around its stated time.
type Jitter struct {
	// Spread is the standard deviation, as a fraction of that time.
	Spread float64
	Shape  JitterShape
}

// JitterShape is the distribution of Jitter.
type JitterShape uint8

// The shapes of jitter. The normal one is cut off at no time at all.
const (
	LogNormal JitterShape = iota
	Normal
)

// OS takes each rank's CPU away for Duration in every Period.
type OS struct {
	Period, Duration sim.Duration
	// Synchronized: all ranks lose it at the same moment.
	Synchronized bool
}

// Late delays ranks on their way into each collective.
type Late struct {
	Mean  sim.Duration
	Shape LateShape
	// Ranks are those that are late; nil is all.
	Ranks []int
}

// LateShape is the distribution of Late.
type LateShape uint8

// The shapes of lateness. The uniform one runs from 0 to twice the mean.
const (
	Exponential LateShape = iota
	Uniform
	Fixed
)

// SlowNode makes all that one node's CPUs do take Factor times as long.
type SlowNode struct {
	Node   int
	Factor float64
}

// DefaultRepetitions are enough to bound the 99th percentile on both sides.
const DefaultRepetitions = 400

// IsRandom reports whether one repetition can differ from another.
func (c *Config) IsRandom() bool {
	return c.Jitter.Spread > 0 || c.OS.Duration > 0 || c.Late.Mean > 0 && c.Late.Shape != Fixed
}

// Runs is how many runs it takes to see the noise: one, if nothing is random.
func (c *Config) Runs() int {
	switch {
	case !c.IsRandom():
		return 1
	case c.Repetitions == 0:
		return DefaultRepetitions
	}
	return c.Repetitions
}

// Source is the noise of one repetition. A nil Source is no noise.
// It is not safe for concurrent use.
type Source struct {
	config    Config
	placement *machine.Placement
	key       uint64
	generator rand.PCG
	phases    []sim.Duration // how far each rank is into its period of OS noise at time 0
}

// The kinds of random number.
const (
	forJitter = iota
	forLateness
	forPhase
)

// New makes the noise of one repetition.
func New(c Config, repetition int, p *machine.Placement) *Source {
	s := &Source{config: c, placement: p, key: sim.SplitMix(sim.SplitMix(uint64(c.Seed)) + uint64(repetition))}
	if c.OS.Duration == 0 {
		return s
	}
	s.phases = make([]sim.Duration, p.Ranks())
	for rank := range s.phases {
		if s.phases[rank] = s.phases[0]; rank == 0 || !c.OS.Synchronized {
			s.phases[rank] = sim.Duration(distuv.Uniform{Max: float64(c.OS.Period), Src: s.stream(forPhase, rank, 0)}.Rand())
		}
	}
	return s
}

func (s *Source) stream(kind uint64, rank, occasion int) rand.Source {
	state := sim.SplitMix(sim.SplitMix(s.key+kind<<32+uint64(rank)) + uint64(occasion))
	s.generator.Seed(state, sim.SplitMix(state))
	return &s.generator
}

// Compute is the CPU time that a rank needs, on one occasion, for a computation
// that should take d.
func (s *Source) Compute(rank, occasion int, d sim.Duration) sim.Duration {
	if s == nil {
		return d
	}
	switch jitter := s.config.Jitter; {
	case jitter.Spread == 0:
	case jitter.Shape == Normal:
		d = d.Scale(max(distuv.Normal{Mu: 1, Sigma: jitter.Spread, Src: s.stream(forJitter, rank, occasion)}.Rand(), 0))
	default:
		variance := math.Log1p(jitter.Spread * jitter.Spread)
		d = d.Scale(distuv.LogNormal{Mu: -variance / 2, Sigma: math.Sqrt(variance), Src: s.stream(forJitter, rank, occasion)}.Rand())
	}
	return s.slowed(rank, d)
}

func (s *Source) slowed(rank int, d sim.Duration) sim.Duration {
	if slow := s.config.SlowNode; slow.Factor > 1 {
		if node, _ := s.placement.Locate(rank); node == slow.Node {
			return d.Scale(slow.Factor)
		}
	}
	return d
}

// Lateness is how late a rank is for a collective, on one occasion.
func (s *Source) Lateness(rank, occasion int) sim.Duration {
	if s == nil {
		return 0
	}
	switch late := s.config.Late; {
	case late.Mean == 0 || late.Ranks != nil && !slices.Contains(late.Ranks, rank):
		return 0
	case late.Shape == Fixed:
		return late.Mean
	case late.Shape == Uniform:
		return late.Mean.Scale(distuv.Uniform{Max: 2, Src: s.stream(forLateness, rank, occasion)}.Rand())
	default:
		return late.Mean.Scale(distuv.Exponential{Rate: 1, Src: s.stream(forLateness, rank, occasion)}.Rand())
	}
}
