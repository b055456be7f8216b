package run_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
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
