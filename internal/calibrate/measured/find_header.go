package measured

import (
	"slices"
	"strconv"
	"strings"
)

// headerAt reads a line as a header.
func (f *file) headerAt(i int, separator rune) section {
	headings := splitLine(f.lines[i], separator)
	for k := range headings {
		headings[k] = commentLabel().ReplaceAllString(headings[k], "")
	}
	if separator == ' ' && !strings.HasPrefix(f.lines[i], `"`) {
		headings = splitHeadings(f.lines[i])
	}
	if f.hasRowNumbers(i, separator, len(headings)) {
		headings = slices.Insert(headings, 0, "")
	}
	return section{f.newHeader(i+1, headings), separator, i + 1}
}

// hasRowNumbers reports whether the rows start with a number that has no heading, as R's write.table and
// pandas' print leave it. Between commas it needs R's quotes, or else the extra cell may be a decimal comma's.
func (f *file) hasRowNumbers(header int, separator rune, headings int) bool {
	if header+1 == len(f.lines) || strings.Contains(f.lines[header], "#") {
		return false
	}
	row := strings.TrimSpace(f.lines[header+1])
	cells := splitLine(row, separator)
	return len(cells) == headings+1 && isDigits(cells[0]) && isNumber(cells[headings]) &&
		(separator == ' ' && len(cellsOf(row)) == len(cells) || row[0] == '"')
}

// joinStackedHeaders makes one line of a header that pandas has written on several:
//
//	,time,time
//	,mean,std
//	size,,
func joinStackedHeaders(lines []string) {
	const mostLevels = 3
	for last := 1; last < len(lines); last++ {
		if !strings.HasSuffix(lines[last], ",") || hasNumber(lines[last]) {
			continue
		}
		headings := strings.Split(lines[last], ",")
		named := slices.Index(headings, "")
		if strings.Join(headings[named:], "") != "" || understand(headings[0]).meaning == unread {
			continue
		}
		for top := last - 1; top >= max(last-mostLevels, 0); top-- {
			cells := strings.Split(lines[top], ",")
			if len(cells) != len(headings) || slices.Contains(cells[named:], "") || isNumber(cells[0]) {
				break
			}
			for i := named; i < len(cells); i++ {
				headings[i] = strings.TrimSpace(cells[i] + " " + headings[i])
			}
			if cells[0] == "" {
				clear(lines[top:last])
				lines[last] = strings.Join(headings, ",")
			}
		}
	}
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
	cells := splitLine(strings.Join(strings.Fields(f.lines[s.firstRow+below]), " "), ' ')
	return len(cells) == len(s.columns) && isNumber(cells[s.firstValue()]) && !s.isOfBenchmark()
}

// headsOnlyRows keeps a table with spaces or tabs under unknown names from being read as bare sizes and times.
func (f *file) headsOnlyRows(s section) bool {
	hasOnlySpaces := s.separator == ' ' && !strings.ContainsAny(f.lines[s.line-1], ",;|")
	if s.separator != '\t' && (!hasOnlySpaces || len(s.of) == 0) || s.isOfBenchmark() || s.line > 1 && hasNumber(f.lines[s.line-2]) {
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

// findWideHeader looks near the top for a header that names a fact, but no time. Its other headings may be numbers.
func (f *file) findWideHeader() (section, bool) {
	const longestTitle = 20
	for i := 1; i < min(len(f.lines), longestTitle); i++ {
		for _, separator := range separators {
			row := splitLine(strings.TrimSpace(f.lines[i]), separator)
			if len(row) < 3 || !slices.ContainsFunc(row, isNumber) {
				continue
			}
			for above := i - 1; above >= max(i-2, 0); above-- { // a row of units may stand between
				s := f.headerAt(above, separator)
				if len(s.columns) == len(row) && len(s.of) > 0 && s.firstValue() < 0 && (separator != ' ' || f.headsOnlyRows(s)) {
					return s, true
				}
			}
		}
	}
	return section{}, false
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
			if numbersColumns(cells) {
				return section{f.newHeader(i+1, make([]string, len(cells))), separator, i + 1}, true
			}
			if above := f.headerAt(max(i-1, 0), separator); i > 0 && len(above.columns) == len(cells) {
				return above, true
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

// numbersColumns reports whether the cells are 0, 1, 2 and so on, which pandas writes for columns without names.
func numbersColumns(cells []string) bool {
	if cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// mayBeHeader is a quick test that rules out rows, and most sentences: no word of a
// header is a number, and no other text stands for long between it and its rows.
func (f *file) mayBeHeader(i int) bool {
	if line := f.lines[i]; strings.TrimSpace(line) == "" || hasNumber(commentLabel().ReplaceAllString(line, "")) {
		return false
	}
	const mostBetween, lookAhead = 3, 8
	between := 0
	for _, line := range f.lines[i+1 : min(i+lookAhead, len(f.lines))] {
		if hasNumber(line) {
			return true
		}
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			between++
		}
	}
	return between <= mostBetween
}

// hasNumber reports whether a word of a line is made of digits, marks and an exponent.
func hasNumber(line string) bool {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(separators+`"`, r) }) {
		if '0' <= word[0] && word[0] <= '9' && strings.Trim(word, "0123456789.eE+-") == "" {
			return true
		}
	}
	return false
}
