package tune

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
)

// series is the trials of one collective on communicators of one size: a band of the rules file.
type series struct {
	collective        coll.Collective
	ranks, ranksBelow int
	menu              tuned.Menu // of the library that has the fewest algorithms for it
	libraries         []*coll.Library
	cells             []*cell // by size

	lock      sync.Mutex
	solutions map[bool]*solution // by whether operations are known to be commutative
	times     map[runKey]outcome
	spent     results.TuningEffort
}

// runsOn narrows the candidates to those that a library has.
func (s *series) runsOn(library *coll.Library) {
	menu := tuned.OptionsOf(library).Menu
	if s.menu == nil || len(menu.Algorithms(s.collective)) < len(s.menu.Algorithms(s.collective)) {
		s.menu = menu
	}
	s.libraries = lists.AppendNew(s.libraries, library)
}

func (s *series) cellOf(size sim.Bytes) *cell {
	at, found := slices.BinarySearchFunc(s.cells, size, func(c *cell, size sim.Bytes) int { return cmp.Compare(c.size, size) })
	if !found {
		s.cells = slices.Insert(s.cells, at, &cell{size: size})
	}
	return s.cells[at]
}

// turn puts the series that others wait for before those that wait.
func (s *series) turn() int {
	switch {
	case s.collective == coll.Barrier || s.collective.Rooted():
		return 0
	case calledBy(s.menu.Algorithms(s.collective)) == nil:
		return 1
	}
	return 2
}

// ownTrials lists the trials that are steps of the scenario, and not parts of han's.
func (s *series) ownTrials() (own []*trial) {
	for _, c := range s.cells {
		for _, t := range c.trials {
			if t.part == coll.Unsplit {
				own = append(own, t)
			}
		}
	}
	return own
}

func (s *series) hasParts() bool {
	return slices.ContainsFunc(s.cells, func(c *cell) bool {
		return slices.ContainsFunc(c.trials, func(t *trial) bool { return t.part != coll.Unsplit })
	})
}

// band is some rules for the communicators that the series covers.
func (s *series) band(rules []results.TunedRule) *results.Tuning {
	return &results.Tuning{Collective: s.collective.String(), Ranks: s.ranks, RanksBelow: s.ranksBelow, Rules: rules}
}

// loopsOnBarrier reports whether a barrier, which has rules too, separates a trial's calls.
func (t *trial) loopsOnBarrier() bool {
	return t.scenario.Measure == scenarios.OSU && t.step().Collective != coll.Barrier
}

func (s *series) placements() []string {
	all := []string{}
	for _, t := range s.ownTrials() {
		all = lists.AppendNew(all, t.placement)
	}
	return all
}

func (s *series) warnings() []string {
	if all := s.placements(); len(all) > 1 {
		return []string{fmt.Sprintf("a rules file is good for one placement, as it sees only ranks and sizes; the rules for %d ranks are a compromise between: %s",
			s.ranks, strings.Join(all, "; "))}
	}
	return nil
}

func (s *series) describe(options Options, chosen, unrestricted *solution) *results.Tuning {
	s.lock.Lock()
	defer s.lock.Unlock()
	r := s.band(chosen.rules)
	r.Placements, r.Libraries, r.Points = s.placements(), lists.Names(s.libraries), []results.TunedPoint{}
	r.Objective, r.Commutative, r.Effort = "max", options.Commutative, s.spent
	if options.Average {
		r.Objective = "avg"
	}
	for _, setting := range s.cells[0].trials[0].scenario.MCA {
		if strings.Contains(setting.Name, "coll") {
			r.MCA = append(r.MCA, setting.Name+"="+setting.Value)
		}
	}
	for _, c := range s.cells {
		for _, t := range c.trials {
			point := results.TunedPoint{Point: t.point, Size: t.size, Default: chosen.before[t], Tuned: chosen.after[t], HanOff: chosen.hanOff[t]}
			point.Margin, point.TooClose = chosen.judgements[t].margin, chosen.judgements[t].tooClose
			if unrestricted != nil {
				point.IfCommutative = new(unrestricted.after[t])
			}
			if point.Level = t.part.String(); t.part == coll.Unsplit {
				r.Points, r.Mappings = append(r.Points, point), lists.AppendNew(r.Mappings, s.mappingOf(t))
			} else {
				r.Parts = append(r.Parts, point)
			}
		}
	}
	return r
}
