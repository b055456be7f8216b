// Package suggest finds the valid name that a user probably meant.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// listLimit is the most names that an error lists in full.
const listLimit = 12

// Nearest is the valid name that takes the fewest edits to reach. Leaving out
// whole words, as in "linear" for "basic_linear", counts as one and a half.
func Nearest(name string, valid []string) string {
	typed := strings.ToLower(name[:min(len(name), 100)])
	edits := func(other string) float64 {
		count := float64(levenshtein.ComputeDistance(typed, other))
		if strings.Contains("_"+other+"_", "_"+typed+"_") {
			return min(count, 1.5)
		}
		return count
	}
	return slices.MinFunc(valid, func(a, b string) int { return cmp.Compare(edits(a), edits(b)) })
}

// Unknown is the error for a name that is not among the valid ones. What says
// what kind of name it is, such as "datatype".
func Unknown(what, name string, valid []string) error {
	if runes := []rune(name); len(runes) > 80 {
		name = string(runes[:80]) + "…"
	}
	switch {
	case len(valid) == 0:
		return fmt.Errorf("unknown %s %q: there are none", what, name)
	case len(valid) == 1 || len(valid) > listLimit:
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, Nearest(name, valid))
	}
	return fmt.Errorf("unknown %s %q; did you mean %q? (one of %s)", what, name, Nearest(name, valid), strings.Join(valid, ", "))
}
