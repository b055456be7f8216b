package measured

import (
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/scenarios"
)

var (
	rowNumbers    = input.Pattern(`^(?:|x|unnamed\d+|index)$`)
	repeatNumbers = input.Pattern(`^(?:run|rep|repeat|repetition|trial|sample|iter|iteration)(?:id|no|nr|number)?$`)
	clockTime     = input.Pattern(`^\d+[-/.]\d+[-/.]\d+[ T_]\d+:\d\d`)
)

// understandByValues finds the columns whose values show what they are: the numbers of rows and of
// repeats, the times of day, and mappings of mpirun's.
func (f *file) understandByValues(h *header, records []record) {
	for i := range h.columns {
		c := &h.columns[i]
		all := func(is func(cell string) bool) bool {
			return len(records) > 0 && !slices.ContainsFunc(records, func(r record) bool { return !is(r.at(i)) })
		}
		switch name := squeeze(c.heading); {
		case c.meaning != unread:
		case rowNumbers().MatchString(name) && all(isNumber) && len(lists.GroupBy(records, func(r record) string { return r.at(i) })) == len(records),
			repeatNumbers().MatchString(name) && all(isNumber), all(clockTime().MatchString):
			c.meaning = ignoredColumn
		case !h.has(mapByFact) && f.given[mapByFact] == "" && !strings.Contains(name, "bind") && all(namesMapping):
			c.meaning, c.doubt = mapByFact, shownByValues
		}
		h.choose()
	}
}

// namesMapping wants the whole name, although mpirun takes its start.
func namesMapping(cell string) bool {
	cell = withoutLabel(mapByFact, cell)
	mapping, err := scenarios.ParseMapping(cell)
	return err == nil && strings.EqualFold(string(mapping), cell)
}
