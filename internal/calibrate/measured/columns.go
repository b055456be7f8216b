package measured

import (
	"slices"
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
	resultWord = input.Pattern(`(?i)(?:^|\PL)(?:latency|lat|time|bandwidth|bw|throughput|` + centreWords + `|min|std|stdd?ev|sd|variance|p\d\d|\d\d%)(?:$|\PL)`)
	// centreAtEnd hides the unit before it, as in time_us_mean.
	centreAtEnd = input.Pattern(`(?i)^(.*\pL.*?[^\pL\d])(` + centreWords + `)\PL*$`)
	roundTrip   = input.Pattern(`^(` + centreWords + `)?(?:rtt|roundtrip)(?:` + timeWords + `)?(` + centreWords + `)?$`)
)

func squeeze(name string) string { return punctuation().ReplaceAllString(strings.ToLower(name), "") }

// column is one column of a table.
type column struct {
	heading, meaning, unit string
	// doubt orders the columns that could have one meaning: the least is read.
	doubt int
	// statistic is avg or max, if the heading says.
	statistic string
	// isRoundTrip: the time is that of a ping-pong's way there and back.
	isRoundTrip bool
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
	words, unit := cutUnit(centreAtEnd().ReplaceAllString(heading, "$2 $1"))
	c, name, of := column{heading: heading, unit: unit}, squeeze(filler().ReplaceAllString(words, "")), quantityOf(unit)
	if roundTrip().MatchString(name) {
		name, c.isRoundTrip = roundTrip().ReplaceAllString(name, "${1}time$2"), true
	}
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
		if c.isRoundTrip {
			c.doubt += 15 // a one-way time beside it is read first
		}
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
	case of == ofRate || of == ofTime && isPerSecond || resultWord().MatchString(spaceWords(words)) && of != ofSize:
		c.meaning = resultColumn
	}
	return c
}

// parseMeaning reads what a user says of a column: a name, and perhaps a unit, as in "time (ms)".
func parseMeaning(said string) (column, error) {
	meanings := []string{timeColumn, rateColumn, ignoredColumn}
	for _, fact := range GivenFacts() {
		if !fact.OfColumn && fact.Name != decimalFact && fact.Name != headingsFact {
			meanings = append(meanings, fact.Name)
		}
	}
	words, unit := cutUnit(said)
	if i := slices.IndexFunc(meanings, func(meaning string) bool { return squeeze(meaning) == squeeze(words) }); i >= 0 {
		return column{meaning: meanings[i], unit: unit}, nil
	}
	if c := understand(said); c.meaning != unread && slices.Contains(meanings, c.meaning) {
		return c, nil
	}
	return column{}, suggest.Unknown("meaning", said, append(meanings, "round-trip"))
}
