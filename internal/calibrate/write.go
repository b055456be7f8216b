package calibrate

import (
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
# (at the start: %v) %v. Expect more on other rows: see collsim validate.
#
# measured:  read off ping-pong times      fitted: moved to match the other rows
# estimated: follows from related values   given, default: the data did not change it
`, table.Plural(r.After.Rows, "row"), r.After, r.Before, r.Presets)
	if err != nil {
		return err
	}
	return machines.Write(w, &m, r.describe)
}

func (r *Result) describe(p *machine.Parameter) string {
	if _, isText := p.Field(&r.Machine).(*string); isText && !strings.Contains(p.Path, ".") {
		return ""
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
		if was != machines.Show(&typical, p) {
			return "given"
		}
	}
	return "default"
}
