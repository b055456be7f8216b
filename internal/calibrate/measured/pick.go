package measured

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim"
)

// pick removes the rows that the user's --where leaves out. It leaves alone a table that lacks the column.
func (f *file) pick(tables []*table) error {
	conditions := f.given.ofColumns(whereFact)
	for _, name := range slices.Sorted(maps.Keys(conditions)) {
		wanted := strings.Split(conditions[name], ",")
		var values []string
		columnOf := map[*header]int{}
		for _, h := range f.headers() {
			columnOf[h] = h.find(name)
		}
		for _, t := range tables {
			t.records = slices.DeleteFunc(t.records, func(r record) bool {
				value, has := t.stated[factName(name)]
				if i := columnOf[r.header]; i >= 0 {
					value, has = r.at(i), true
				}
				if has {
					values = append(values, value)
				}
				return has && value != conditions[name] && !slices.ContainsFunc(wanted, func(w string) bool { return isSame(w, value) })
			})
		}
		for _, w := range wanted {
			if values != nil && !slices.ContainsFunc(values, func(value string) bool { return isSame(w, value) || value == conditions[name] }) {
				return fmt.Errorf("no row has %q as its %s; there are %s", w, name, someOf(values))
			}
		}
	}
	return nil
}

// isSame reports whether two texts are one value, as 4096 and 4KiB are.
func isSame(a, b string) bool {
	if a == b {
		return true
	}
	sizeA, errA := sim.ParseBytes(a)
	sizeB, errB := sim.ParseBytes(b)
	return errA == nil && errB == nil && sizeA == sizeB || benchmarkName(document.Canonical(a)) == benchmarkName(document.Canonical(b))
}

// someOf lists the first few different values.
func someOf(values []string) string {
	const most = 6
	var shown []string
	for _, value := range values {
		if shown = lists.AppendNew(shown, strconv.Quote(value)); len(shown) > most {
			return strings.Join(shown[:most], ", ") + " and more"
		}
	}
	return strings.Join(shown, ", ")
}
