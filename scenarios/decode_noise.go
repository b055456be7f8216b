package scenarios

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/noise"
)

// MaxRepetitions is the limit on the repetitions of a noisy run.
const MaxRepetitions = 100_000

// fraction is from 0 to 1, and may be written in per cent.
func fraction() document.Type[float64] {
	schema := document.Schema{"type": []string{"number", "string"}, "minimum": 0, "maximum": 1, "examples": []string{"5%"}}
	return document.Parsed(schema, func(text string) (float64, error) {
		digits, inPerCent := strings.CutSuffix(strings.TrimSpace(text), "%")
		exact, err := sim.ParseNumber(digits)
		if err != nil {
			return 0, err
		}
		value, _ := exact.Float64()
		if inPerCent {
			value /= 100
		}
		if value < 0 || value > 1 {
			return 0, fmt.Errorf("%s is not a fraction from 0 to 1; for per cent, write it like 5%%", text)
		}
		return value, nil
	})
}

func noiseKey() document.Key[draft] {
	type c = noise.Config
	keys := document.Keys[c]{
		document.Field("seed", "The same seed gives the same results; by default 0", document.Whole[int64](0, math.MaxInt64), func(c *c) *int64 { return &c.Seed }),
		document.Field("repetitions", fmt.Sprintf("How often to run; by default %d", noise.DefaultRepetitions),
			document.Whole(1, MaxRepetitions), func(c *c) *int { return &c.Repetitions }),
		document.Field("jitter", "The standard deviation of each compute time, such as 5%", fraction(), func(c *c) *float64 { return &c.Jitter.Spread }),
		document.Field("jitter_distribution", "By default, lognormal",
			document.OneOf[noise.JitterShape]("distribution", "lognormal", "normal"), func(c *c) *noise.JitterShape { return &c.Jitter.Shape }),
		document.Section("os", "The operating system takes each rank's CPU away, periodically", document.Keys[noise.OS]{
			document.Field("period", "From one interruption to the next", document.Duration(), func(o *noise.OS) *sim.Duration { return &o.Period }).Require(),
			document.Field("duration", "The length of each", document.Duration(), func(o *noise.OS) *sim.Duration { return &o.Duration }).Require(),
			document.Field("synchronized", "All ranks are interrupted together", document.Bool(), func(o *noise.OS) *bool { return &o.Synchronized }),
		}, func(c *c) *noise.OS { return &c.OS }),
		document.Field("late", "The mean delay of a rank on its way into each collective", document.Duration(), func(c *c) *sim.Duration { return &c.Late.Mean }),
		document.Field("late_distribution", "By default, exponential",
			document.OneOf[noise.LateShape]("distribution", "exponential", "uniform", "fixed"), func(c *c) *noise.LateShape { return &c.Late.Shape }),
		document.Field("late_ranks", "The world ranks that are late; by default, all",
			document.ListOf(document.Whole(0, MaxRanks-1)), func(c *c) *[]int { return &c.Late.Ranks }),
		document.Section("slow_node", "One node whose CPUs are slower", document.Keys[noise.SlowNode]{
			document.Field("node", "Its number; by default 0", document.Whole(0, MaxRanks-1), func(s *noise.SlowNode) *int { return &s.Node }),
			document.Field("factor", "How many times as long they take", document.Number(1, 1e6), func(s *noise.SlowNode) *float64 { return &s.Factor }).Require(),
		}, func(c *c) *noise.SlowNode { return &c.SlowNode }),
	}
	return document.Key[draft]{
		Name: "noise", Doc: "Seeded disturbances; the results have percentiles over repetitions", Schema: keys.Schema(),
		Read: func(d *draft, n *document.Node) error {
			d.Noise = new(noise.Config)
			if err := keys.Decode(n, d.Noise); err != nil {
				return err
			}
			if err := validateNoise(d.Noise, d.Ranks); err != nil {
				d.failPoint(n.Wrap(err))
			}
			computes := false
			for _, step := range d.Steps {
				computes = computes || step.IsCompute
			}
			if jitter := n.Get("jitter"); jitter != nil && !computes {
				d.warn(jitter.Position, "jitter has no effect, because no step computes; for a collective alone, use late or os")
			}
			return nil
		},
	}
}

func validateNoise(c *noise.Config, size int) error {
	switch {
	case c == nil:
		return nil
	case c.Repetitions < 0 || c.Repetitions > MaxRepetitions:
		return fmt.Errorf("noise has from 1 to %d repetitions, not %d", MaxRepetitions, c.Repetitions)
	case c.OS.Duration < 0 || c.OS.Duration > 0 && c.OS.Duration >= c.OS.Period:
		return errors.New("the duration of OS noise must be less than its period, or nothing would ever run")
	}
	for _, rank := range c.Late.Ranks {
		if err := inWorld(rank, size); err != nil {
			return fmt.Errorf("late_ranks: %w", err)
		}
	}
	return nil
}
