package tuned

import (
	"slices"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// Menu has each collective's algorithms in the order of their numbers, from 1.
// A later version may add to it, but no number changes its meaning.
type Menu [][]*coll.Algorithm

var openMPI4Menu = Menu{
	coll.Allgather: {
		base.AllgatherLinear, base.AllgatherBruck, base.AllgatherRecursiveDoubling,
		base.AllgatherRing, base.AllgatherNeighbor, base.AllgatherTwoProc,
	},
	coll.Allgatherv: {
		base.AllgathervDefault, base.AllgathervBruck, base.AllgathervRing,
		base.AllgathervNeighbor, base.AllgathervTwoProc,
	},
	coll.Allreduce: {
		base.AllreduceBasicLinear, base.AllreduceNonoverlapping, base.AllreduceRecursiveDoubling,
		base.AllreduceRing, base.AllreduceSegmentedRing, base.AllreduceRabenseifner,
	},
	coll.Alltoall: {
		base.AlltoallLinear, base.AlltoallPairwise, base.AlltoallModifiedBruck,
		base.AlltoallLinearSync, base.AlltoallTwoProc,
	},
	coll.Alltoallv: {base.AlltoallvBasicLinear, base.AlltoallvPairwise},
	coll.Barrier: {
		base.BarrierLinear, base.BarrierDoubleRing, base.BarrierRecursiveDoubling,
		base.BarrierBruck, base.BarrierTwoProc, base.BarrierTree,
	},
	coll.Bcast: {
		base.BcastBasicLinear, base.BcastChain, base.BcastPipeline,
		base.BcastSplitBinaryTree, base.BcastBinaryTree, base.BcastBinomial,
		base.BcastKnomial, base.BcastScatterAllgather, base.BcastScatterAllgatherRing,
	},
	coll.Exscan: {base.ExscanLinear, base.ExscanRecursiveDoubling},
	coll.Gather: {base.GatherBasicLinear, base.GatherBinomial, base.GatherLinearSync},
	coll.Reduce: {
		base.ReduceLinear, base.ReduceChain, base.ReducePipeline,
		base.ReduceBinary, base.ReduceBinomial, base.ReduceInOrderBinary,
		base.ReduceRabenseifner,
	},
	coll.ReduceScatter: {
		base.ReduceScatterNonOverlapping, base.ReduceScatterRecursiveHalving, base.ReduceScatterRing,
		base.ReduceScatterButterfly,
	},
	coll.ReduceScatterBlock: {
		base.ReduceScatterBlockBasicLinear, base.ReduceScatterBlockRecursiveDoubling, base.ReduceScatterBlockRecursiveHalving,
		base.ReduceScatterBlockButterfly,
	},
	coll.Scan:    {base.ScanLinear, base.ScanRecursiveDoubling},
	coll.Scatter: {base.ScatterBasicLinear, base.ScatterBinomial, base.ScatterLinearNb},
}

// Collectives lists the collectives that tuned has algorithms for, in every version.
func Collectives() []coll.Collective {
	return slices.DeleteFunc(coll.Collectives(), func(k coll.Collective) bool { return openMPI4Menu.Algorithms(k) == nil })
}

// Algorithms lists a collective's algorithms. Their numbers start at 1.
func (m Menu) Algorithms(k coll.Collective) []*coll.Algorithm {
	if int(k) >= len(m) {
		return nil
	}
	return slices.Clip(m[k])
}

// With is a longer menu, in which each algorithm has the next number of its collective.
func (m Menu) With(more ...*coll.Algorithm) Menu {
	longer := slices.Clone(m)
	for _, a := range more {
		longer[a.Collective] = append(longer.Algorithms(a.Collective), a)
	}
	return longer
}

// Numbered is the algorithm of a number, or nil.
func (m Menu) Numbered(k coll.Collective, number int) *coll.Algorithm {
	if all := m.Algorithms(k); number >= 1 && number <= len(all) {
		return all[number-1]
	}
	return nil
}

// names lists a collective's algorithms by number, from 0.
func (m Menu) names(k coll.Collective) []string {
	all := append(make([]string, 0, 1+len(m.Algorithms(k))), coll.NoChoice)
	for _, a := range m.Algorithms(k) {
		all = append(all, a.Name)
	}
	return all
}

// Number finds an algorithm by its name or number, as coll.Menus.Find does.
func (m Menu) Number(k coll.Collective, name string) (int, error) {
	entry, err := coll.Menus{{Name: ComponentName, Algorithms: m.Algorithms(k)}}.Find(k, name)
	return entry.Number, err
}

// Name is what to call the algorithm of a number, whether or not there is one.
func (m Menu) Name(k coll.Collective, number int) string {
	switch a := m.Numbered(k, number); {
	case a != nil:
		return a.Name
	case number == 0:
		return "no choice"
	}
	return "unknown"
}

// FailsBetween is why an algorithm cannot run at some rank count from first to
// last, or nil. What a limit depends on shows within three counts in a row.
func FailsBetween(a *coll.Algorithm, t coll.Tuning, first, last int) error {
	t.Radix = DefaultRadix
	for ranks := first; ranks <= min(last, first+2); ranks++ {
		if err := coll.Choose(a, coll.Shape{Ranks: ranks, Count: int64(ranks)}, t, "").Err; err != nil {
			return err
		}
	}
	return nil
}
