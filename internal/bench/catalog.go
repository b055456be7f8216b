//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// candidate is a way to run one step: a forced algorithm, or a component.
type candidate struct {
	collective  coll.Collective
	nonblocking bool
	key, value  string
	shares      bool // it cuts the vector into a share for each rank
}

func (c candidate) String() string { return c.collective.CallName(c.nonblocking) + " " + c.value }

// candidates lists the algorithms that a step can force, and what basic does for each collective.
func candidates() []candidate {
	var found []candidate
	for _, component := range slices.Concat(algorithms.Default().Menus(""), algorithms.Default().MenusOf("", true)) {
		for _, a := range component.Algorithms {
			// Two ranks are no size to time, and a neighbourhood needs a topology.
			if a.Name != "two_proc" && a.FitsMenu() && !a.Collective.Neighbourly() && a.Run != nil {
				found = append(found, candidate{a.Collective, a.Nonblocking, "algorithm", a.Name, a.Fallback != nil || a.Collective.Flow() == coll.Scattering})
			}
		}
	}
	for _, k := range coll.Collectives() {
		if !k.Neighbourly() {
			found = append(found, candidate{k, false, "component", "basic", k.Flow() == coll.Scattering})
		}
	}
	return found
}

// sharedVector has a byte for each rank, on any number of ranks tried, so that nothing falls back.
const sharedVector = 2 * sim.MiB

// scenario has blocks of 8 bytes, or a vector of 1 KiB where that will do.
func (c candidate) scenario(ranks int) string {
	size := ", size: 8"
	switch isVector := c.collective.Flow() == coll.Whole || c.collective.Reduces(); {
	case c.collective == coll.Barrier:
		size = ""
	case isVector && c.shares:
		size = fmt.Sprintf(", size: %d, datatype: byte", sharedVector-sharedVector%sim.Bytes(ranks))
	case isVector:
		size = ", size: 1KiB"
	}
	if c.value == "inplace" {
		size += ", in_place: true"
	}
	job := fmt.Sprintf("ranks: %d", ranks)
	if c.value == han.Intra || c.value == han.Simple { // han needs even nodes, and at least two
		const perNode = 32
		job = fmt.Sprintf("library: openmpi-5.0\nnodes: %d\nranks_per_node: %d", max(ranks/perNode, 2), perNode)
	}
	call := c.collective.CallName(c.nonblocking)
	return fmt.Sprintf("%s\ndata: none\nfold: off\nsteps: [{collective: %s, %s: %s%s}]\n", job, call, c.key, c.value, size)
}

// messages estimates the work of a candidate.
func (c candidate) messages(ranks int) (int64, error) {
	file, err := scenarios.Parse("bench", c.scenario(ranks), scenarios.Options{})
	if err != nil {
		return 0, err
	}
	scenario, err := file.Scenario(0)
	if err != nil {
		return 0, err
	}
	plan, err := run.Prepare(scenario, run.Options{})
	if err != nil {
		return 0, err
	}
	effort, err := plan.Estimate(context.Background())
	return effort.Messages, err
}

// scale runs everything that is not quadratic on a million ranks.
func (b *bench) scale() error {
	const ranks, probe, mostPerRank = 1 << 20, 1 << 12, 100
	header("Algorithm", "Messages", "CPU and memory")
	for _, c := range candidates() {
		messages, err := c.messages(probe)
		if err != nil {
			return err
		}
		if !b.wants(c.String()) || messages > probe*mostPerRank {
			continue
		}
		var step results.Step
		used, err := b.interleave(b.simulate(c.scenario(ranks), &step))
		if err != nil {
			return err
		}
		row(c, step.Messages, used[0])
	}
	return nil
}

// algorithms compares the cost of a message in a run and in one ten times larger.
func (b *bench) algorithms() error {
	const small = 100_000 // messages
	idle, err := b.interleave(b.simulate(candidate{coll.Barrier, false, "component", "basic", false}.scenario(2), new(results.Step)))
	if err != nil {
		return err
	}
	header("Algorithm", "Ranks", "ns per message", "Ranks", "ns per message", "Ratio")
	for _, c := range candidates() {
		if !b.wants(c.String()) {
			continue
		}
		cells, costs := []any{c}, []float64{}
		for _, target := range []int64{small, 10 * small} {
			ranks, err := c.ranksFor(target)
			if err != nil {
				return err
			}
			var step results.Step
			used, err := b.interleave(b.simulate(c.scenario(ranks), &step))
			if err != nil {
				return err
			}
			cost := (used[0].cpu - idle[0].cpu) / float64(step.Messages) * 1e9
			cells, costs = append(cells, ranks, int(cost)), append(costs, cost)
		}
		row(append(cells, times(costs[1]/costs[0]))...)
	}
	return nil
}

// ranksFor is an even number of ranks at which there are about that many messages.
func (c candidate) ranksFor(target int64) (int, error) {
	for ranks := 50; ; ranks += ranks / 20 * 2 {
		if messages, err := c.messages(ranks); err != nil || messages >= target {
			return ranks, err
		}
	}
}
