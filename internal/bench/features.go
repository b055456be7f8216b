//go:build linux

package main

import (
	"fmt"
	"io"
	"strings"
)

// feature is a command to time on a scenario with a %d in it, which is given a
// number, and then one that makes ten times the work.
type feature struct {
	name, command, scenario string
	small, large            int
}

func features() []feature {
	const (
		doubling = "ranks: %d\nsteps: [{collective: allreduce, algorithm: recursive_doubling, size: 64}]\n"
		ring     = "ranks: %d\nsteps: [{collective: allreduce, algorithm: ring, size: 64KiB}]\n"
		withData = "ranks: 24\ndata: real\nsteps: [{collective: "
		none     = "data: none\n"
		tiny     = "ranks: 6\nsteps: [{collective: allreduce, count: 8}]\nsweep: {mca.coll_basic_crossover: 1..%d step 1}\n"
	)
	return []feature{
		{"start-up", "run", "ranks: %d\nsteps: [{collective: barrier}]\n", 2, 20},
		{"hierarchical", "run", none + ring, 300, 950},
		{"hockney", "run", none + "machine: {model: hockney, latency: 1us, bandwidth: 10GB/s}\n" + ring, 300, 950},
		{"loggops", "run", none + logGOPSDefaults + "\n" + ring, 300, 950},
		{"OSU's loop", "run", none + "measure: osu\n" + doubling, 2000, 16000},
		{"sm", "run", "ranks: 48\n" + none + "steps: [{collective: allreduce, component: sm, size: %dMiB}]\n", 3, 30},
		{"real data: moving", "run", withData + "allgather, size: %dKiB}]\n", 60, 600},
		{"real data: reducing", "run", withData + "allreduce, datatype: float32, size: %dKiB}]\n", 1000, 10000},
		{"--detail", "run --detail --format json", ring, 150, 475},
		{"sweep, table", "run", tiny, 1000, 10000},
		{"sweep, JSON", "run --format json", tiny, 1000, 10000},
		{"sweep, CSV", "run --format csv", tiny, 1000, 10000},
		{"sweep, one core", "run --jobs 1", tiny, 1000, 10000},
		{"--plot", "run --plot plot.svg", strings.Replace(tiny, "mca.coll_basic_crossover", "count", 1), 100, 1000},
		{"--html", "run --html report.html", ring, 70, 220},
		{"--trace", "run --trace trace.json", ring, 70, 220},
		{"explain", "explain", doubling, 100_000, 1_000_000},
		{"explain, sweep", "explain", tiny, 1000, 10000},
	}
}

func (b *bench) features() error {
	header("Feature", "Small", "Ten times larger", "Ratio of CPU time", "Wall time, larger")
	for _, f := range features() {
		if !b.wants(f.name) {
			continue
		}
		at := func(n int) program {
			return func() (usage, error) {
				if err := b.write("scenario.yaml", fmt.Sprintf(f.scenario, n)); err != nil {
					return usage{}, err
				}
				return b.command(io.Discard, b.collsim, append(strings.Fields(f.command), "scenario.yaml")...)
			}
		}
		used, err := b.interleave(at(f.small), at(f.large))
		if err != nil {
			return err
		}
		row(f.name, used[0], used[1], times(used[1].cpu/used[0].cpu), fmt.Sprintf("%.3g s", used[1].wall))
	}
	return nil
}
