package measured

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/sim"
)

var (
	osuTitle  = input.Pattern(`(?i)#\s*OSU (?:MPI )?(.+?)(?: Latency)?(?: Test\b.*| v\d.*)?$`)
	osuType   = input.Pattern(`#\s*Datatype:\s*(\w+)`)
	osuPairs  = input.Pattern(`#\s*\[ pairs: (\d+) \](?: \[ window size: (\w+))?`)
	osuWidths = input.Pattern(`^#( \d+)+$`)
	endsInRow = input.Pattern(`^[^#].*\d (?:\d+ )*\d+\.\d+(?: [\d.]+)*$`)
	// oneHeading is a heading in a line with spaces: a word, what qualifies it, and its unit.
	oneHeading = input.Pattern(`(?i)(?:(?:avg|min|max|p\d+ tail) (?:lat|time|bandwidth|bw)|(?:transmit|message|msg) (?:size|rate))?[^\s(\[]*(?: ?[(\[][^)\]]*[)\]])?`)
)

// osuTitles has the titles that do not just name their benchmark.
var osuTitles = map[string]string{
	"multi":                             "multi_lat",
	"bi-directional bandwidth":          "bibw",
	"multiple bandwidth / message rate": "mbw_mr",
	"all-to-all personalized exchange":  "alltoall",
	"all-to-allv personalized exchange": "alltoallv",
	"all-to-allw personalized exchange": "alltoallw",
}

// titleOf is the benchmark that a line announces, or "".
func titleOf(line string) string {
	if !strings.Contains(line, "#") {
		return ""
	}
	line = strings.Join(strings.Fields(line), " ")
	if match := osuTitle().FindStringSubmatch(line); match != nil {
		return cmp.Or(osuTitles[strings.ToLower(match[1])], match[1])
	}
	if match := imbTitle().FindStringSubmatch(line); match != nil {
		return match[1]
	}
	return ""
}

func isTitle(line string) bool { return titleOf(line) != "" }

// splitHeadings splits a header that has spaces between its columns, and also inside their names.
func splitHeadings(line string) []string {
	headings := oneHeading().FindAllString(strings.Join(strings.Fields(commentLabel().ReplaceAllString(line, "")), " "), -1)
	return slices.DeleteFunc(headings, func(heading string) bool { return strings.Trim(heading, "#") == "" })
}

// isOfBenchmark reports whether a header is like OSU's and Intel's: a size, if any, and then results.
func (h *header) isOfBenchmark() bool {
	for i, c := range h.columns {
		if !c.isResult() && c.meaning != sentColumn && c.meaning != ignoredColumn && (i > 0 || c.meaning != sizeFact) {
			return false
		}
	}
	return h.firstValue() >= 0
}

// leastBareRows is how many rows make a table of numbers that has no heading, among other output.
const leastBareRows = 3

// scanner finds the tables of OSU's and Intel's benchmarks among a job's other output.
type scanner struct {
	*file
	imb           imbRun
	stated, usual Facts
	ignored       bool    // the current benchmark is not one that is simulated
	header        *header // nil until the benchmark has printed one
	windows       []string

	table    *table // nil between tables
	lastSize sim.Bytes
}

func (f *file) readText() {
	s := &scanner{file: f, stated: Facts{}, usual: Facts{}}
	for i, line := range f.lines {
		line = strings.Join(strings.Fields(line), " ")
		row, _, _ := strings.Cut(line, "#")
		if cells := cellsOf(row); len(cells) == 0 || !isNumber(cells[0]) || isTitle(line) {
			s.readHeading(i+1, line)
		} else if !s.ignored {
			s.readRow(i+1, cells)
		}
	}
	isAlone := len(f.tables) == 1
	f.tables = slices.DeleteFunc(f.tables, func(t *table) bool { return s.isStray(t, isAlone) })
	f.tables = s.splitWindows(f.tables)
}

