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
	"bytes"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/probe"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

//go:embed mpi/benchmark.c
var benchmark []byte

// vaderEagerLimit is btl_vader_eager_limit, which applies to every kind of send.
const vaderEagerLimit = 4 * sim.KiB

var components = []string{"sm", "basic"}

// settings make a component serve all that it can.
func settings(component string) []mca.Setting {
	all := []mca.Setting{{Name: "coll", Value: "basic,self,libnbc"}}
	if component == "sm" {
		all = []mca.Setting{{Name: "coll", Value: "sm,basic,self,libnbc"}, {Name: "coll_sm_priority", Value: "100"}}
	}
	return all
}

type row struct {
	component, call string
	size            sim.Bytes
}

// observations has a value from each round, for each row and each of probe's parameters.
type observations struct {
	microseconds map[row][]float64
	figures      map[string][]float64
	node         machine.Node
}

func main() {
	rounds := flag.Int("rounds", 5, "how often to measure everything; the median counts")
	flag.Parse()
	log.SetFlags(0)
	seen, err := observe(context.Background(), max(*rounds, 1))
	if err == nil {
		err = compare(context.Background(), seen)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func observe(ctx context.Context, rounds int) (*observations, error) {
	dir, err := os.MkdirTemp("", "collsim-accuracy")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "benchmark")
	build := exec.CommandContext(ctx, "mpicc", "-O2", "-x", "c", "-", "-o", program)
	build.Stdin, build.Stderr = bytes.NewReader(benchmark), os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("mpicc: %w", err)
	}

	seen := &observations{microseconds: map[row][]float64{}, figures: map[string][]float64{}}
	for round := range rounds {
		log.Printf("round %d of %d", round+1, rounds)
		figures, err := probe.Measure(ctx)
		if err != nil {
			return nil, err
		}
		m := machine.Default()
		m.Node, seen.node = figures.Node, figures.Node
		for _, path := range figures.Apply(&m) {
			seen.figures[path] = append(seen.figures[path], machine.Lookup(path).Number(&m))
		}
		for _, component := range components {
			if err := seen.launch(ctx, program, component); err != nil {
				return nil, err
			}
		}
	}
	return seen, nil
}

func (o *observations) launch(ctx context.Context, program, component string) error {
	arguments := strings.Fields("-n 2 --bind-to core --allow-run-as-root --timeout 300 --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo")
	for _, s := range settings(component) {
		arguments = append(arguments, "--mca", s.Name, s.Value)
	}
	job := exec.CommandContext(ctx, "mpirun", append(arguments, program)...)
	job.Stderr = os.Stderr
	output, err := job.Output()
	if err != nil {
		return fmt.Errorf("mpirun: %w", err)
	}
	for line := range strings.Lines(string(output)) {
		r, microseconds := row{component: component}, 0.0
		if _, err := fmt.Sscan(line, &r.call, &r.size, &microseconds); err != nil {
			return fmt.Errorf("the benchmark printed %q", line)
		}
		o.microseconds[r] = append(o.microseconds[r], microseconds)
	}
	return nil
}

func quantile(p float64, values []float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

func (o *observations) sizes(call string) (sizes []sim.Bytes) {
	for r := range o.microseconds {
		if r.call == call && r.component == components[0] {
			sizes = append(sizes, r.size)
		}
	}
	slices.Sort(sizes)
	return sizes
}

func (o *observations) machine() machine.Machine {
	m := machine.Default()
	m.Node = o.node
	for _, path := range slices.Sorted(maps.Keys(o.figures)) {
		p := machine.Lookup(path)
		p.SetNumber(&m, quantile(0.5, o.figures[path]))
		fmt.Printf("%s: %s\n", path, machines.Show(&m, p))
	}
	var curve machine.Curve
	for _, size := range o.sizes("pingpong") {
		curve = append(curve, machine.Sample{Size: size, Time: sim.Microsecond.Scale(quantile(0.5, o.microseconds[row{"basic", "pingpong", size}]))})
	}
	m.Levels[machine.SameL3].SetCurve(curve)
	m.MPI.RendezvousFrom = vaderEagerLimit
	return m
}

func compare(ctx context.Context, seen *observations) error {
	m, misses := seen.machine(), map[string][]float64{}
	fmt.Printf("\n%-8s%8s   %-28s%s\n", "", "", "sm: measured, predicted", "basic: measured, predicted (µs)")
	for _, k := range []coll.Collective{coll.Barrier, coll.Bcast, coll.Reduce} {
		for _, size := range seen.sizes(k.String()) {
			fmt.Printf("%-8v%8v", k, size)
			for _, component := range components {
				result, err := run.Run(ctx, &scenarios.Scenario{
					Ranks: 2, Machine: m, MCA: settings(component), Measure: scenarios.OSU,
					Steps: []scenarios.Step{{Collective: k, Type: data.Float64, Count: int64(size / data.Float64.Size())}},
				}, run.Options{})
				if err != nil {
					return err
				}
				measured, predicted := quantile(0.5, seen.microseconds[row{component, k.String(), size}]), result.Steps[0].Latency.Avg.Microseconds()
				miss := 100 * (predicted/measured - 1)
				fmt.Printf("  %9.3f %9.3f %+5.0f%%", measured, predicted, miss)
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
	return nil
}
