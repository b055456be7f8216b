//go:build linux

package main

import (
	"fmt"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
)

// folding times the default algorithms that can be folded on large clusters, and folded runs beside LogGOPSim's full ones.
func (b *bench) folding() error {
	header("Call", "Ranks", "Algorithm", "Messages", "Ranks simulated", "CPU and memory")
	for _, call := range []string{
		"allgather, size: 64KiB", "allreduce, size: 4MiB", "alltoall, size: 8", "alltoall, size: 64KiB", "barrier",
	} {
		for _, ranks := range []int{1 << 15, 1 << 20} {
			if !b.wants(call) {
				continue
			}
			var step results.Step
			scenario := fmt.Sprintf("ranks: %d\ndata: none\nmachine: {preset: [epyc, ib-hdr]}\nsteps: [{collective: %s}]\n", ranks, call)
			used, err := b.interleave(b.simulate(scenario, &step))
			if err != nil {
				return err
			}
			row(call, ranks, step.Algorithm, fmt.Sprintf("%.2g", float64(step.Messages)), step.SimulatedRanks, used[0])
		}
	}
	if b.logGOPSim == "" {
		return nil
	}
	fmt.Println()
	contestHeader()
	for _, c := range []contest{
		{"allreduce", "recursive_doubling", "dissemination", 1 << 18, sim.KiB},
		{"allreduce", "ring", "allreduce_ring", 2048, sim.MiB},
	} {
		if err := b.againstLogGOPSim(c, "on"); err != nil {
			return err
		}
	}
	return nil
}
