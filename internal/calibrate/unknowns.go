package calibrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim/machine"
)

// settledBy names a benchmark for each of the parameters that matter most.
var settledBy = []struct{ path, benchmark string }{
	{"latency", "osu_latency between two nodes"},
	{"bandwidth", "osu_latency between two nodes, up to 4 MiB"},
	{"network.send_overhead", "osu_bw between two nodes, with short messages"},
	{"levels.l3.latency", "osu_latency between two neighbouring cores"},
	{"shared_memory.crowding", "osu_barrier on one full node"},
}

// unknowns is comment lines on what the data did not show.
func (r *Result) unknowns() string {
	var lines strings.Builder
	for _, s := range settledBy {
		if r.Machine.Model == machine.Hierarchical && r.Origins[s.path] < Fitted && !r.keeps(s.path) {
			fmt.Fprintf(&lines, "# The data did not show %s. Add %s.\n", s.path, s.benchmark)
		}
	}
	return lines.String()
}

// essentials are the parameters that no preset can stand in for, with a value as an example.
var essentials = []struct{ path, example, sizes string }{
	{"latency", "2us", "from 8 bytes"},
	{"bandwidth", "25Gb/s", "up to 4 MiB"},
}

// askForUnknowns asks for the network's essentials, if the rows use the network but do not show them.
func (r *Result) askForUnknowns(rows []measured.Row) {
	if r.Machine.Model == machine.LogGOPS || !slices.ContainsFunc(rows, usesNetwork) {
		return
	}
	for _, e := range essentials {
		if r.Origins[e.path] < Fitted && !r.keeps(e.path) && !r.isGiven(e.path) {
			r.unknown = append(r.unknown, e.path)
			r.Warnings = append(r.Warnings, fmt.Sprintf("the network's %s is unknown: the data do not show it, so the file has only a guess. "+
				"Add osu_latency between two nodes %s, or write it in the machine that you start from, as in \"%[1]s: %[3]s\"", e.path, e.sizes, e.example))
		}
	}
}

// isGiven reports whether the user's machine has its own value of a parameter.
func (r *Result) isGiven(path string) bool {
	typical := machine.Default()
	return slices.ContainsFunc(machine.Parameters(), func(p *machine.Parameter) bool {
		return p.Path == path && machines.Show(&r.Given, p) != machines.Show(&typical, p)
	})
}
