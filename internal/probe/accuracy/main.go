// Command accuracy measures real Open MPI on two cores of this node, and compares
// it with what collsim predicts from the node's own figures. It needs mpicc and
// mpirun, and a node that is otherwise idle:
//
//	go run ./internal/probe/accuracy
//
// sm is predicted from `collsim probe` alone, and basic also from a ping-pong.
// Nothing is fitted to the collectives.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/probe"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

func main() {
	rounds := flag.Int("rounds", 20, "how often to probe and to run the kit's program")
	flag.Parse()
	log.SetFlags(0)
	if err := report(context.Background(), max(*rounds, 1)); err != nil {
		log.Fatal(err)
	}
}

func report(ctx context.Context, rounds int) error {
	seen, err := observe(ctx, rounds)
	if err != nil {
		return err
	}
	// A hypervisor moves the two cores together and apart, which changes every
	// figure. Each placement is compared on its own.
	probes := byDistance(seen.probes, func(f *probe.Figures) (before, after float64) {
		latency := float64(f.Between[machine.SameL3].Latency)
		return latency, latency
	})
	batches := byDistance(seen.batches, func(b batch) (before, after float64) { return b.before, b.after })
	if batches == nil {
		return errors.New("the latency never held still for a batch: the node is too busy")
	}
	if len(probes) != len(batches) { // one placement was so brief that only one of them saw it
		probes, batches = largest(probes), largest(batches)
	}
	for i := range probes {
		fmt.Printf("Placement %d of %d, from %d probes and %d batches\n", i+1, len(probes), len(probes[i]), len(batches[i]))
		measured := typical(batches[i])
		if err := compare(ctx, machineOf(probes[i], measured), measured); err != nil {
			return err
		}
	}
	return nil
}

func quantile(p float64, values []float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// byDistance sorts observations into near and far by their latencies, if those
// fall apart. It drops the ones during which the latency changed.
func byDistance[T any](all []T, latencies func(T) (before, after float64)) [][]T {
	const apart = 1.7
	var steady []T
	var values []float64
	for _, item := range all {
		if before, after := latencies(item); max(before, after) < 1.2*min(before, after) {
			steady, values = append(steady, item), append(values, before)
		}
	}
	if steady == nil {
		return nil
	}
	near, far := quantile(0.02, values), quantile(0.95, values)
	if far < apart*near {
		return [][]T{steady}
	}
	groups := make([][]T, 2)
	for i, item := range steady {
		if values[i] < math.Sqrt(near*far) {
			groups[0] = append(groups[0], item)
		} else {
			groups[1] = append(groups[1], item)
		}
	}
	return groups
}

func largest[T any](groups [][]T) [][]T {
	return [][]T{slices.MaxFunc(groups, func(a, b []T) int { return len(a) - len(b) })}
}

// typical is the lower quartile of each row: an interruption only ever adds time.
func typical(batches []batch) map[row]float64 {
	times, found := map[row][]float64{}, map[row]float64{}
	for _, b := range batches {
		if b.call == pingPong {
			b.component = ""
		}
		times[b.row] = append(times[b.row], b.microseconds)
	}
	for r, values := range times {
		found[r] = quantile(0.25, values)
	}
	return found
}

func sizesOf(measured map[row]float64, call string) (sizes []sim.Bytes) {
	for r := range measured {
		if r.call == call {
			sizes = append(sizes, r.size)
		}
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

// machineOf has the median of each of probe's figures, and the ping-pong curve.
func machineOf(probes []*probe.Figures, measured map[row]float64) machine.Machine {
	m, figures := machine.Default(), map[string][]float64{}
	m.Node = probes[0].Node
	for _, f := range probes {
		one := m
		for _, path := range f.Apply(&one) {
			figures[path] = append(figures[path], machine.Lookup(path).Number(&one))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(figures)) {
		p := machine.Lookup(path)
		p.SetNumber(&m, quantile(0.5, figures[path]))
		fmt.Printf("  %s: %s\n", path, machines.Show(&m, p))
	}
	var curve machine.Curve
	for _, size := range sizesOf(measured, pingPong) {
		curve = append(curve, machine.Sample{Size: size, Time: sim.Microsecond.Scale(measured[row{"", pingPong, size}])})
	}
	m.SharedMemory.Protocol = machine.Vader.NodeProtocol()
	m.Levels[machine.SameL3].SingleCopyFrom = m.SharedMemory.BlockingRendezvousFrom
	m.Levels[machine.SameL3].SetCurve(curve)
	return m
}

func compare(ctx context.Context, m machine.Machine, measured map[row]float64) error {
	misses := map[string][]float64{}
	fmt.Printf("\n%-16s%28s%28s\n", "µs", "sm: measured, predicted", "basic: measured, predicted")
	for _, k := range []coll.Collective{coll.Barrier, coll.Bcast, coll.Reduce} {
		for _, size := range sizesOf(measured, k.String()) {
			fmt.Printf("%-8v%8v", k, size)
			for _, component := range components {
				result, err := run.Run(ctx, &scenarios.Scenario{
					Ranks: 2, Machine: m, MCA: settings(component), Measure: scenarios.OSU,
					Steps: []scenarios.Step{{Collective: k, Type: data.Int32, Count: int64(size / data.Int32.Size())}},
				}, run.Options{})
				if err != nil {
					return err
				}
				observed, found := measured[row{component, k.String(), size}]
				if !found {
					fmt.Printf("%28s", "not measured")
					continue
				}
				predicted := result.Steps[0].Latency.Avg.Microseconds()
				miss := 100 * (predicted/observed - 1)
				fmt.Printf("  %9.3f %9.3f %+5.0f%%", observed, predicted, miss)
				for _, group := range []string{component, component + " " + k.String()} {
					misses[group] = append(misses[group], math.Abs(miss))
				}
			}
			fmt.Println()
		}
	}
	fmt.Println()
	for _, group := range slices.Sorted(maps.Keys(misses)) {
		fmt.Printf("%-14s %2d rows: median error %.0f%%, 90th percentile %.0f%%\n", group, len(misses[group]), quantile(0.5, misses[group]), quantile(0.9, misses[group]))
	}
	fmt.Println()
	return nil
}
