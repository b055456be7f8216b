package measured

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// labels has, for each fact, what finds a value beside the fact's own name, as in "np=4", "4 ranks" and "--map-by node".
var labels = sync.OnceValue(func() map[string]*regexp.Regexp {
	patterns := map[string]*regexp.Regexp{}
	for fact, names := range columnNames {
		if fact == mapByFact {
			names = append(slices.Clone(names), "by")
		}
		var spellings []string
		for _, name := range names {
			spellings = append(spellings, strings.Join(strings.Split(name, ""), `[ _-]?`))
		}
		slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) })
		name := `(?:` + strings.Join(spellings, "|") + `)`
		patterns[fact] = regexp.MustCompile(`(?i)^-*` + name + `[ _=:.-]*([\pL\d].*)$|^(\d+)[ _.-]*` + name + `$`)
	}
	return patterns
})

// withoutLabel is the value in a text that may also name its fact.
func withoutLabel(fact, text string) string {
	if pattern := labels()[fact]; pattern != nil && !isDigits(text) {
		return pattern.ReplaceAllString(text, "$1$2")
	}
	return text
}

// removeLabels leaves only the values in the cells that give facts.
func (h *header) removeLabels(records []record) {
	for _, fact := range cellFacts {
		i, ok := h.of[fact]
		if !ok {
			continue
		}
		var values memo[string]
		for _, r := range records {
			r.cells[i], _ = values.parse(r.at(i), func(text string) (string, error) { return withoutLabel(fact, text), nil })
		}
	}
}
