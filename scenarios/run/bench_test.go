package run_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim/machine"
)

// Run it with -cpuprofile to see where the time goes.
func BenchmarkBasicBcastOnAMillionRanks(b *testing.B) {
	s := &scenarios.Scenario{
		Ranks: 1 << 20, Machine: machine.Default(), Data: scenarios.DataNone,
		Steps: []scenarios.Step{{Collective: coll.Bcast, Count: 1024, Component: "basic"}},
	}
	for b.Loop() {
		result, err := run.Run(b.Context(), s, run.Options{})
		require.NoError(b, err)
		require.EqualValues(b, s.Ranks-1, result.Steps[0].Messages)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/(1<<20), "MiB")
}

// Its profile is cmd/collsim/default.pgo: see docs/speed.md.
func BenchmarkTypicalRuns(b *testing.B) {
	const logGOPS = "{model: loggops, latency: 2500ns, overhead: 1500ns, gap: 1000ns, gap_per_byte: 6ns, overhead_per_byte: 0ns}"
	for model, machine := range map[string]string{"loggops": logGOPS, "hierarchical": "ib-hdr"} {
		for name, text := range map[string]string{
			"tree":     "ranks: 100000\nsteps: [{collective: bcast, algorithm: binomial, size: 512}]",
			"exchange": "ranks: 30000\nsteps: [{collective: allreduce, algorithm: recursive_doubling, size: 512}]",
			"ring":     "ranks: 700\nsteps: [{collective: allreduce, algorithm: ring, size: 2MiB}]",
			"alltoall": "ranks: 300\nsteps: [{collective: alltoall, size: 32KiB}]",
		} {
			s := simtest.Scenario(b, text+"\ndata: none\nmachine: "+machine)
			b.Run(model+"/"+name, func(b *testing.B) {
				for b.Loop() {
					_, err := run.Run(b.Context(), s, run.Options{})
					require.NoError(b, err)
				}
			})
		}
	}
}

// Each run is too large for real data, so auto follows the contributions.
func BenchmarkFollowing(b *testing.B) {
	for name, text := range map[string]string{
		"tree":     "ranks: 100000\nsteps: [{collective: bcast, size: 1KiB}]",
		"halving":  "ranks: 8192\nsteps: [{collective: allreduce, algorithm: rabenseifner, size: 1MiB}]",
		"ring":     "ranks: 700\nsteps: [{collective: allreduce, algorithm: ring, size: 2MiB}]",
		"alltoall": "ranks: 500\nsteps: [{collective: alltoall, size: 32KiB}]",
	} {
		for _, mode := range []string{"none", "auto"} {
			s := simtest.Scenario(b, text+"\nmachine: ib-hdr\ndata: "+mode)
			b.Run(name+"/"+mode, func(b *testing.B) {
				for b.Loop() {
					_, err := run.Run(b.Context(), s, run.Options{})
					require.NoError(b, err)
				}
			})
		}
	}
}
