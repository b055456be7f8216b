package libnbc

import "github.com/collsim/collsim/algorithms/coll"

// Some schedules give a round of its own to the copy of the input that they start with.
// Only the first round is posted at the start, so such a call sends nothing until it
// next makes progress. The copy comes before all messages either way, so it can
// stay in the shared code, after an empty round.

func afterCopyRound(run coll.Func) coll.Func {
	return func(c coll.Comm, a coll.Args) {
		c.EndRound()
		run(c, a)
	}
}

// afterCopyRoundUnlessInPlace is for a schedule that has nothing to copy in place.
func afterCopyRoundUnlessInPlace(run coll.Func) coll.Func {
	return func(c coll.Comm, a coll.Args) {
		if !a.InPlace {
			c.EndRound()
		}
		run(c, a)
	}
}
