package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// MaxRanks is the limit on the ranks of a scenario.
const MaxRanks = ranks.MaxRanks

// Validate returns an error unless every step is a call that MPI allows.
func (s *Scenario) Validate() error {
	switch {
	case s.Ranks < 1 || s.Ranks > MaxRanks:
		return fmt.Errorf("there are %d ranks, but a scenario has from 1 to %d", s.Ranks, MaxRanks)
	case s.Machine.Node.Cores() < 1:
		return errors.New("the machine has no cores; start from machine.Default()")
	case s.RanksPerNode < 0:
		return errors.New("ranks_per_node is negative")
	case len(s.Steps) == 0:
		return errors.New("there are no steps")
	case s.Iterations < 0 || s.Iterations > MaxIterations:
		return fmt.Errorf("there are %d iterations, but a scenario has from 1 to %d", s.Iterations, MaxIterations)
	}
	if err := validateNoise(s.Noise, s.Ranks); err != nil {
		return err
	}
	var contexts ranks.Contexts
	groups := map[string][]*ranks.Group{"": Communicator{}.Groups(&contexts, s.Ranks)}
	names := slices.Sorted(maps.Keys(s.Communicators))
	for _, name := range names {
		if err := s.Communicators[name].validate(s.Ranks); err != nil {
			return fmt.Errorf("communicator %s: %w", name, err)
		}
		groups[name] = s.Communicators[name].Groups(&contexts, s.Ranks)
	}
	for i := range s.Steps {
		step := &s.Steps[i]
		var err error
		switch {
		case step.IsCompute && (step.Compute < 0 || step.Compute >= sim.Horizon):
			err = fmt.Errorf("a time of %s is out of range", step.Compute)
		case !step.IsCall():
		case groups[step.Comm] == nil:
			err = suggest.Unknown("communicator", step.Comm, names)
		default:
			err = step.validate(s.Ranks, groups[step.Comm])
		}
		if err != nil {
			return step.Blame(i, err)
		}
	}
	return s.validateWaits()
}

// Blame starts an error with the step's place in its file, or else with its number.
func (s *Step) Blame(index int, err error) error {
	return fmt.Errorf("%s: %w", cmp.Or(s.Where, fmt.Sprintf("step %d", index+1)), err)
}

func (s *Step) validate(size int, groups []*ranks.Group) error {
	for _, check := range []func(int, []*ranks.Group) error{s.validateCall, s.validateRoot, s.validateCounts, s.validateBlocks, s.validateInput} {
		if err := check(size, groups); err != nil {
			return err
		}
	}
	return nil
}

// AllowsInPlace reports whether MPI has an in-place form of a collective.
func AllowsInPlace(k coll.Collective) bool {
	return k != coll.Barrier && k != coll.Bcast && !k.Neighbourly()
}

func (s *Step) validateCall(_ int, groups []*ranks.Group) error {
	switch k := s.Collective; {
	case k > coll.NeighborAlltoallw || s.Type > data.DoubleInt || s.Op > data.Affine:
		return errors.New("the collective, the datatype or the operation does not exist")
	case k.Neighbourly() && !k.AppliesTo(groups[0]):
		return fmt.Errorf("%s needs neighbours: define a cart or a graph under communicators, and name it in comm", k)
	case !k.AppliesTo(groups[0]):
		return fmt.Errorf("MPI does not define %s on an intercommunicator", k)
	case s.InPlace && !AllowsInPlace(k):
		return fmt.Errorf("MPI has no in_place form of %s", k)
	case s.InPlace && groups[0].IsInter():
		return errors.New("MPI does not allow in_place on an intercommunicator")
	case k.Reduces() && !s.Op.Accepts(s.Type):
		fitting := slices.DeleteFunc(data.Types(), func(t data.Type) bool { return !s.Op.Accepts(t) })
		return fmt.Errorf("the operation %s is not defined on %s, only on %v", s.Op, s.Type, fitting)
	}
	return nil
}

func (s *Step) validateRoot(_ int, groups []*ranks.Group) error {
	if !s.Collective.Rooted() {
		return nil
	}
	for _, g := range groups {
		switch _, isMember := g.RankOf(s.Root); {
		case g.IsInter() && isMember:
			return nil
		case !g.IsInter() && (s.Root < 0 || s.Root >= g.Size()):
			return fmt.Errorf("root %d is out of range: the communicator's ranks are 0 to %d", s.Root, g.Size()-1)
		}
	}
	if groups[0].IsInter() {
		return fmt.Errorf("root %d is on neither side of the intercommunicator", s.Root)
	}
	return nil
}

func (s *Step) validateCounts(size int, groups []*ranks.Group) error {
	k, rows := s.Collective, s.Matrix
	switch {
	case s.Shared && (!k.ReducesAndScatters() || s.Counts != nil):
		return errors.New("only the count of a reduce-scatter can be shared")
	case s.Counts == nil && s.Matrix == nil:
	case !k.Varies():
		return fmt.Errorf("%s has the same length on every rank, so it takes count or size, not counts", k)
	case k.Flow() == coll.Exchanging && s.Counts != nil:
		return fmt.Errorf("%s takes a list of counts for each rank, as counts[source][destination]", k)
	case k.Flow() != coll.Exchanging && s.Matrix != nil:
		return fmt.Errorf("%s takes one count for each rank, not a list for each", k)
	case s.Counts != nil:
		rows = [][]int64{s.Counts}
	case len(rows) != size:
		return onePerRank("counts", "rows", len(rows), size)
	}
	least, most := s.Count, s.Count
	for _, row := range rows {
		if err := onePerRank("counts", "counts in a row", len(row), size); err != nil {
			return err
		}
		least, most = min(least, slices.Min(row)), max(most, slices.Max(row))
	}
	if least < 0 {
		return errors.New("a count is negative")
	}

	// The buffers of all ranks together bound every total that a run adds up.
	blocks := 0.0
	for _, g := range groups {
		blocks += float64(g.Size()) * float64(s.blocksPerRank(g))
	}
	if float64(most)*float64(s.Type.Size())*blocks > float64(sim.MaxBytes) {
		return fmt.Errorf("the buffers of all ranks add up to more than the limit of %s", sim.MaxBytes)
	}
	return nil
}

