package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/probe"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

//go:embed mpi/benchmark.c
var benchmark []byte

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

const pingPong = "pingpong"

// batch is a line of the benchmark's output.
type batch struct {
	row
	microseconds  float64
	before, after float64 // the latency
}

type observations struct {
	probes  []*probe.Figures
	batches []batch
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

	seen := new(observations)
	for round := range rounds {
		log.Printf("round %d of %d", round+1, rounds)
		for _, component := range components {
			figures, err := probe.Measure(ctx)
			if err == nil {
				err = seen.launch(ctx, program, component)
			}
			if err != nil {
				return nil, err
			}
			if _, measured := figures.Between[machine.SameL3]; !measured {
				return nil, errors.New("the first two cores share no L3 cache")
			}
			seen.probes = append(seen.probes, figures)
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
		b := batch{row: row{component: component}}
		if _, err := fmt.Sscan(line, &b.call, &b.size, &b.microseconds, &b.before, &b.after); err != nil {
			return fmt.Errorf("the benchmark printed %q", line)
		}
		o.batches = append(o.batches, b)
	}
	return nil
}
