package tune_test

import (
	"testing"

	"github.com/collsim/collsim/internal/tune"
)

// BenchmarkEverything tunes every collective for 256 ranks, from 8 B to 4 MiB.
func BenchmarkEverything(b *testing.B) {
	const scenario = `
ranks: 256
steps: [{}]
sweep:
  collective: [allgather, allgatherv, allreduce, alltoall, alltoallv, barrier, bcast, exscan,
               gather, reduce, reduce_scatter, reduce_scatter_block, scan, scatter]
  size: 8..4MiB
`
	for b.Loop() {
		points, simulations := 0, 0
		for _, series := range search(b, scenario, tune.Options{MinGain: tune.DefaultMinGain}) {
			points, simulations = points+len(series.Points), simulations+series.Effort.Finished+series.Effort.CutOff
		}
		b.ReportMetric(float64(points), "points")
		b.ReportMetric(float64(simulations), "simulations")
	}
}
