package calibrate

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim/machine"
)

// String gives the median and the 90th percentile.
func (e Error) String() string {
	return fmt.Sprintf("median %s, 90th percentile %s", table.Percent(e.Median), table.Percent(e.P90))
}

// Write writes the fitted machine, and says where each value came from.
func (r *Result) Write(w io.Writer, sources []string) error {
	m := r.Machine
	names := make([]string, len(sources))
	for i, path := range sources {
		names[i] = filepath.Base(path)
	}
	m.Name, m.Description, m.Source = "", "", "Fitted to "+strings.Join(names, ", ")
	_, err := fmt.Fprintf(w, `# Written by collsim calibrate.
# Error on what was fitted, %s: %v
# (at the start: %v). Expect more on other rows: see collsim validate.
# Nearest presets: %s.
#
# measured:  read off ping-pong times      fitted: moved to match the other rows
# estimated: follows from related values   given, preset, default: the data did not change it
%s`, table.Plural(r.After.Rows, "row"), r.After, r.Before, cmp.Or(strings.Join(r.Presets, ", "), "none"), r.unknowns())
	if err != nil {
		return err
	}
	return machines.Write(w, &m, r.describe)
}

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

func (r *Result) describe(p *machine.Parameter) string {
	if _, isText := p.Field(&r.Machine).(*string); isText && !strings.Contains(p.Path, ".") {
		return ""
	}
	if covers("evidence", p.Path) {
		return "sets the ranges"
	}
	typical := machine.Default()
	typical.Node = r.Start.Node
	if strings.HasPrefix(p.Path, "node.") {
		typical = machine.Default()
	}
	switch was := machines.Show(&r.Start, p); r.Origins[p.Path] {
	case Measured:
		return "measured"
	case Fitted:
		return "fitted; was " + was
	case Estimated:
		return "estimated"
	case Unchanged:
		if machines.Show(&r.Given, p) != machines.Show(&typical, p) {
			return "given"
		}
		if was != machines.Show(&typical, p) {
			return "preset"
		}
	}
	return "default"
}
