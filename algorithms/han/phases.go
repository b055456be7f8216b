package han

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// This file is how han finds the component and the algorithm of each phase.

func (m *module) inTwoLevels(f *form, s coll.Shape, t coll.Tuning, why string) coll.Choice {
	choice := coll.Choose(f.Algorithm, s, t, why)
	if f.Knobs&coll.SegmentSize == 0 {
		choice.Tuning.SegmentSize = 0
	}
	if choice.OnParts, choice.Err = m.preferred(f); choice.Err != nil {
		return choice
	}
	segments := base.SegmentsOf(s.Count, s.Type, choice.Tuning.SegmentSize)
	c := call{count: s.Count, segment: segments.Length(), segments: segments.Count(), nodes: int64(m.nodes), q: int64(m.most)}
	for _, p := range f.phases(c) {
		served, err := m.serve(p, s, choice.OnParts)
		if err != nil {
			choice.Err = err
			return choice
		}
		if choice.Phases = append(choice.Phases, served); served.Err != nil {
			choice.Err = cmp.Or(choice.Err, fmt.Errorf("its %v %v: %w", p.collective, p.level, served.Err))
		}
	}
	m.addBugs(&choice, c)
	return choice
}

// preferred is the components that go first on an algorithm's parts.
func (m *module) preferred(f *form) (coll.Preferred, error) {
	if f.parts == pickedByLevel && m.PicksOnParts {
		return coll.Preferred{Node: ComponentName, Across: ComponentName}, nil
	} else if f.parts == pickedByLevel {
		return coll.Preferred{}, nil
	}
	var picked [2]string
	for i, level := range bothLevels {
		parameter := moduleParameter(f.Collective, level)
		number, _ := m.module(parameter)
		if number < 0 || number >= len(modules) {
			return coll.Preferred{}, fmt.Errorf("%s crashes %s: %s", m.setting(parameter), m.Library, moduleAdvice(level))
		}
		if picked[i] = modules[number].At(level); picked[i] == adapt && m.adaptWouldServe(f.Calls...) {
			return coll.Preferred{}, adaptError(f.Collective, m.setting(parameter))
		}
	}
	return coll.Preferred{Node: picked[0], Across: picked[1]}, nil
}

// serve is how a phase is served on rank 0's part.
func (m *module) serve(p phase, whole coll.Shape, preferred coll.Preferred) (*coll.Choice, error) {
	table, err := m.comm.Part(ComponentName, p.level, preferred.At(p.level))
	if err != nil {
		return nil, err
	}
	s := coll.Shape{Ranks: table.Group().Size(), Count: p.count, Type: whole.Type, InPlace: p.collective == coll.Allreduce}
	if p.collective.Reduces() {
		s.Op = whole.Op
	}
	if p.inFlight {
		table = table.Nonblocking()
	}
	return table.Choose(p.collective, s), nil
}

// adapt is a component that han can name, and that collsim lacks.
const adapt = "adapt"

func (m *module) adaptWouldServe(collectives ...coll.Collective) bool {
	isLoaded := coll.ReadList(m.MCA).Allows(adapt) && m.MCA.Int("coll_adapt_priority") >= 0
	return isLoaded && (slices.Contains(collectives, coll.Bcast) || slices.Contains(collectives, coll.Reduce))
}

func adaptError(k coll.Collective, setting string) error {
	return fmt.Errorf("with %s Open MPI would use adapt for %v, which collsim does not model; remove that setting", setting, k)
}
