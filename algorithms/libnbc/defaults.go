package libnbc

import (
	"slices"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// The segment sizes that no rule below sets.
const (
	forcedBcastSegment = 16 * sim.KiB
	reduceSegment      = 8 * sim.KiB
)

// rule is one line of the default decisions. The first that applies to a call decides it.
type rule struct {
	algorithm   *coll.Algorithm
	segmentSize sim.Bytes
	when        string
	applies     func(call) bool // nil is always
}

// call is what a rule may depend on.
type call struct {
	coll.Shape
	skipsSizes bool
}

func (c call) isShort() bool { return c.Bytes() < 64*sim.KiB }

// canBeHalved reports whether each rank of Rabenseifner's algorithm would get an element.
func (c call) canBeHalved() bool { return c.Count >= 1<<base.FloorLog2(c.Ranks) }

var defaults = []rule{
	{iallgatherLinear, 0, "every call", nil},

	{iallreduceBinomial, 0, "fewer than 4 ranks", func(c call) bool { return c.Ranks < 4 }},
	{iallreduceBinomial, 0, "less than 64 KiB", call.isShort},
	{iallreduceBinomial, 0, "an operation that is not commutative", func(c call) bool { return !c.Op.Commutative() }},
	{iallreduceBinomial, 0, "a call in place", func(c call) bool { return c.InPlace }},
	{iallreduceRabenseifner, 0, "64 KiB or more, with at least 2^⌊log₂ p⌋ elements", call.canBeHalved},
	{IallreduceRing, 0, "64 KiB or more, with fewer than 2^⌊log₂ p⌋ elements", nil},

	{ibcastLinear, 0, "up to 4 ranks", func(c call) bool { return c.Ranks <= 4 }},
	{ibcastBinomial, 0, "more than 4 ranks, while " + skipSizes + " is true", func(c call) bool { return c.skipsSizes }},
	{ibcastBinomial, 0, "less than 64 KiB", call.isShort},
	{ibcastChain, 8 * sim.KiB, "64 KiB to less than 512 KiB", func(c call) bool { return c.Bytes() < 512*sim.KiB }},
	{ibcastChain, 32 * sim.KiB, "512 KiB or more", nil},

	{iexscanLinear, 0, "every call", nil},

	{ireduceBinomial, 0, "an operation that is not commutative", func(c call) bool { return !c.Op.Commutative() }},
	{ireduceRabenseifner, 0, "3 ranks or more, with at least 2^⌊log₂ p⌋ elements", func(c call) bool { return c.Ranks > 2 && c.canBeHalved() }},
	{ireduceBinomial, 0, "more than 4 ranks, with fewer than 2^⌊log₂ p⌋ elements", func(c call) bool { return c.Ranks > 4 }},
	{ireduceBinomial, 0, "less than 64 KiB", call.isShort},
	{ireduceChain, reduceSegment, "64 KiB or more on up to 2 ranks", nil},

	{iscanLinear, 0, "every call", nil},
}

func (l libnbc) byDefault(k coll.Collective) coll.Server {
	return func(s coll.Shape) coll.Choice {
		c := call{s, l.MCA.Bool(skipSizes)}
		first := slices.IndexFunc(defaults, func(r rule) bool {
			return r.algorithm.Collective == k && (r.applies == nil || r.applies(c))
		})
		r := defaults[first]
		return coll.Choose(r.algorithm, s, coll.Tuning{SegmentSize: r.segmentSize}, "the default for "+r.when)
	}
}

func describeDefaults() coll.Appendix {
	listing := coll.Listing{Heading: "Defaults", Columns: []string{"collective", "for", "algorithm"}}
	for _, r := range defaults {
		algorithm := r.algorithm.Name
		if r.segmentSize > 0 {
			algorithm += ", in segments of " + r.segmentSize.Exact()
		}
		listing.Rows = append(listing.Rows, []string{r.algorithm.CallName(), r.when, algorithm})
	}
	return coll.Appendix{Text: "Unless an algorithm is forced, the first line that fits a call on p ranks decides it.", Listings: []coll.Listing{listing}}
}
