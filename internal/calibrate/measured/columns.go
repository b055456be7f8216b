package measured

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/suggest"
)

// What a column can mean, beside a fact.
const (
	unread        = ""
	timeColumn    = "time"
	rateColumn    = "rate"
	ignoredColumn = "ignore"
	// valueColumn holds times or rates, as the benchmark needs.
	valueColumn = "value"
	// resultColumn is a further result, such as a minimum. Repeats differ in it, as in their times.
	resultColumn = "result"
	// sentColumn is the bytes of a derived datatype, without its gaps.
	sentColumn = "sent"
)

// columnNames has what people call each column, without case, punctuation or unit. Of two columns, the earlier name wins.
var columnNames = map[string][]string{
	sizeFact:        {"messagesize", "msgsize", "message", "msg", "size", "messagelength", "msglen", "length"},
	benchmarkFact:   {"collective", "benchmark", "operation"},
	algorithmFact:   {"algorithm", "algo", "alg"},
	segmentFact:     {"segmentsize", "segsize", "segment"},
	fanoutFact:      {"fanout", "chainfanout"},
	radixFact:       {"radix"},
	maxRequestsFact: {"maxrequests"},
	componentFact:   {"component"},
	datatypeFact:    {"datatype"},
	ranksFact:       {"ranks", "processes", "np", "nptotal", "nprocs", "procs", "nranks", "ntasks", "numranks", "numprocs", "numprocesses"},
	nodesFact:       {"nodes", "nnodes", "numnodes"},
	perNodeFact:     {"rankspernode", "ppn", "taskspernode", "ntaskspernode"},
	mapByFact:       {"mapby", "mapping"},
	statisticFact:   {"statistic"},
	levelFact:       {"level"},
	pairsFact:       {"pairs"},
	windowFact:      {"window", "windowsize"},
	valueColumn:     {"value"},
	sentColumn:      {"transmitsize"},
	resultColumn:    {"iterations", "iters", "repetitions", "validation", "defects", "messages", "messagerate", "msgrate"},
}

const (
	timeWords   = `latency|lat|time|t|duration|elapsed`
	rateWords   = `bandwidth|bw|throughput|rate`
	centreWords = `avg|average|mean|median|max`
)

var (
	punctuation = input.Pattern(`[^\pL\d]+`)
	// filler is a word that says nothing: R puts X before a name, and "in" comes before a unit.
	filler    = input.Pattern(`(?i)^X\.|\PLin\PL*$|one\PL?way`)
	valueName = input.Pattern(`^(` + centreWords + `)?(?:(` + timeWords + `)|(` + rateWords + `))?(` + centreWords + `)?$`)
	// resultWord marks the name of a result that is not the one to read.
	resultWord = input.Pattern(`(?i)(?:^|\PL)(?:latency|lat|time|bandwidth|bw|throughput|` + centreWords + `|min|std|stdd?ev|sd|variance|p\d\d)(?:$|\PL)`)
	rowNumbers = input.Pattern(`^(?:|x|unnamed\d+|index)$`)
)

func squeeze(name string) string { return punctuation().ReplaceAllString(strings.ToLower(name), "") }

// column is one column of a table.
type column struct {
	heading, meaning, unit string
	// doubt orders the columns that could have one meaning: the least is read.
	doubt int
	// statistic is avg or max, if the heading says.
	statistic string
}

// The doubt of a meaning that does not come from the heading.
const (
	saidByUser    = -1
	shownByValues = 100
)

func (c *column) isValue() bool {
	return c.meaning == timeColumn || c.meaning == rateColumn || c.meaning == valueColumn
}

func (c *column) isResult() bool { return c.isValue() || c.meaning == resultColumn }

// isWhole reports whether it counts single things, and not kilobytes, say.
func (c *column) isWhole() bool { return !c.isResult() && isByte(c.unit) }

// understand finds what a heading means.
func understand(heading string) column {
	words, unit := cutUnit(heading)
	c, name, of := column{heading: heading, unit: unit}, squeeze(filler().ReplaceAllString(words, "")), quantityOf(unit)
	if unit == "" {
		c.doubt = 10
	}
	if name == "" && len(unit) < 2 {
		return c
	}
	if name == "" && of == ofSize || (name == "n" || name == "num") && of == ofSize {
		c.meaning = sizeFact
		return c
	}
	if match := valueName().FindStringSubmatch(name); match != nil && of != ofSize {
		centre := match[1] + match[4]
		c.meaning, c.statistic = timeColumn, map[string]string{"avg": "avg", "max": "max"}[centre]
		if of == ofRate || match[3] != "" {
			c.meaning = rateColumn
		}
		c.doubt += map[string]int{"": 1, "median": 20, "max": 40}[centre]
		return c
	}
	for meaning, names := range columnNames {
		if i := slices.Index(names, name); i >= 0 && (of == noQuantity || of == ofSize || meaning == valueColumn) {
			c.meaning, c.doubt = meaning, c.doubt+i
			return c
		}
	}
	switch isPerSecond := strings.Contains(heading, "/") || strings.HasPrefix(name, "msg") || strings.HasPrefix(name, "message"); {
	case strings.HasSuffix(name, "unit") || strings.HasSuffix(name, "units"):
		c.meaning = unitFact
	case of == ofRate || of == ofTime && isPerSecond || resultWord().MatchString(wordEnd().ReplaceAllString(words, "$1$3 $2$4")) && of != ofSize:
		c.meaning = resultColumn
	}
	return c
}

// parseMeaning reads what a user says of a column: a name, and perhaps a unit, as in "time (ms)".
func parseMeaning(said string) (meaning, unit string, err error) {
	meanings := []string{timeColumn, rateColumn, ignoredColumn}
	for _, fact := range GivenFacts() {
		if !fact.OfColumn && fact.Name != decimalFact {
			meanings = append(meanings, fact.Name)
		}
	}
	words, unit := cutUnit(said)
	if i := slices.IndexFunc(meanings, func(meaning string) bool { return squeeze(meaning) == squeeze(words) }); i >= 0 {
		return meanings[i], unit, nil
	}
	if c := understand(said); c.meaning != unread && slices.Contains(meanings, c.meaning) {
		return c.meaning, c.unit, nil
	}
	return "", "", suggest.Unknown("meaning", said, meanings)
}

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
			meaning, unit, _ := parseMeaning(said[name]) // Facts.Set has checked it
			c.meaning, c.unit, c.doubt = meaning, cmp.Or(unit, c.unit), saidByUser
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
		last := h.name(len(h.columns) - 1)
		return fmt.Errorf("which column has the measurements? The columns are %s. Say it as in %s, or %s",
			h, flag(columnFact, last, "time us"), flag(columnFact, last, "rate MB/s"))
	}
	for i, c := range h.columns {
		if first := h.of[c.meaning]; c.isValue() && i != first && c.doubt == h.columns[first].doubt {
			return fmt.Errorf("the columns %q and %q both hold a %s. Leave one out, as in %s", h.name(first), h.name(i), c.meaning, flag(columnFact, h.name(i), ignoredColumn))
		}
	}
	return nil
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
