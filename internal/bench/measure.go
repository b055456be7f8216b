//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/collsim/collsim/results"
)

// usage is what a process took.
type usage struct {
	cpu, wall float64 // seconds; cpu is user plus system, on all threads
	peakMiB   float64
}

func (u usage) String() string { return fmt.Sprintf("%.3g s, %.0f MiB", u.cpu, u.peakMiB) }

// program is something to time.
type program func() (usage, error)

// command runs a program in the scratch folder.
func (b *bench) command(stdout io.Writer, name string, args ...string) (usage, error) {
	cmd := exec.Command(name, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.dir, stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%s %v: %w\n%.2000s", name, args, err, &stderr)
	}
	state := cmd.ProcessState
	return usage{
		cpu: (state.UserTime() + state.SystemTime()).Seconds(), wall: time.Since(start).Seconds(),
		peakMiB: float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024,
	}, nil
}

func (b *bench) write(name, text string) error {
	return os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o600)
}

// simulate is `collsim run` on a scenario of one step, whose result it leaves in step.
func (b *bench) simulate(scenario string, step *results.Step) program {
	return func() (usage, error) {
		if err := b.write("scenario.yaml", scenario); err != nil {
			return usage{}, err
		}
		var output bytes.Buffer
		used, err := b.command(&output, b.collsim, "run", "scenario.yaml", "--format", "json")
		if err != nil {
			return used, err
		}
		var document results.Document
		if err := json.Unmarshal(output.Bytes(), &document); err != nil {
			return used, err
		}
		*step = document.Runs[0].Steps[0]
		return used, nil
	}
}

// interleave runs the programs in turn, so that a busy moment of the machine
// hits all alike, and returns the medians of each.
func (b *bench) interleave(programs ...program) ([]usage, error) {
	return b.interleaveFor(0, programs...)
}

// interleaveFor goes on for at least some time, because a few short runs are too noisy to compare.
func (b *bench) interleaveFor(least time.Duration, programs ...program) ([]usage, error) {
	samples := make([][3][]float64, len(programs))
	for round, start := 0, time.Now(); round < b.repeat || time.Since(start) < least; round++ {
		for i, run := range programs {
			used, err := run()
			if err != nil {
				return nil, err
			}
			for j, figure := range []float64{used.cpu, used.wall, used.peakMiB} {
				samples[i][j] = append(samples[i][j], figure)
			}
		}
	}
	medians := make([]usage, len(programs))
	for i, s := range samples {
		medians[i] = usage{median(s[0]), median(s[1]), median(s[2])}
	}
	return medians, nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
