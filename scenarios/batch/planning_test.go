package batch_test

import (
	"math"
	"math/bits"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/batch"
	"github.com/collsim/collsim/scenarios/run"
)

// The shipped examples are checked by hand on a machine where n bytes take 1 + n/1000 µs.
const textbook = "machine={model: hockney, latency: 1us, bandwidth: 1GB/s}"

func runExample(t *testing.T, name string, settings ...string) []results.Run {
	t.Helper()
	document, err := batch.RunFile(t.Context(), filepath.Join("..", "examples", name+".yaml"), run.Options{}, simtest.Set(settings...)...)
	require.NoError(t, err)
	return document.Runs
}

func log2(n int) float64 { return float64(bits.Len(uint(n)) - 1) }

func pathOf(b *results.Bottleneck) map[string]float64 {
	named := map[string]float64{}
	for _, share := range b.Path {
		named[share.Name()] = share.Time.Microseconds()
	}
	for _, better := range b.WhatIf {
		named[better.Change] = better.Time.Microseconds()
	}
	return named
}

func TestScalingByHand(t *testing.T) {
	runs := runExample(t, "scaling", textbook, "algorithm=pairwise", "ranks=8..64")
	require.Len(t, runs, 8)
	slow, fast := 1+4096/12500.0, 1+4096/50000.0
	for i, r := range runs {
		round := []float64{slow, fast}[i/4]
		assert.InDelta(t, float64(r.Ranks-1)*round, r.Time().Microseconds(), 1e-6)
		assert.InDelta(t, round/slow, *r.Steps[0].Ratio, 1e-9)
		assert.Empty(t, r.Steps[0].Cliffs)
	}
}

func TestBottleneckByHand(t *testing.T) {
	steps := runExample(t, "bottleneck", textbook, "steps.1.algorithm=recursive_doubling", "steps.2.algorithm=pairwise")[0].Steps
	for i, want := range []struct{ latency, wire float64 }{{7, 7 * 0.008}, {127, 127 * 32.768}} {
		assert.InDeltaMapValues(t, map[string]float64{
			"latency": want.latency, "wire time": want.wire,
			"half the network latency": want.latency/2 + want.wire, "twice the network bandwidth": want.latency + want.wire/2,
		}, pathOf(steps[i].Bottleneck), 1e-6)
	}
}

func TestSolverByHand(t *testing.T) {
	for _, r := range runExample(t, "cg", textbook, "ranks=[4, 8, 16]", "data=real", "steps.1.algorithm=recursive_doubling",
		"steps.3.algorithm=recursive_halving", "steps.4.algorithm=recursive_doubling", "steps.6.algorithm=recursive_doubling") {
		columns := map[int]int{4: 2, 8: 2, 16: 4}[r.Ranks]
		p, rows := float64(r.Ranks), r.Ranks/columns
		allgather := log2(rows) + float64(rows-1)*2000/p
		reduceScatter := log2(columns) + float64(columns-1)*2000/p
		compute, communication := 402000/p, allgather+reduceScatter+2*log2(r.Ranks)*1.008

		a := r.Application
		assert.InDelta(t, compute+communication, a.Iteration.Microseconds(), 1e-6)
		assert.InDelta(t, communication/(compute+communication), a.CommunicationShare, 1e-9)
		assert.InDelta(t, 402000/(p*(compute+communication)), a.Efficiency, 1e-9)
		assert.Equal(t, "strong", a.Scaling)
		assert.EqualValues(t, p*log2(rows), r.Steps[0].Messages, "of one iteration")
		assert.Equal(t, results.OK, r.Steps[2].Check)
	}
}

func TestTrainingByHand(t *testing.T) {
	for i, r := range runExample(t, "training", textbook, "ranks=[4, 16, 64]") {
		p := float64(r.Ranks)
		iteration := func(bytesPerMicrosecond float64) float64 {
			return 260000 + 2*log2(r.Ranks) + 2*(p-1)/p*100e6/bytesPerMicrosecond
		}
		want := iteration([]float64{3125, 12500}[i/3])
		assert.InDelta(t, want, r.Application.Iteration.Microseconds(), 1e-6)
		assert.InDelta(t, 260000/want, r.Application.Efficiency, 1e-9)
		assert.InDelta(t, want/iteration(3125), *r.Application.Ratio, 1e-9)
		assert.Equal(t, "weak", r.Application.Scaling)
	}
}

