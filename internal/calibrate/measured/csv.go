package measured

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
)

// separators may stand between cells. A space stands for any number of them.
const separators = ",;\t| "

var (
	loopComment = input.Pattern(`(?i)^\W*benchmark\s*[:=]\s*(\w+)\W*$`)
	// commentLabel is the start of a header that stands in a comment, as in "# columns: size,time".
	commentLabel = input.Pattern(`^\s*#[^:]*:`)
	// blankRow also matches the lines that Markdown draws.
	blankRow = input.Pattern(`^[\s:=\x60-]*$`)
)

// section is a header of CSV, and how the rows below it are split.
type section struct {
	*header
	separator rune
	firstRow  int // an index of a line
}

func newCSVReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return r
}

// splitLine is nil unless the line has several cells.
func splitLine(line string, separator rune) []string {
	if !strings.ContainsRune(line, separator) {
		return nil
	}
	cells, _ := newCSVReader(line, separator).Read() // no cells if it is not CSV
	return cells
}

// readCSV reads all rows below a header. Files that were joined have several headers.
func (f *file) readCSV(s section) error {
	t := &table{line: s.line, stated: Facts{}, usual: Facts{}}
	first := s
	f.notation.semicolons = s.separator == ';'
	for end := s.firstRow; end <= len(f.lines); end++ {
		var next section
		if end < len(f.lines) {
			if !f.mayBeHeader(end) {
				continue
			}
			if next = f.headerAt(end, s.separator); !next.isKnown() || s.separator == ' ' && !f.isOwnTable(next) {
				continue
			}
		}
		if err := f.readSection(t, s, end); err != nil {
			return err
		}
		s = next
	}
	f.tables = []*table{t}
	if len(t.records) > 0 {
		first.header = t.records[0].header
		f.readPreamble(t, first)
		f.tables = f.byRun(t)
	}
	return nil
}

// readPreamble finds the facts that the lines above the header state, and those that its names suggest.
func (f *file) readPreamble(t *table, s section) {
	for _, line := range f.lines[:s.line-1] {
		if match := loopComment().FindStringSubmatch(line); match != nil && isBenchmark(match[1]) {
			t.stated[benchmarkFact] = match[1]
		} else if match != nil {
			t.stated[loopFact] = strings.ToLower(match[1])
		} else if name := titleOf(strings.TrimRight(line, separators)); isBenchmark(name) {
			t.stated[benchmarkFact] = name
		}
		if match := unitInTitle().FindStringSubmatch(line); match != nil {
			t.usual[unitFact] = match[1]
		}
	}
	isIMBTime := func(name string) bool {
		return slices.ContainsFunc(s.columns, func(c column) bool { return squeeze(c.heading) == name })
	}
	if isIMBTime("tavgusec") {
		t.usual[loopFact] = imbLoop
	}
	var wanted Setup
	wantsPairs := wanted.setBenchmark(f.given[benchmarkFact]) == nil && wanted.Kind != Collective
	switch first := s.firstValue(); {
	case first < 0 || t.stated[benchmarkFact] != "":
	case wantsPairs && s.valueFor(&wanted) >= 0:
	case s.columns[first].meaning == rateColumn && (f.given[benchmarkFact] == "" || !s.has(timeColumn)):
		t.stated[benchmarkFact] = "bandwidth"
	case s.has(levelFact) || isIMBTime("tusec"):
		t.stated[benchmarkFact] = "latency"
	}
}

func (f *file) readSection(t *table, s section, end int) error {
	records, err := f.splitRows(s, end)
	if err != nil {
		return err
	}
	f.understandByValues(s.header, records)
	h := s.header
	if f.given[headingsFact] != "" {
		h, records, err = f.unfold(h, records)
	}
	if err = cmp.Or(err, h.check()); err != nil {
		return fmt.Errorf("%s: %w", f.where(s.line), err)
	}
	h.removeLabels(records)
	t.records = append(t.records, records...)
	return nil
}

// splitRows makes records of the lines of a section.
func (f *file) splitRows(s section, end int) ([]record, error) {
	lines := slices.Clone(f.lines[s.firstRow:end])
	for i := 0; s.separator == ' ' && i < len(lines); i++ {
		lines[i] = strings.Join(strings.Fields(lines[i]), " ")
	}
	reader := newCSVReader(strings.Join(lines, "\n"), s.separator)
	reader.Comment = '#'
	var records []record
	leaked := 0
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: below the header, %w", f.where(s.line), err)
		}
		line, _ := reader.FieldPos(0)
		r, width := record{s.firstRow + line, s.header, cells}, len(s.columns)
		switch {
		case !slices.ContainsFunc(cells, func(cell string) bool { return !blankRow().MatchString(cell) }):
		case len(records) == 0 && s.takeUnits(&r):
		case strings.HasPrefix(r.cell(sizeFact), "#"):
			leaked++
		case slices.ContainsFunc(cells, s.holdsRows):
			return nil, fmt.Errorf("%s: a quotation mark is not closed, so the rows below it are lost; close it or remove it", f.where(r.line))
		case r.isText():
			f.skipf(r.line, "skipped %.60q, which is not a row of the table", f.lines[r.line-1])
		case len(cells) < width:
			return nil, fmt.Errorf("%s: %d fields, but the header has %d; complete the row, or remove it", f.where(r.line), len(cells), width)
		case strings.TrimSpace(strings.Join(cells[width:], "")) != "":
			return nil, fmt.Errorf("%s: %d fields, but the header has %d; put quotes around a cell that has %q in it, or add a heading", f.where(r.line), len(cells), width, s.separator)
		default:
			records = append(records, r)
		}
	}
	if leaked > 0 {
		f.skipf(s.line, "skipped %d rows that hold a benchmark's headings, not numbers", leaked)
	}
	return records, nil
}

// isText tells a line such as a program's warning, or a spreadsheet's average, from a row with a mistake in it.
func (r *record) isText() bool {
	size := r.cell(sizeFact)
	isWord := !isNoValue(size) && !strings.ContainsAny(size, "0123456789")
	return isWord || !slices.ContainsFunc(r.cells, isNumber) && !isNumber(withoutLabel(sizeFact, size))
}

// takeUnits reads a row that has only the units of the columns.
func (h *header) takeUnits(r *record) bool {
	units := make([]string, len(h.columns))
	for i := range units {
		name, unit := cutUnit(r.at(i))
		if units[i] = unit; squeeze(name) != "" {
			return false
		}
	}
	for i, unit := range units {
		if c := &h.columns[i]; unit != "" && (c.unit == "" || c.doubt != saidByUser) {
			c.unit = unit
		}
	}
	return true
}

// holdsRows reports whether a cell has swallowed a whole row.
func (s section) holdsRows(cell string) bool {
	_, below, isLong := strings.Cut(cell, "\n")
	return isLong && strings.Count(below, string(s.separator)) >= len(s.columns)-1
}
