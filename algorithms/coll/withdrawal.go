package coll

import (
	"slices"

	"github.com/collsim/collsim/ranks"
)

// Withdrawal is a component that gives up some collectives of a communicator for
// good, in the middle of a job. Later calls go straight to the component below it.
type Withdrawal struct {
	Component   string
	Group       *ranks.Group
	Collectives []Collective
	Because     string
}

// Heed carries out the withdrawals that a call and its nested calls have caused, and
// reports whether any was new. The tables that were selected before stay as they are.
func (f *Framework) Heed(call *Call) (changed bool) {
	if w := call.Choice.Withdrawal; w != nil && !slices.ContainsFunc(f.withdrawals[w.Group], w.isLike) {
		f.withdrawals[w.Group], changed = append(f.withdrawals[w.Group], w), true
	}
	for _, nested := range call.Nested {
		changed = f.Heed(nested) || changed
	}
	return changed
}

func (w *Withdrawal) isLike(other *Withdrawal) bool {
	return w.Component == other.Component && slices.Equal(w.Collectives, other.Collectives)
}

// MayChange reports whether a call through the table may make a component withdraw.
func (t *Table) MayChange() bool {
	mayWithdraw := func(s Standing) bool { return s.module.MayWithdraw }
	return slices.ContainsFunc(t.Standings, mayWithdraw) || t.local != nil && t.local.MayChange()
}

// Withdrawn says why the component has given up a collective, or is "" if it has not.
func (s Standing) Withdrawn(k Collective) string {
	for _, w := range s.withdrawals {
		if w.Component == s.Component && slices.Contains(w.Collectives, k) {
			return w.Because
		}
	}
	return ""
}
