package machines

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Write writes a machine file with every parameter that its model reads. Comment
// says what to write beside each.
func Write(w io.Writer, m *machine.Machine, comment func(*machine.Parameter) string) error {
	var file strings.Builder
	fmt.Fprintf(&file, "%s: %d\n", document.FormatName, Format)
	writeUnder(&file, m, "", comment)
	_, err := io.WriteString(w, file.String())
	return err
}

func writeUnder(file *strings.Builder, m *machine.Machine, prefix string, comment func(*machine.Parameter) string) {
	indent := strings.Repeat("  ", strings.Count(prefix, "."))
	var sections []string
	for _, k := range keysUnder(prefix) {
		p := machine.Lookup(prefix + k.Name)
		if p == nil {
			sections = append(sections, k.Name)
			continue
		}
		value := Show(m, p)
		isInLayout := m.Node.Layout != "" && prefix == nodeKey+"." && slices.Contains(countKeys, k.Name)
		if value == "" || !p.Matters(m) || isInLayout {
			continue
		}
		first, rest, _ := strings.Cut(value, "\n")
		line := strings.TrimRight(indent+k.Name+": "+first, " ")
		if note := comment(p); note != "" {
			line = fmt.Sprintf("%-32s # %s", line, note)
		}
		file.WriteString(line + "\n")
		for sample := range strings.Lines(rest) {
			file.WriteString(indent + "  " + sample)
		}
	}
	for _, name := range sections {
		var section strings.Builder
		if writeUnder(&section, m, prefix+name+".", comment); section.Len() == 0 {
			continue
		}
		if prefix == "" {
			file.WriteString("\n")
		}
		file.WriteString(indent + name + ":\n" + section.String())
	}
}

// Show is a parameter's value as a machine file has it, or "" if it has none.
// A curve starts with a line break.
func Show(m *machine.Machine, p *machine.Parameter) string {
	switch value := p.Field(m).(type) {
	case *sim.Duration:
		return showDuration(*value)
	case *sim.Rate:
		return rounded(float64(*value/sim.GBps)) + "GB/s"
	case *sim.Pace:
		return rounded(float64(*value)/float64(sim.Nanosecond)) + "ns"
	case *sim.Bytes:
		return showBytes(*value)
	case *machine.PerSecond:
		return rounded(float64(*value)/1e6) + "M/s"
	case *int:
		return strconv.Itoa(*value)
	case *float64:
		return rounded(*value)
	case *string:
		if *value == "" || p.Choices != nil {
			return *value
		}
		return strconv.Quote(*value)
	case *machine.Layout:
		return string(*value)
	case *machine.Scales:
		return string(*value)
	case *machine.Curve:
		var lines strings.Builder
		for _, s := range *value {
			fmt.Fprintf(&lines, "%s: %sus\n", showBytes(s.Size), strconv.FormatFloat(s.Time.Microseconds(), 'f', -1, 64))
		}
		if lines.Len() > 0 {
			return "\n" + lines.String()
		}
	}
	return ""
}

func showDuration(d sim.Duration) string {
	if d < sim.Microsecond {
		return rounded(float64(d)/float64(sim.Nanosecond)) + "ns"
	}
	if d >= sim.Second {
		return rounded(float64(d)/float64(sim.Second)) + "s"
	}
	return rounded(d.Microseconds()) + "us"
}

func showBytes(n sim.Bytes) string {
	unit := ""
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if n == 0 || n%sim.KiB != 0 {
			break
		}
		n, unit = n/sim.KiB, larger
	}
	return strconv.FormatInt(int64(n), 10) + unit
}

func rounded(x float64) string { return sim.Significant(x, 4) }
