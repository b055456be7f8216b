package measured

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/sim"
)

// Columns that are not facts.
const (
	sizeColumn  = "size"
	valueColumn = "value"
)

// columnNames has what people call each column, without case or punctuation.
var columnNames = map[string][]string{
	sizeColumn:    {"bytes", "size", "messagesize", "msgsize", "sizebytes"},
	benchmarkFact: {"collective", "benchmark", "operation"},
	algorithmFact: {"algorithm", "algo", "alg"},
	componentFact: {"component"},
	datatypeFact:  {"datatype"},
	ranksFact:     {"ranks", "processes", "np", "nptotal", "nprocs", "procs"},
	nodesFact:     {"nodes"},
	mapByFact:     {"mapby", "mapping"},
	statisticFact: {"statistic"},
	levelFact:     {"level"},
	pairsFact:     {"pairs"},
	windowFact:    {"window", "windowsize"},
}

var (
	punctuation = input.Pattern(`[^a-z0-9µμ]+`)
	timeColumn  = input.Pattern(`^(?:avg)?(?:latency|time|t)(?:avg)?(ns|us|usec|µs|μs|ms|s)?$`)
	rateColumn  = input.Pattern(`^(?:bandwidth)?(?:mbs|mbytessec)$`)
	loopComment = input.Pattern(`(?i)^\W*benchmark\s*[:=]\s*(\w+)\W*$`)
)

// header says which column holds what.
type header struct {
	columns   map[string]int
	cells     []string
	separator rune
	unit      unit
	isIMB     bool
}

// parseHeader returns nil unless a line names a value and something else that is known.
func parseHeader(line string, separator rune) *header {
	if !strings.ContainsRune(line, separator) {
		return nil
	}
	cells, err := newCSVReader(line, separator).Read()
	if err != nil {
		return nil
	}
	h := &header{columns: map[string]int{}, cells: cells, separator: separator}
	// From the right, so that of two columns of a kind the first is kept.
	for i, cell := range slices.Backward(cells) {
		name := punctuation().ReplaceAllString(strings.ToLower(cell), "")
		h.isIMB = h.isIMB || name == "tusec"
		if match := timeColumn().FindStringSubmatch(name); match != nil {
			h.columns[valueColumn], h.unit = i, timeUnit(match[1])
		} else if rateColumn().MatchString(name) {
			h.columns[valueColumn], h.unit = i, megabytesPerSecond
		}
		for column, names := range columnNames {
			if slices.Contains(names, name) {
				h.columns[column] = i
			}
		}
	}
	if _, ok := h.columns[valueColumn]; !ok || len(h.columns) < 2 {
		return nil
	}
	return h
}

// timeUnit is 0 for no unit.
func timeUnit(name string) unit {
	d, err := sim.ParseDuration("1" + strings.TrimSuffix(name, "ec"))
	if err != nil {
		return 0
	}
	return unit(d)
}

func newCSVReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return r
}

// readCSV reads the file if it has a CSV header.
func (f *file) readCSV() (bool, error) {
	stated := Facts{}
	for i, line := range f.lines {
		if osuTitle().MatchString(line) || imbTitle().MatchString(line) {
			break
		}
		if match := loopComment().FindStringSubmatch(line); match != nil {
			stated[loopFact] = match[1]
		}
		for _, separator := range ",;\t" {
			if h := parseHeader(line, separator); h != nil {
				return true, f.readRecords(h, &table{line: i + 1, stated: stated})
			}
		}
	}
	return false, nil
}

func (f *file) readRecords(h *header, t *table) error {
	if _, hasLevel := h.columns[levelFact]; h.unit == megabytesPerSecond {
		t.stated[benchmarkFact] = "bandwidth"
	} else if hasLevel || h.isIMB {
		t.stated[benchmarkFact] = "latency"
	}
	if h.unit == 0 {
		f.notef(t.line, "the column %q names no unit; it is read as microseconds, as benchmarks print", h.cells[h.columns[valueColumn]])
	}
	f.tables = append(f.tables, t)

	reader, leaked := newCSVReader(strings.Join(f.lines[t.line:], "\n"), h.separator), 0
	reader.Comment = '#'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: below the header, %w", f.where(t.line), err)
		}
		line, _ := reader.FieldPos(0)
		r := h.record(cells, t.line+line)
		switch {
		case strings.TrimSpace(strings.Join(cells, "")) == "" || slices.Equal(cells, h.cells):
		case strings.HasPrefix(r.size, "#"):
			leaked++
		case len(cells) < len(h.cells) || strings.TrimSpace(strings.Join(cells[len(h.cells):], "")) != "":
			return fmt.Errorf("%s: %d fields, but the header has %d", f.where(r.line), len(cells), len(h.cells))
		default:
			t.records = append(t.records, r)
		}
	}
	if leaked > 0 {
		f.notef(t.line, "skipped %d rows that hold a benchmark's headings, not numbers", leaked)
	}
	return nil
}

func (h *header) record(cells []string, line int) record {
	r := record{line: line, unit: h.unit, stated: Facts{}}
	for column, i := range h.columns {
		if i < len(cells) {
			r.stated[column] = strings.TrimSpace(cells[i])
		}
	}
	r.size, r.value = r.stated[sizeColumn], r.stated[valueColumn]
	if h.separator == ';' && !strings.Contains(r.value, ".") { // such files have decimal commas
		r.value = strings.Replace(r.value, ",", ".", 1)
	}
	return r
}
