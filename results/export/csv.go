package export

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/results"
)

// row is one step of one run. A run that failed has one row, with an empty step.
type row struct {
	*results.Run
	step   *results.Step
	number int
}

type column struct {
	name   string
	ofStep bool
	value  func(row) any
}

func columns(runs []results.Run) []column {
	all := []column{{"name", false, func(r row) any { return r.Name }}}
	for _, key := range results.SweptKeys(runs) {
		all = append(all, column{"point." + key, false, func(r row) any { return r.Point.Get(key) }})
	}
	return slices.Concat(all, []column{
		{"ranks", false, func(r row) any { return unlessZero(r.Ranks) }},
		{"nodes", false, func(r row) any { return unlessZero(r.Nodes) }},
		{"step", true, func(r row) any { return r.number }},
		{"collective", true, func(r row) any { return r.step.Collective }},
		{"comm", true, func(r row) any { return r.step.Comm }},
		{"size", true, func(r row) any { return int64(r.step.Size) }},
		{"datatype", true, func(r row) any { return r.step.Datatype }},
		{"op", true, func(r row) any { return r.step.Op }},
		{"component", true, func(r row) any { return r.step.Component }},
		{"selected", true, func(r row) any { return r.step.Selected }},
		{"algorithm", true, func(r row) any { return r.step.Algorithm }},
		{"segment_size", true, func(r row) any { return int64(r.step.SegmentSize) }},
		{"messages", true, func(r row) any { return r.step.Messages }},
		{"bytes", true, func(r row) any { return int64(r.step.Bytes) }},
		{"fragments", true, shared(func(s *results.Shared) int64 { return s.Fragments })},
		{"flag_writes", true, shared(func(s *results.Shared) int64 { return s.FlagWrites })},
		{"bytes_copied", true, shared(func(s *results.Shared) int64 { return int64(s.BytesCopied) })},
		{"mapped_bytes", true, shared(func(s *results.Shared) int64 { return int64(s.MappedBytes) })},
		{"latency_min_us", true, func(r row) any { return r.step.Latency.Min }},
		{"latency_avg_us", true, func(r row) any { return r.step.Latency.Avg }},
		{"latency_max_us", true, func(r row) any { return r.step.Latency.Max }},
		{"check", true, func(r row) any { return string(r.step.Check) }},
		{"error", false, func(r row) any { return r.Error }},
	}, findingColumns(runs), rangeColumns(runs), checkedByColumn(runs), foldedColumn(runs), warningColumn(runs))
}

// checkedByColumn is there only if some step says how it was checked.
func checkedByColumn(runs []results.Run) []column {
	if !slices.ContainsFunc(runs, results.Run.SaysHowChecked) {
		return nil
	}
	return []column{{"checked_by", true, func(r row) any { return string(r.step.CheckedBy) }}}
}

// foldedColumn is there only if some step was folded.
func foldedColumn(runs []results.Run) []column {
	if !slices.ContainsFunc(runs, results.Run.HasFolded) {
		return nil
	}
	return []column{{"simulated_ranks", true, func(r row) any { return r.step.SimulatedRanks }}}
}

// warningColumn is there only if some run has a warning. It is last, so that the others keep their places.
func warningColumn(runs []results.Run) []column {
	if !slices.ContainsFunc(runs, func(r results.Run) bool { return len(r.Warnings) > 0 }) {
		return nil
	}
	return []column{{"warnings", false, func(r row) any { return strings.Join(r.Warnings, "; ") }}}
}

// shared is a column that is empty unless the step used a shared segment.
func shared(value func(*results.Shared) int64) func(row) any {
	return func(r row) any {
		if r.step.Shared == nil {
			return nil
		}
		return value(r.step.Shared)
	}
}

// CSV writes a row for each step of each run.
func CSV(w io.Writer, document results.Document) error {
	all, writer := columns(document.Runs), csv.NewWriter(w)
	cells := make([]string, len(all))
	write := func(cell func(column) any) {
		for i, c := range all {
			cells[i] = Cell(cell(c))
		}
		_ = writer.Write(cells) // Error has it
	}
	write(func(c column) any { return c.name })
	for i := range document.Runs {
		r := row{Run: &document.Runs[i]}
		for r.number = 1; r.number <= max(1, len(r.Steps)); r.number++ {
			if len(r.Steps) > 0 {
				r.step = &r.Steps[r.number-1]
			}
			write(func(c column) any {
				if c.ofStep && r.step == nil {
					return nil
				}
				return c.value(r)
			})
		}
	}
	writer.Flush()
	return writer.Error()
}

// Cell is a value as CSV has it. Text that a spreadsheet would take for a
// formula gets an apostrophe in front.
func Cell(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		if trimmed := strings.TrimSpace(v); trimmed != "" && slices.Contains([]byte("=+-@"), trimmed[0]) {
			return "'" + v
		}
		return v
	case int64:
		return strconv.FormatInt(v, 10)
	case results.Time:
		text, _ := v.MarshalJSON()
		return string(text)
	}
	return fmt.Sprint(value)
}
