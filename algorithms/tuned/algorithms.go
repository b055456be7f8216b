package tuned

import (
	"slices"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// numbered has each collective's algorithms in the order of their numbers, from 1.
var numbered = [...][]*coll.Algorithm{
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

// Collectives lists the collectives that tuned has algorithms for.
func Collectives() []coll.Collective {
	return slices.DeleteFunc(coll.Collectives(), func(k coll.Collective) bool { return Algorithms(k) == nil })
}

// Algorithms lists a collective's algorithms. Their numbers start at 1.
func Algorithms(k coll.Collective) []*coll.Algorithm {
	if int(k) >= len(numbered) {
		return nil
	}
	return slices.Clip(numbered[k])
}

// Numbered is the algorithm of a number, or nil.
func Numbered(k coll.Collective, number int) *coll.Algorithm {
	if all := Algorithms(k); number >= 1 && number <= len(all) {
		return all[number-1]
	}
	return nil
}

// names lists a collective's algorithms by number, from 0.
func names(k coll.Collective) []string {
	all := append(make([]string, 0, 1+len(Algorithms(k))), coll.NoChoice)
	for _, a := range Algorithms(k) {
		all = append(all, a.Name)
	}
	return all
}

// Number finds an algorithm by its name or number, as coll.Menus.Find does.
func Number(k coll.Collective, name string) (int, error) {
	entry, err := coll.Menus{Component()}.Find(k, name)
	return entry.Number, err
}

// Name is what to call the algorithm of a number, whether or not there is one.
func Name(k coll.Collective, number int) string {
	switch a := Numbered(k, number); {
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
