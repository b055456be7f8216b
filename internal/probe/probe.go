// Package probe measures what it costs the cores of this node to share memory.
package probe

import (
	"context"
	"errors"
	"fmt"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Figures are a node's own measurements.
type Figures struct {
	Node machine.Node
	// Between has the levels at which this process may run on two cores.
	Between              map[machine.Level]machine.CacheLink
	Atomic               sim.Duration
	CopyRate, ReduceRate sim.Rate
	Warnings             []string
}

// Measure takes a fraction of a second for each level, on an idle node.
func Measure(ctx context.Context) (*Figures, error) {
	cores, warnings := findCores()
	f := &Figures{Between: map[machine.Level]machine.CacheLink{}, Warnings: warnings}
	f.Node = layoutOf(cores)
	first, partners := pairsOf(cores)
	if len(partners) == 0 {
		return nil, errors.New("probe needs two cores, but may run on only one; in a batch job, ask for the whole node")
	}
	if err := onCore(first, f.measureAlone); err != nil {
		return nil, err
	}
	for level := range machine.Network {
		partner, found := partners[level]
		if !found {
			if f.Node.Innermost(level) == level && (level != machine.SameL3 || f.Node.CoresPerL3 > 1) {
				f.Warnings = append(f.Warnings, fmt.Sprintf("level %v is not measured: this process may not run on two such cores", level))
			}
			continue
		}
		link, err := f.measureLink(ctx, first, partner)
		if err != nil {
			return nil, err
		}
		f.Between[level] = link
	}
	return f, nil
}

// Apply puts the figures into a machine, and lists the parameters that it set.
// Local rates that the machine already has, perhaps from a calibration, stay.
func (f *Figures) Apply(m *machine.Machine) (paths []string) {
	set := func(path string, value float64) {
		machine.Lookup(path).SetNumber(m, value)
		paths = append(paths, path)
	}
	// From far to near, so that the nearer wins where the machine has fewer levels than this node.
	for _, level := range []machine.Level{machine.SameNode, machine.SameSocket, machine.SameNuma, machine.SameL3} {
		if link, measured := f.Between[level]; measured {
			prefix := "caches." + m.Node.Innermost(level).String()
			set(prefix+".latency", float64(link.Latency))
			set(prefix+".read_rate", float64(link.ReadRate))
			set(prefix+".write_rate", float64(link.WriteRate))
		}
	}
	set("caches.atomic", float64(f.Atomic))
	usual := machine.Default().Memory
	if m.Memory.CopyRate == usual.CopyRate {
		set("memory.copy_rate", float64(f.CopyRate))
	}
	if m.Memory.ReduceRate == usual.ReduceRate {
		set("memory.reduce_rate", float64(f.ReduceRate))
	}
	return paths
}
