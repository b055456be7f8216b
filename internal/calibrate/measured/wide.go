package measured

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/suggest"
)

// A wide table has a column of measurements for each value of a fact, which stands in its heading:
//
//	size,binomial,chain
//	8,1.5,2.5

var (
	// valueWord is what such a heading may have beside the value, as in "Time binomial (us)". R puts X before a number.
	valueWord  = input.Pattern(`(?i)(?:^|[^\pL\d])(?:` + timeWords + `|` + rateWords + `|avg|average|mean)(?:$|[^\pL\d])|^X(\d)`)
	unitWord   = input.Pattern(`(?i)\PL(` + rateUnits + `|` + timeUnits + `)(?:$|[^\pL\d])`)
	spreadWord = input.Pattern(`(?i)(?:^|\PL)(?:min|max|median|std|stdd?ev|sd|variance)(?:$|\PL)`)
)

// mostCells bounds the memory of a table that is unfolded.
const mostCells = 20 * MaxRows

// wideColumns lists the columns that may be those of a wide table.
func (h *header) wideColumns() (wide []int) {
	for i, c := range h.columns {
		isKnownResult := slices.Contains(columnNames[resultColumn], squeeze(c.heading)) || spreadWord().MatchString(c.heading)
		if c.heading != "" && (c.meaning == unread || c.isResult()) && !isKnownResult {
			wide = append(wide, i)
		}
	}
	return wide
}

func (h *header) hintOfHeadings() string {
	if len(h.wideColumns()) < 2 || len(h.of) == 0 {
		return ""
	}
	return "\nIf several columns have measurements, say what their headings are, as in --headings algorithm, --headings size or --headings run"
}

// unfold makes a record of each measurement in a wide table. The heading, the value and its unit are its last cells.
func (f *file) unfold(h *header, records []record) (*header, []record, error) {
	fact := factName(f.given[headingsFact])
	if valid := append(slices.Clone(cellFacts), runFact); !slices.Contains(valid, fact) {
		return h, nil, fmt.Errorf("--headings: %w", suggest.Unknown("fact", fact, valid))
	}
	wide := slices.DeleteFunc(h.wideColumns(), func(i int) bool { // a column of words says how the row was run
		return !slices.ContainsFunc(records, func(r record) bool { return isNumber(r.at(i)) })
	})
	if len(wide) < 2 { // the flag is for other files
		return h, records, nil
	}
	if i, ok := h.of[fact]; ok {
		return h, nil, fmt.Errorf("the headings cannot be the %s, since the column %q holds that", fact, h.name(i))
	}
	if i, ok := h.of[sizeFact]; ok && slices.ContainsFunc(h.columns[i+1:], func(c column) bool { return c == h.columns[i] }) {
		return h, nil, errors.New("several tables stand side by side, each with its own sizes; put them below each other")
	}
	long := &header{line: h.line, columns: slices.Clone(h.columns)}
	var labels, units []string
	for _, i := range wide {
		label, unit := splitWideHeading(fact, h.columns[i])
		labels, units, long.columns[i].meaning = append(labels, label), append(units, unit), ignoredColumn
	}
	withoutUnit := h.name(wide[max(slices.Index(units, ""), 0)])
	long.columns = append(long.columns,
		column{heading: "(headings)", meaning: fact}, column{heading: withoutUnit, meaning: valueColumn}, column{meaning: unitFact})
	long.choose()
	if len(wide)*len(records)*len(long.columns) > mostCells {
		return h, nil, fmt.Errorf("%d columns of %d rows are too many for --headings; write one row for each measurement", len(wide), len(records))
	}
	var unfolded []record
	for _, r := range records {
		for k, i := range wide {
			unfolded = append(unfolded, record{r.line, long, append(slices.Clone(r.cells[:len(h.columns)]), labels[k], r.at(i), units[k])})
		}
	}
	return long, unfolded, nil
}

// splitWideHeading finds the fact's value in a heading, and the unit of the measurements below it.
func splitWideHeading(fact string, c column) (value, unit string) {
	value = spaceWords(c.heading)
	if at := unitWord().FindStringSubmatchIndex(value); at != nil {
		value, unit = value[:at[2]]+value[at[3]:], value[at[2]:at[3]]
	}
	if quantityOf(c.unit) != ofSize { // it may stand in a row of its own, or the user may have said it
		unit = cmp.Or(c.unit, unit)
	}
	if fact == runFact {
		return c.heading, unit
	}
	for valueWord().MatchString(value) {
		value = valueWord().ReplaceAllString(value, " $1")
	}
	return strings.Trim(value, " _.()[]"), unit
}
