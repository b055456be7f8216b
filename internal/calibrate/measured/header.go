package measured

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// header says which column holds what.
type header struct {
	line    int
	columns []column
	of      map[string]int // the column that is read for a meaning
}

// newHeader takes the user's word for a column before its heading's.
func (f *file) newHeader(line int, headings []string) *header {
	h := &header{line: line}
	for _, heading := range headings {
		h.columns = append(h.columns, understand(strings.TrimSpace(heading)))
	}
	said := f.given.ofColumns(columnFact)
	for _, name := range slices.Sorted(maps.Keys(said)) {
		if i := h.find(name); i >= 0 {
			c := &h.columns[i]
			as, _ := parseMeaning(said[name]) // Facts.Set has checked it
			c.meaning, c.unit, c.isRoundTrip, c.doubt = as.meaning, cmp.Or(as.unit, c.unit), as.isRoundTrip, saidByUser
		}
	}
	h.choose()
	return h
}

// choose picks one column for each meaning.
func (h *header) choose() {
	h.of = map[string]int{}
	for i, c := range h.columns {
		if other, taken := h.of[c.meaning]; !taken || c.doubt < h.columns[other].doubt {
			h.of[c.meaning] = i
		}
	}
	delete(h.of, unread)
}

// find is the column that a user means by a heading or a number from 1, or else -1.
func (h *header) find(name string) int {
	for _, matches := range []func(column) bool{
		func(c column) bool { return c.heading == name },
		func(c column) bool { return squeeze(c.heading) == squeeze(name) && squeeze(name) != "" },
	} {
		if i := slices.IndexFunc(h.columns, matches); i >= 0 {
			return i
		}
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(h.columns) {
		return number - 1
	}
	if i, ok := h.of[understand(name).meaning]; ok {
		return i
	}
	return -1
}

// name is what a user can call a column.
func (h *header) name(i int) string {
	if heading := h.columns[i].heading; heading != "" && !strings.Contains(heading, "=") && h.find(heading) == i {
		return heading
	}
	return strconv.Itoa(i + 1)
}

func (h *header) String() string {
	names := make([]string, len(h.columns))
	for i := range names {
		names[i] = strconv.Quote(h.name(i))
	}
	return strings.Join(names, ", ")
}

func (h *header) has(meaning string) bool {
	_, ok := h.of[meaning]
	return ok
}

// firstValue is the first column of times or rates that is read, or -1.
func (h *header) firstValue() int {
	first := -1
	for i, c := range h.columns {
		if c.isValue() && h.of[c.meaning] == i && (first < 0 || c.doubt == saidByUser && h.columns[first].doubt != saidByUser) {
			first = i
		}
	}
	return first
}

// isKnown reports whether it names a value and something else that is known.
func (h *header) isKnown() bool {
	return h.firstValue() >= 0 && len(h.of) >= 2 && !slices.ContainsFunc(h.columns, func(c column) bool { return isNumber(c.heading) })
}

// check refuses a header that leaves open which column has the measurements.
func (h *header) check() error {
	if h.firstValue() < 0 {
		return fmt.Errorf("which column has the measurements? The columns are %s. Say it as in %s. A time must be that of one call, or of one way in a ping-pong.%s",
			h, h.exampleOfValue(), h.hintOfHeadings())
	}
	for i, c := range h.columns {
		if first := h.of[c.meaning]; c.isValue() && i != first && c.doubt == h.columns[first].doubt {
			return fmt.Errorf("the columns %q and %q both hold a %s. Leave one out, as in %s%s",
				h.name(first), h.name(i), c.meaning, flag(columnFact, h.name(i), ignoredColumn), h.hintOfHeadings())
		}
	}
	return nil
}

// exampleOfValue has flags for the last column that may have the measurements. They keep the unit of its heading.
func (h *header) exampleOfValue() string {
	for i, c := range slices.Backward(h.columns) {
		if meaning := map[quantity]string{ofTime: timeColumn, ofRate: rateColumn}[quantityOf(c.unit)]; meaning != "" {
			return flag(columnFact, h.name(i), meaning)
		}
	}
	last := h.name(len(h.columns) - 1)
	return flag(columnFact, last, "time us") + ", or " + flag(columnFact, last, "rate MB/s")
}

// valueFor is the column that a benchmark is read from, or -1.
func (h *header) valueFor(s *Setup) int {
	meaning := timeColumn
	if s.IsStream() {
		meaning = rateColumn
	}
	for _, meaning := range []string{meaning, valueColumn} {
		if i, ok := h.of[meaning]; ok {
			return i
		}
	}
	return -1
}
