package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/calibrate/kit"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/probe"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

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

const pingPong = "latency"

// batch is one measurement of a row. The latencies around it show where a hypervisor had put the cores.
type batch struct {
	row
	microseconds  float64
	before, after float64
}

type observations struct {
	probes  []*probe.Figures
	batches []batch
}

// calls lists the batches of one launch.
func calls() []row {
	all := []row{{call: "barrier"}}
	for size := sim.Bytes(8); size <= sim.MiB; size *= 2 {
		all = append(all, row{call: pingPong, size: size}, row{call: "bcast", size: size}, row{call: "reduce", size: size})
	}
	return slices.Repeat(all, 3)
}

// plan has the kit's program time a short ping-pong before and after each batch.
func plan() string {
	const between = "between.csv latency - 8 8\n"
	text := between
	for _, r := range calls() {
		text += fmt.Sprintf("%s.csv %[1]s ignore %d %[2]d\n", r.call, r.size) + between
	}
	return text
}

func observe(ctx context.Context, rounds int) (*observations, error) {
	dir, err := os.MkdirTemp("", "collsim-accuracy")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := errors.Join(kit.Write(dir), os.WriteFile(filepath.Join(dir, "plan.txt"), []byte(plan()), 0o600)); err != nil {
		return nil, err
	}
	build := exec.CommandContext(ctx, "mpicc", "-O2", "-o", "measure", kit.Program)
	build.Dir, build.Stderr = dir, os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("mpicc: %w", err)
	}

	seen := new(observations)
	for round := range rounds {
		log.Printf("round %d of %d", round+1, rounds)
		for _, component := range components {
			figures, err := probe.Measure(ctx)
			if err == nil {
				err = seen.launch(ctx, dir, component)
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

func (o *observations) launch(ctx context.Context, dir, component string) error {
	arguments := strings.Fields("-n 2 --bind-to core --allow-run-as-root --timeout 300 --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo")
	for _, s := range settings(component) {
		arguments = append(arguments, "--mca", s.Name, s.Value)
	}
	folder, err := os.MkdirTemp(dir, "round")
	if err != nil {
		return err
	}
	job := exec.CommandContext(ctx, "mpirun", append(arguments, "./measure", "plan.txt", folder)...)
	job.Dir, job.Stderr = dir, os.Stderr
	if err := job.Run(); err != nil {
		return fmt.Errorf("mpirun: %w", err)
	}
	rows := map[string][]measured.Row{}
	for _, name := range []string{"between", pingPong, "barrier", "bcast", "reduce"} {
		data, err := measured.Read(nil, []string{filepath.Join(folder, name+".csv")}, nil)
		if err != nil {
			return err
		}
		rows[name] = data.Rows
	}
	between := rows["between"]
	for i, r := range calls() {
		r.component = component
		o.batches = append(o.batches, batch{r, rows[r.call][0].Time.Microseconds(), between[i].Time.Microseconds(), between[i+1].Time.Microseconds()})
		rows[r.call] = rows[r.call][1:]
	}
	return nil
}