// quietTime is that of the noise example on 16 ranks: compute, then four rounds.
const quietTime = 200 + 4*1.008

func noisy(t *testing.T, noise string, more ...string) results.Run {
	t.Helper()
	return runExample(t, "noise", append(more, textbook, "ranks=16", "ranks_per_node=4", "algorithm=recursive_doubling", "bottleneck=true", "noise="+noise)...)[0]
}

func TestStragglersByHand(t *testing.T) {
	a := noisy(t, "{slow_node: {node: 2, factor: 1.5}}").Application
	assert.InDelta(t, quietTime, a.Noise.Quiet.Microseconds(), 1e-6)
	assert.InDelta(t, quietTime+100, a.Noise.P99.High.Microseconds(), 1e-6)
	assert.Equal(t, 1, a.Noise.Repetitions)

	r := noisy(t, "{late: 30us, late_distribution: fixed, late_ranks: [5]}", "iterations=3")
	assert.InDelta(t, quietTime+30, r.Application.Iteration.Microseconds(), 1e-6)
	assert.Equal(t, 30.0, pathOf(r.Steps[1].Bottleneck)["waiting for late ranks"])
	assert.Equal(t, 30.0, pathOf(r.Application.Bottleneck)["waiting for late ranks"])
}

func TestJitterIsTheSlowestOfAllRanks(t *testing.T) {
	// With a network that takes no time, an iteration is the largest of 16 normal times.
	spread := noisy(t, "{jitter: 10%, jitter_distribution: normal, repetitions: 2000}", "machine.latency=0", "machine.bandwidth=1000TB/s").Application.Noise
	for q, p := range map[float64]results.Percentile{0.5: spread.P50, 0.95: spread.P95, 0.99: spread.P99} {
		want := distuv.Normal{Mu: 200, Sigma: 20}.Quantile(math.Pow(q, 1.0/16))
		assert.InDelta(t, want, p.Value.Microseconds(), (*p.High - *p.Low).Microseconds())
		assert.InEpsilon(t, want, p.Value.Microseconds(), 0.015)
	}
}

func TestSynchronizedOSNoiseCostsOnlyItsShare(t *testing.T) {
	together := noisy(t, "{os: {period: 1ms, duration: 100us, synchronized: true}, repetitions: 5}", "iterations=200").Application
	assert.InEpsilon(t, quietTime/0.9, together.Iteration.Microseconds(), 0.005)
	assert.InEpsilon(t, quietTime/9, pathOf(together.Bottleneck)["queueing: CPU, for OS noise"], 0.05)

	// Apart, nearly every iteration finds some rank interrupted.
	apart := noisy(t, "{os: {period: 1ms, duration: 100us}, repetitions: 5}", "iterations=200").Application
	assert.Greater(t, apart.Iteration.Microseconds(), quietTime+80)
}

func TestCriticalPathsAddUpExactly(t *testing.T) {
	for _, name := range []string{"../allreduce", "communicators", "cg", "noise"} {
		for _, measure := range []string{"once", "osu", "flow"} {
			settings := []string{"bottleneck=true", "data=none", "measure=" + measure, "iterations=3", "machine.model=[hierarchical, hockney, loggops]",
				"noise={jitter: 5%, late: 1us, os: {period: 20us, duration: 3us}, slow_node: {factor: 1.3}, repetitions: 2}"}
			if name == "cg" || name == "noise" {
				settings = append(settings, "ranks=12", "ranks_per_node=5")
			}
			for _, r := range runExample(t, name, settings...) {
				for i, timed := range r.Times() {
					if i < len(r.Steps) && r.Steps[i].Collective == "compute" {
						continue
					}
					var sum results.Time
					for _, share := range timed.Bottleneck.Path {
						sum += share.Time
					}
					require.Equal(t, timed.Time, sum, "%s, %s, %v, time %d", name, measure, r.Point, i)
				}
			}
		}
	}
}

func TestSpinsLeadToTheirWriters(t *testing.T) {
	// A rank that is late for a barrier in shared memory holds up all others.
	r := runExample(t, "noise", "ranks=16", "collective=barrier", "component=sm", "bottleneck=true",
		"noise={late: 30us, late_distribution: fixed, late_ranks: [11]}")[0]
	path := pathOf(r.Steps[1].Bottleneck)
	assert.Equal(t, 30.0, path["waiting for late ranks"])
	assert.Positive(t, path["latency"])
}
