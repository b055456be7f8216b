package noise

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

const us = sim.Microsecond

func place(t *testing.T, ranks int) *machine.Placement {
	t.Helper()
	p, err := machine.Place(machine.Default().Node, ranks, 2, machine.ByCore)
	require.NoError(t, err)
	return p
}

func TestDrawsHaveTheStatedMoments(t *testing.T) {
	jitter := func(s *Source, rank, occasion int) sim.Duration { return s.Compute(rank, occasion, us) }
	for name, c := range map[string]struct {
		config    Config
		draw      func(s *Source, rank, occasion int) sim.Duration
		deviation float64
	}{
		"lognormal":   {Config{Jitter: Jitter{0.3, LogNormal}}, jitter, 0.3},
		"normal":      {Config{Jitter: Jitter{0.1, Normal}}, jitter, 0.1},
		"exponential": {Config{Late: Late{Mean: us}}, (*Source).Lateness, 1},
		"uniform":     {Config{Late: Late{Mean: us, Shape: Uniform}}, (*Source).Lateness, 1 / math.Sqrt(3)},
	} {
		var samples []float64
		for repetition := range 30 {
			source := New(c.config, repetition, place(t, 30))
			for i := range 900 {
				samples = append(samples, c.draw(source, i%30, i/30).Microseconds())
			}
		}
		mean, deviation := stat.MeanStdDev(samples, nil)
		assert.InEpsilon(t, 1, mean, 0.02, name)
		assert.InEpsilon(t, c.deviation, deviation, 0.03, name)
		for _, lag := range []int{1, 30, 900} { // the next rank, occasion and repetition
			assert.InDelta(t, 0, stat.Correlation(samples[lag:], samples[:len(samples)-lag], nil), 0.03, name)
		}
	}
}

func TestInterruptionsMatchATickByTickCount(t *testing.T) {
	source := New(Config{OS: OS{Period: 7, Duration: 3}}, 0, place(t, 8))
	for rank := range int32(8) {
		interrupted := func(t sim.Time) bool { return (t+source.phases[rank])%7 < 3 }
		for start := range sim.Time(15) {
			var work sim.Duration
			for now := start; now < 40; now++ {
				if interrupted(now) {
					continue
				}
				if work++; work == 1 {
					require.Equal(t, now, source.resume(rank, start))
				}
				require.Equal(t, now+1, source.finish(rank, start, work))
				require.Equal(t, now+1-start-work, source.Stolen(rank, start, now+1))
			}
		}
	}
}

func TestDelayedMessagesStayInOrder(t *testing.T) {
	m, p, random := machine.Default(), place(t, 6), rand.New(rand.NewPCG(1, 1))
	quiet, err := cost.New(&m, p)
	require.NoError(t, err)
	assert.Same(t, quiet, New(Config{Jitter: Jitter{Spread: 1}}, 0, p).Disturb(quiet))

	model := New(Config{OS: OS{Period: 9 * us, Duration: 4 * us}, SlowNode: SlowNode{Factor: 3}}, 0, p).Disturb(quiet)
	var now sim.Time
	var arrivals [6]sim.Time
	for range 3000 {
		message := cost.Message{Dst: 1 + random.Int32N(5), Bytes: 1 << random.IntN(18), Blocking: true}
		departure := model.Send(&message, model.NextSend(0, now), nil)
		require.GreaterOrEqual(t, departure.Arrival, arrivals[message.Dst])
		now, arrivals[message.Dst] = departure.Free, departure.Arrival
	}
}

func TestIntervalsCoverTheTruePercentile(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, percent := range []int{50, 95, 99} {
		covered := 0
		for range 400 {
			samples := make([]sim.Duration, DefaultRepetitions)
			for i := range samples {
				samples[i] = sim.Duration(random.Int64N(100 * int64(us)))
			}
			slices.Sort(samples)
			if _, low, high := Percentile(samples, percent); *low <= sim.Duration(percent)*us && sim.Duration(percent)*us <= *high {
				covered++
			}
		}
		assert.InDelta(t, 0.96, float64(covered)/400, 0.035, "p%d", percent)
	}
}

func TestFewSamplesLeaveAnIntervalOpen(t *testing.T) {
	samples := []sim.Duration{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	value, low, high := Percentile(samples, 50)
	assert.Equal(t, []sim.Duration{5, 2, 9}, []sim.Duration{value, *low, *high}) // as in tables of the sign test
	value, _, high = Percentile(samples, 99)
	assert.Equal(t, sim.Duration(10), value)
	assert.Nil(t, high)
}