// cellsOf splits a row at its spaces, but keeps a unit with its number.
func cellsOf(row string) (cells []string) {
	for _, word := range strings.Fields(row) {
		if last := len(cells) - 1; last >= 0 && quantityOf(word) != noQuantity {
			cells[last] += word
		} else {
			cells = append(cells, word)
		}
	}
	return cells
}

func (s *scanner) readHeading(at int, line string) {
	if name := titleOf(line); name != "" {
		s.begin(at, name, imbTitle().MatchString(line))
	} else if s.readIMBHeading(at, line) {
		return
	} else if match := osuType().FindStringSubmatch(line); match != nil {
		s.stated[datatypeFact] = match[1]
	} else if match := osuPairs().FindStringSubmatch(line); match != nil {
		s.stated[pairsFact], s.stated[windowFact] = match[1], match[2]
	} else if s.stated[windowFact] == variedWindow && osuWidths().MatchString(line) {
		// The second such table has the same measurements, as messages a second.
		s.ignored = s.ignored || s.windows != nil && s.table != nil
		s.windows, s.table = strings.Fields(line)[1:], nil
	} else if s.mayBeHeader(at - 1) {
		s.readColumns(at, line)
	} else if s.table != nil && !s.ignored && endsInRow().MatchString(line) {
		s.skipf(at, "skipped %.60q, in which other output stands before a row", line)
	}
}

func (s *scanner) begin(line int, name string, isIMB bool) {
	s.stated, s.usual, s.header, s.table, s.ignored = Facts{benchmarkFact: name}, Facts{}, nil, nil, false
	if !isBenchmark(name) {
		s.ignore(line, "skipped "+name+", which collsim does not read")
	} else if isIMB {
		s.beginIMB(line)
	}
}

func (s *scanner) ignore(line int, reason string) {
	s.ignored = true
	s.skipf(line, "%s", reason)
}

func (s *scanner) readColumns(at int, line string) {
	h := s.newHeader(at, splitHeadings(line))
	startsAsUsual := strings.HasPrefix(line, "#") && h.has(sizeFact) && h.of[sizeFact] == 0 && h.firstValue() > 0
	isOfBarrier := s.stated[benchmarkFact] != "" && s.header == nil || strings.HasPrefix(line, "# Avg") || len(h.columns) > 1
	if !startsAsUsual && (!h.isOfBenchmark() || !h.has(sizeFact) && (!isOfBarrier || h.columns[h.firstValue()].unit == "")) {
		return
	}
	s.header, s.table = h, nil
	if s.stated[benchmarkFact] == "" && !h.has(timeColumn) && h.has(rateColumn) {
		s.usual[benchmarkFact] = "bandwidth"
	}
	if i, ok := h.of[rateColumn]; ok && s.usual[loopFact] == imbLoop && s.imb.version.hasBinaryMegabytes() {
		h.columns[i].unit = "MiB/s"
	}
}

// bareHeader is for numbers without one: a size, and then a time or a rate.
func (s *scanner) bareHeader(line, width int) *header {
	h := s.newHeader(line, make([]string, max(width, 2)))
	for i, meaning := range []string{sizeFact, valueColumn} {
		if c := &h.columns[i]; c.meaning == unread && !h.has(meaning) && (i == 0 || h.firstValue() < 0) {
			c.meaning = meaning
		}
	}
	h.choose()
	return h
}

