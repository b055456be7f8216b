package coll

import (
	"fmt"
	"slices"
)

// This file is how one version of a library differs from the shared algorithms.

// Variants has, for an algorithm of the shared code, the form that one version
// has in its place. That form runs however the algorithm was chosen, and in
// whichever component.
type Variants map[*Algorithm]*Algorithm

// Bug is a valid call that one version gets wrong. The call runs as was intended, with a warning.
type Bug struct {
	Collective  Collective
	Nonblocking bool
	// Algorithm, if not nil, is the only one that has the bug.
	Algorithm *Algorithm
	Affects   func(Shape) bool
	// Effect follows the version's name, as in "hangs on an empty block".
	Effect string
}

// BugOf is a bug that comes with choosing an algorithm, or nil.
func (l *Library) BugOf(a *Algorithm) *Bug {
	if at := slices.IndexFunc(l.Bugs, func(b Bug) bool { return b.Algorithm == a }); at >= 0 {
		return &l.Bugs[at]
	}
	return nil
}

// asInVersion makes a component's server answer as the library's version does.
func (t *Table) asInVersion(k Collective, server Server) Server {
	f, nonblocking := t.framework, t.isTwin
	return func(s Shape) Choice {
		choice := server(s)
		if variant := f.library.Variants[choice.Algorithm]; variant != nil {
			choice.Algorithm, choice.Run = variant, variant.Run
		}
		if a := choice.Algorithm; a.IsFlawed(t.group, s) {
			f.env.Warn(fmt.Sprintf("%s in %s %s; collsim does the same", a.CallName(), f.library.Title, a.Flaw.Effect))
		}
		for _, bug := range f.library.Bugs {
			hasBug := bug.Collective == k && bug.Nonblocking == nonblocking && (bug.Algorithm == nil || bug.Algorithm == choice.Algorithm)
			if hasBug && bug.Affects(s) {
				f.env.Warn(fmt.Sprintf("%v in %s %s; here it runs as was intended", k.CallName(nonblocking), f.library.Title, bug.Effect))
			}
		}
		return choice
	}
}
