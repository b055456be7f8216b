package mpispec

import (
	"iter"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/origin"
	"github.com/collsim/collsim/sim"
)

// OriginChecker judges the results of one step by where their bytes come from.
type OriginChecker struct {
	step    int
	tracker *origin.Tracker
	// prefixes has the combination of each group's first rank, of its first two, and so on.
	prefixes map[*ranks.Group][]origin.Sources
}

// NewOriginChecker makes a checker for the step with that index.
func NewOriginChecker(step int, tracker *origin.Tracker) *OriginChecker {
	return &OriginChecker{step, tracker, map[*ranks.Group][]origin.Sources{}}
}

// Input is what the input of a rank of the call holds.
func (o *OriginChecker) Input(c *Call, rank int) origin.Value {
	return o.input(c, c.group, c.own, rank)
}

// input takes the blocks of a gather as parts of one long input. Blocks that lie
// in order then make one stretch, and not one for each rank.
func (o *OriginChecker) input(c *Call, g *ranks.Group, blocks coll.Blocks, rank int) origin.Value {
	if c.step.Collective.Flow() == coll.Gathering {
		return origin.Value{Sources: origin.Input(o.step, g.WorldRank(0)), Shift: c.bytes(blocks.Start(rank))}
	}
	return origin.Value{Sources: origin.Input(o.step, g.WorldRank(rank))}
}

func (c *Call) bytes(elements int64) sim.Bytes { return sim.Bytes(elements) * c.step.Type.Size() }

func (c *Call) reduction() origin.Reduction {
	return origin.Reduction{Op: c.step.Op, Type: c.step.Type}
}

// FirstWrong finds the first element of a rank's result that does not hold what it should.
func (o *OriginChecker) FirstWrong(c *Call, rank int, held []origin.Stretch) (element int64, found bool) {
	for start, want := range o.expected(c, rank) {
		for at := start; at < want.End; at = held[0].End {
			for held[0].End <= at {
				held = held[1:]
			}
			if !o.tracker.Agree(c.reduction(), held[0].Value, want.Value) {
				return int64(at / c.bytes(1)), true
			}
		}
	}
	return 0, false
}

// expected lists the stretches of a rank's result that MPI defines, each with its start.
func (o *OriginChecker) expected(c *Call, rank int) iter.Seq2[sim.Bytes, origin.Stretch] {
	return func(yield func(sim.Bytes, origin.Stretch) bool) {
		k, peers := c.step.Collective, c.group.Peers()
		if k.Flow() == coll.Gathering && !k.Neighbourly() {
			yield(0, origin.Stretch{End: c.bytes(c.peers.Start(peers.Size())), Value: o.input(c, peers, c.peers, 0)})
			return
		}
		for p := range c.Result(rank) {
			want := o.input(c, peers, c.peers, p.First)
			if p.End-p.First > 1 {
				want.Sources = o.prefix(c, peers, p.End)
			}
			if !yield(c.bytes(p.At), origin.Stretch{End: c.bytes(p.At + p.Count), Value: want.Moved(c.bytes(p.At - p.From))}) {
				return
			}
		}
	}
}

// prefix is the combination of the inputs of a group's first ranks.
func (o *OriginChecker) prefix(c *Call, g *ranks.Group, count int) origin.Sources {
	if o.prefixes[g] == nil {
		list := slices.Grow([]origin.Sources{origin.Input(o.step, g.WorldRank(0))}, g.Size())
		for rank := 1; rank < g.Size(); rank++ {
			list = append(list, c.reduction().Combine(list[rank-1], origin.Input(o.step, g.WorldRank(rank))))
		}
		o.prefixes[g] = list
	}
	return o.prefixes[g][count-1]
}

// MismatchAt describes a wrong element of a rank's result, whose value is not known.
func (c *Call) MismatchAt(rank int, element int64) *Mismatch {
	m := &Mismatch{Element: element}
	for m.Piece = range c.Result(rank) {
		if element < m.At+m.Count {
			break
		}
	}
	return m
}
