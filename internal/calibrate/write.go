package calibrate

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/files/document"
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
	var file strings.Builder
	fmt.Fprintf(&file, `# Written by collsim calibrate.
# Error on what was fitted, %s: %v
# (at the start: %v). Expect more on other rows: see collsim validate.
# Nearest presets: %s.
#
# measured:  read off ping-pong times      fitted: moved to match the other rows
# estimated: follows from related values   given, preset, default: the data did not change it
%s`, table.Plural(r.After.Rows, "row"), r.After, r.Before, cmp.Or(strings.Join(r.Presets, ", "), "none"), r.unknowns())
	if err := machines.Write(&file, &m, r.describe); err != nil {
		return err
	}
	n, err := document.Parse("the fitted machine", file.String())
	if err == nil {
		_, err = machines.Decode(nil, n, "")
	}
	if err != nil {
		return fmt.Errorf("these measurements give no usable machine; check their units and sizes: %w", err)
	}
	_, err = io.WriteString(w, file.String())
	return err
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

// describeCurve tells the measured samples from those that were added to continue them.
func describeCurve(measured, written machine.Curve) string {
	first, last := measured[0].Size, measured[len(measured)-1].Size
	switch {
	case len(written) == len(measured):
		return "measured"
	case len(measured) == 1:
		return fmt.Sprintf("estimated, except at %v", first)
	}
	return fmt.Sprintf("estimated, except at %d sizes from %v to %v", len(measured), first, last)
}

func (r *Result) describe(p *machine.Parameter) string {
	if _, isText := p.Field(&r.Machine).(*string); isText && !strings.Contains(p.Path, ".") {
		return ""
	}
	if covers("evidence", p.Path) {
		return "sets the ranges"
	}
	if slices.Contains(r.unknown, p.Path) {
		return "unknown: this is a guess"
	}
	if curve, isCurve := p.Field(&r.Machine).(*machine.Curve); isCurve && r.Origins[p.Path] == Measured {
		return describeCurve(r.curves[p.Path], *curve)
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
