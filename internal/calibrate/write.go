package calibrate

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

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
