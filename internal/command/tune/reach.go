package tune

import (
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/internal/lists"
)

// reached lists the other series whose rules may steer a call inside a trial. Each is
// for fewer ranks than the caller, or for a collective that calls no others, so none waits for itself.
func (s *Search) reached(own *series, t *trial) []*series {
	w := walk{Search: s, own: own, library: t.scenario.LibraryOrDefault()}
	w.visit(own.collective, own.ranks, t.parts)
	if t.loopsOnBarrier() {
		w.visit(coll.Barrier, t.scenario.Ranks, t.partsOfWorld)
	}
	return slices.DeleteFunc(w.found, func(other *series) bool { return other == nil || other == own })
}

type walk struct {
	*Search
	own     *series
	library *coll.Library
	found   []*series
}

// visit follows a call on a communicator that han may split into parts of some sizes.
func (w *walk) visit(k coll.Collective, ranks int, parts []int) {
	w.found = lists.AppendNew(w.found, w.covering(k, ranks))
	for _, called := range calledBy(w.own.menu.Algorithms(k)) {
		w.visit(called, ranks, parts)
	}
	for _, size := range parts {
		for _, called := range calledBy(w.library.Component(han.ComponentName).AlgorithmsOf(k)) {
			w.visit(called, size, nil)
		}
	}
}

// covering is the series whose rules apply on a communicator, or nil.
func (s *Search) covering(k coll.Collective, ranks int) *series {
	for _, series := range s.series {
		if series.collective == k && series.ranks <= ranks && ranks < series.ranksBelow {
			return series
		}
	}
	return nil
}

// calledBy lists the collectives with rules that some algorithms call.
func calledBy(algorithms []*coll.Algorithm) (called []coll.Collective) {
	for _, a := range algorithms {
		called = lists.AppendNew(called, nested(a)...)
	}
	return called
}