// blocksPerRank is the most blocks that a buffer has.
func (s *Step) blocksPerRank(g *ranks.Group) int {
	graph, _ := g.Topology().(ranks.Graph)
	switch k := s.Collective; {
	case k.Flow() == coll.Whole || s.Shared:
		return 1
	case k.Neighbourly() && graph == nil:
		return len(g.Topology().Neighbours(0))
	case k.Neighbourly():
		return max(1, len(slices.MaxFunc(graph, func(a, b []int) int { return len(a) - len(b) })))
	}
	return max(g.Size(), g.Peers().Size())
}

// validateBlocks checks that what one rank sends is what another expects.
func (s *Step) validateBlocks(size int, groups []*ranks.Group) error {
	for _, g := range groups {
		if s.Shared && s.Collective == coll.ReduceScatterBlock && s.Count%int64(g.Size()) != 0 {
			return fmt.Errorf("reduce_scatter_block cannot share %d elements equally among %d ranks; its size is that of the whole vector", s.Count, g.Size())
		}
		if g.IsInter() && s.Collective.ReducesAndScatters() && s.total(g) != s.total(g.Peers()) {
			return fmt.Errorf("the two sides of a %s must receive equal totals, but these are %d and %d elements", s.Collective, s.total(g), s.total(g.Peers()))
		}
		for rank := 0; s.Matrix != nil && rank < g.Size(); rank++ {
			source, talks := g.WorldRank(rank), make([]bool, size)
			for peer := range s.peers(g, rank) {
				talks[peer] = true
			}
			for target, count := range s.Matrix[source] {
				if count != 0 && !talks[target] {
					return fmt.Errorf("counts[%d][%d] is %d, but those ranks do not talk on this communicator", source, target, count)
				}
				if back := s.Matrix[target][source]; s.InPlace && count != back {
					return fmt.Errorf("in_place needs symmetric counts, but counts[%d][%d] is %d and counts[%[2]d][%[1]d] is %[4]d", source, target, count, back)
				}
			}
		}
	}
	return nil
}

// peers are the world ranks with which a rank exchanges blocks.
func (s *Step) peers(g *ranks.Group, rank int) iter.Seq[int] {
	if s.Collective.Neighbourly() {
		return slices.Values(slices.DeleteFunc(slices.Clone(g.Topology().Neighbours(rank)), func(peer int) bool { return peer == ranks.NoRank }))
	}
	return func(yield func(int) bool) {
		for peer := range g.Peers().Size() {
			if !yield(g.Peers().WorldRank(peer)) {
				return
			}
		}
	}
}

// total is the sum of the blocks of a group's ranks.
func (s *Step) total(g *ranks.Group) (sum int64) {
	switch {
	case s.Shared:
		return s.Count
	case s.Counts == nil:
		return s.Count * int64(g.Size())
	}
	for rank := range g.Size() {
		sum += s.Counts[g.WorldRank(rank)]
	}
	return sum
}

func (s *Step) validateInput(size int, groups []*ranks.Group) error {
	if s.Input == nil {
		return nil
	}
	if err := onePerRank("input", "lists", len(s.Input), size); err != nil {
		return err
	}
	for rank, want := range s.inputLengths(groups) {
		if given := int64(len(s.Input[rank])); given != want*int64(s.Type.Size()) {
			return fmt.Errorf("the input of rank %d has %d values, but this %s sends %d", rank, given/int64(s.Type.Size()), s.Collective, want)
		}
	}
	return nil
}

// inputLengths is each world rank that sends, and the elements in its send buffer.
func (s *Step) inputLengths(groups []*ranks.Group) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		for _, g := range groups {
			_, rootIsHere := g.RankOf(s.Root)
			for rank := range g.Size() {
				isRoot := !g.IsInter() && rank == s.Root || g.IsInter() && g.WorldRank(rank) == s.Root
				sends := !s.Collective.Rooted() || !g.IsInter() || !rootIsHere
				if s.Collective.RootSends() {
					sends = isRoot
				}
				if sends && !yield(g.WorldRank(rank), s.inputLength(g, rank)) {
					return
				}
			}
		}
	}
}

func (s *Step) inputLength(g *ranks.Group, rank int) (elements int64) {
	switch k := s.Collective; {
	case k.ReducesAndScatters():
		return s.total(g)
	case k.Flow() == coll.Scattering:
		return s.total(g.Peers())
	case k.Flow() == coll.Exchanging && !k.Varies() && k.Neighbourly():
		return s.Count * int64(len(g.Topology().Neighbours(rank)))
	case k.Flow() == coll.Exchanging:
		for peer := range s.peers(g, rank) {
			if s.Matrix == nil {
				elements += s.Count
			} else {
				elements += s.Matrix[g.WorldRank(rank)][peer]
			}
		}
		return elements
	case s.Counts != nil:
		return s.Counts[g.WorldRank(rank)]
	}
	return s.Count
}