// readRow reads a line that starts with a number, or says why not.
func (s *scanner) readRow(line int, cells []string) {
	r := record{line, s.header, cells}
	if r.header == nil && s.table != nil {
		r.header = s.table.records[0].header
	} else if r.header == nil {
		r.header = s.bareHeader(line, len(cells))
	}
	column, hasSize := max(r.header.firstValue(), 0), r.header.has(sizeFact)
	hasValue := column < len(cells) && !slices.ContainsFunc(cells[:column+1], isOtherText)
	size, sizeErr := sim.ParseBytes(r.cell(sizeFact))
	startsAgain := s.table != nil && (!hasSize || sizeErr == nil && size <= s.lastSize)
	// Other output has whole numbers too, so one counts only where it continues a table of nothing but numbers.
	isSure := strings.ContainsAny(r.at(column), ".,") || !startsAgain && !slices.ContainsFunc(cells, isOtherText) && s.continuesTable(line, column)
	isCut := s.table != nil && !startsAgain && len(cells) < min(len(r.header.columns), len(s.table.records[0].cells))
	switch text := strings.Join(cells, " "); {
	case slices.Contains(cells, "Fail"):
		s.skipf(line, "skipped: the benchmark's validation failed")
	case !hasValue || !isSure || isCut || startsAgain && !hasSize:
		if s.table != nil || s.header != nil || len(s.stated) > 0 {
			s.skipf(line, "skipped %.60q, which is not a whole row of the table", text)
		}
	default:
		if s.table == nil || startsAgain { // a size that starts again is another run
			s.table = &table{line: line, stated: s.stated.with(nil), usual: s.usual.with(nil)}
			s.tables = append(s.tables, s.table)
		}
		s.table.records, s.lastSize = append(s.table.records, r), size
	}
}

// continuesTable reports whether a line of whole numbers is a row. Below rows with decimals it must follow at once.
func (s *scanner) continuesTable(line, column int) bool {
	if s.table == nil || !strings.ContainsAny(s.table.records[0].at(column), ".,") {
		return true
	}
	follows := s.table.records[len(s.table.records)-1].line == line-1
	if follows && (line == len(s.lines) || !hasNumber(s.lines[line])) {
		s.notef(line, "this line ends the table, but has no decimals; if it is other output, remove it")
	}
	return follows
}

// isOtherText is false for a number, which may have a unit or its first letter.
func isOtherText(cell string) bool {
	n, ok := parseNumeral(cell, false)
	return (!ok || len(n.unit) > 1 && quantityOf(n.unit) == noQuantity) && cell != "Pass"
}

// isStray reports whether numbers without a header are too little like a benchmark's.
func (s *scanner) isStray(t *table, isAlone bool) bool {
	h := t.records[0].header
	if h.columns[0].heading != "" || h.firstValue() >= 0 && h.columns[h.firstValue()].doubt == saidByUser {
		return false
	}
	hasDecimals := slices.ContainsFunc(t.records, func(r record) bool { return strings.ContainsAny(r.cell(valueColumn), ".,") })
	isLong := len(t.records) >= leastBareRows || len(t.stated) > 0
	if hasDecimals && (isLong || isAlone) || isLong && len(h.columns) == 2 {
		if len(h.columns) > 2 && len(t.stated) == 0 {
			s.notef(t.line, "these %d columns have no header, so the first is read as the size and the second as the measurement; if that is wrong, name them with --column", len(h.columns))
		}
		return false
	}
	s.skipf(t.line, "skipped numbers without a header (lines %d to %d). If they are measurements, name their columns as in --column 1=size --column 2=time",
		t.line, t.records[len(t.records)-1].line)
	return true
}

// variedWindow is what osu_mbw_mr -V prints for its window. It then has a column for each.
const variedWindow = "varied"

func (s *scanner) splitWindows(tables []*table) (split []*table) {
	for _, t := range tables {
		if t.stated[windowFact] != variedWindow {
			split = append(split, t)
			continue
		}
		h := s.newHeader(t.line, []string{"Size", "MB/s"})
		for i, window := range s.windows {
			one := &table{line: t.line, stated: t.stated.with(Facts{windowFact: window}), usual: t.usual}
			for _, r := range t.records {
				one.records = append(one.records, record{r.line, h, []string{r.at(0), r.at(i + 1)}})
			}
			split = append(split, one)
		}
	}
	return split
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // 0 if there are none
	return n
}
