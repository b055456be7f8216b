package measured

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/scenarios"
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

// headerAt reads a line as a header.
func (f *file) headerAt(i int, separator rune) section {
	headings := splitLine(f.lines[i], separator)
	for k := range headings {
		headings[k] = commentLabel().ReplaceAllString(headings[k], "")
	}
	if separator == ' ' {
		headings = splitHeadings(f.lines[i])
	}
	return section{f.newHeader(i+1, headings), separator, i + 1}
}

// findKnownHeader looks among the first lines for one with usual names of columns.
func (f *file) findKnownHeader(lines int) (section, bool) {
	for i := range lines {
		if !f.mayBeHeader(i) {
			continue
		}
		for _, separator := range separators {
			if !strings.ContainsRune(f.lines[i], separator) {
				continue
			}
			if s := f.headerAt(i, separator); s.isKnown() && (separator != ' ' || f.isOwnTable(s)) || f.headsOnlyRows(s) {
				return s, true
			}
		}
	}
	return section{}, false
}

// isOwnTable tells a user's table with spaces from a sentence, and from a benchmark's table, which has only a size and results.
func (f *file) isOwnTable(s section) bool {
	below := slices.IndexFunc(f.lines[s.firstRow:], func(line string) bool { return !blankRow().MatchString(line) })
	if below < 0 {
		return false
	}
	cells := strings.Fields(f.lines[s.firstRow+below])
	return len(cells) == len(s.columns) && isNumber(cells[s.firstValue()]) && !s.isOfBenchmark()
}

// headsOnlyRows keeps a table with spaces or tabs under unknown names from being read as bare sizes and times.
func (f *file) headsOnlyRows(s section) bool {
	if s.separator != '\t' && (s.separator != ' ' || len(s.of) == 0) || s.isOfBenchmark() || s.line > 1 && hasNumber(f.lines[s.line-2]) {
		return false
	}
	rows := 0
	for _, line := range f.lines[s.firstRow:] {
		if cells := strings.Fields(line); len(cells) == len(s.columns) && hasNumber(line) {
			rows++
		} else if len(cells) > 0 {
			return false
		}
	}
	return rows > 0
}

// findAnyHeader looks for the first row with numbers, and takes the line above it if that has as many cells.
func (f *file) findAnyHeader() (section, bool) {
	for i, line := range f.lines {
		for _, separator := range strings.TrimSpace(separators) {
			cells := splitLine(line, separator)
			numbers := len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return !isNumber(cell) }))
			if len(cells) < 2 || numbers == 0 || strings.HasPrefix(line, "#") {
				continue
			}
			if i > 0 && len(splitLine(f.lines[i-1], separator)) == len(cells) {
				return f.headerAt(i-1, separator), true
			}
			if above := f.headerAt(max(i-1, 0), ' '); len(above.columns) == len(cells) && above.isKnown() { // only the rows were converted
				return section{above.header, separator, i}, true
			}
			if numbers == len(cells) {
				return section{f.newHeader(i+1, make([]string, len(cells))), separator, i}, true
			}
		}
	}
	return section{}, false
}

// readCSV reads all rows below a header. Files that were joined have several headers.
func (f *file) readCSV(s section) error {
	t := &table{line: s.line, stated: Facts{}, usual: Facts{}}
	f.readPreamble(t, s)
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
		f.tables = byRun(t)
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
	if err := s.check(); err != nil {
		return fmt.Errorf("%s: %w", f.where(s.line), err)
	}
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
			return fmt.Errorf("%s: below the header, %w", f.where(s.line), err)
		}
		line, _ := reader.FieldPos(0)
		r, width := record{s.firstRow + line, s.header, cells}, len(s.columns)
		switch {
		case blankRow().MatchString(strings.Join(cells, "")):
		case len(records) == 0 && s.takeUnits(&r):
		case strings.HasPrefix(r.cell(sizeFact), "#"):
			leaked++
		case slices.ContainsFunc(cells, s.holdsRows):
			return fmt.Errorf("%s: a quotation mark is not closed, so the rows below it are lost; close it or remove it", f.where(r.line))
		case len(cells) < width || strings.TrimSpace(strings.Join(cells[width:], "")) != "":
			return fmt.Errorf("%s: %d fields, but the header has %d", f.where(r.line), len(cells), width)
		default:
			records = append(records, r)
		}
	}
	if leaked > 0 {
		f.skipf(s.line, "skipped %d rows that hold a benchmark's headings, not numbers", leaked)
	}
	f.understandByValues(s.header, records)
	t.records = append(t.records, records...)
	return nil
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

// understandByValues finds the columns whose values show what they are: the rows' numbers, and mappings of mpirun's.
func (f *file) understandByValues(h *header, records []record) {
	for i := range h.columns {
		c := &h.columns[i]
		all := func(is func(cell string) bool) bool {
			return len(records) > 0 && !slices.ContainsFunc(records, func(r record) bool { return !is(r.at(i)) })
		}
		switch name := squeeze(c.heading); {
		case c.meaning != unread:
		case rowNumbers().MatchString(name) && all(isNumber) && len(lists.GroupBy(records, func(r record) string { return r.at(i) })) == len(records):
			c.meaning = ignoredColumn
		case !h.has(mapByFact) && f.given[mapByFact] == "" && !strings.Contains(name, "bind") && all(namesMapping):
			c.meaning, c.doubt = mapByFact, shownByValues
		}
		h.choose()
	}
}

// namesMapping wants the whole name, although mpirun takes its start.
func namesMapping(cell string) bool {
	mapping, err := scenarios.ParseMapping(cell)
	return err == nil && strings.EqualFold(string(mapping), cell)
}

// byRun makes a table of each value in the column that the user calls run.
func byRun(t *table) (runs []*table) {
	for _, records := range lists.GroupBy(t.records, func(r record) string { return r.cell(runFact) }) {
		runs = append(runs, &table{line: t.line, stated: t.stated, usual: t.usual, records: records})
	}
	return runs
}
