package algorithms

import (
	"math"
	"slices"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/libnbc"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/sim/machine"
)

// release is all that differs between versions of Open MPI.
type release struct {
	version    string
	tuned      tuned.Options
	han        han.Options
	ties       []string
	mpirun     machine.Defaults
	nodeBTL    string
	variants   coll.Variants
	bugs       []coll.Bug
	unmodelled []coll.Unmodelled
	bystanders []string
	elsewhere  []string
}

func firstRelease() release {
	return release{
		tuned:   tuned.OpenMPI41(),
		han:     han.OpenMPI410(),
		mpirun:  machine.Defaults{MapBy: machine.ByNuma, BindTo: machine.ByNuma},
		nodeBTL: "vader",
		variants: coll.Variants{
			base.AlltoallInPlace:   base.AlltoallInPlaceByRank(coll.Alltoall),
			base.AlltoallvInPlace:  base.AlltoallInPlaceByRank(coll.Alltoallv),
			base.AlltoallwInPlace:  base.AlltoallInPlaceByRank(coll.Alltoallw),
			base.BarrierDoubleRing: base.BarrierDoubleRingFromAny,
			libnbc.IallreduceRing:  libnbc.IallreduceFirstRing,
		},
		bugs:       append(emptyBlocksInPlace(), longVector),
		unmodelled: []coll.Unmodelled{adapt, hcoll, syncs},
		bystanders: []string{"cuda", "monitoring"},
		elsewhere:  []string{"accelerator", "acoll", "fca", "ftagree", "hierarch", "ml", "portals4", "ucc", "xhc"},
	}
}

// history has what each version changed in the one before it.
var history = []struct {
	version string
	change  func(*release)
}{
	{"4.1.0", nil},
	{"4.1.1", func(r *release) {
		r.han.Lacks = nil
		r.han.Bugs &^= han.MissesScatteredRanks | han.ScatterOverwritesInput
	}},
	{"4.1.2", func(r *release) {
		r.variants = coll.Variants{}
		r.bugs = append(r.bugs, shortScratch)
	}},
	{"4.1.3", func(r *release) { r.bugs = emptyBlocksInPlace() }},
	{"4.1.4", func(r *release) {
		r.unmodelled = append(r.unmodelled, ucc)
		r.elsewhere = slices.DeleteFunc(r.elsewhere, func(name string) bool { return name == ucc.Name })
	}},
	{"4.1.5", nil},
	{"4.1.6", func(r *release) {
		r.variants[base.AlltoallvBasicLinear] = base.AlltoallvSkippingEmpty
		r.han.Bugs &^= han.AllreduceLosesInPlace | han.AllreduceOverruns
	}},
	{"4.1.7", nil},
	{"4.1.8", func(r *release) {
		r.tuned.Rules.Version2 = true
		r.tuned.RulesInheritMaxRequests = true
	}},
	{"5.0", func(r *release) { // as in 5.0.10
		r.tuned.Menu = r.tuned.Menu.With(base.AllgatherSparbit, base.AllgathervSparbit)
		r.tuned.ForcingBeatsRules = true
		r.bugs = append(r.bugs, sendCountInPlace)
		r.han = han.OpenMPI50()
		r.variants[base.AlltoallvPairwise] = base.AlltoallvPairwiseSkippingEmpty
		// The components are now linked into the library, in this order.
		r.ties = []string{"basic", "demo", "han", "inter", "libnbc", "self", "tuned", "sm"}
		// It means to map more than two ranks by package, but it chooses before it has counted them.
		r.mpirun = machine.Defaults{MapBy: machine.ByCore, BindTo: machine.ByNuma, Runtime: machine.PRRTE}
		r.nodeBTL = "sm"
		r.alsoServes(ucc, coll.Gather, coll.Gatherv, coll.ReduceScatter, coll.ReduceScatterBlock, coll.Scatter, coll.Scatterv)
		r.bystanders = append(r.bystanders, "ftagree") // it has only MPIX_Comm_agree
		r.elsewhere = slices.DeleteFunc(r.elsewhere, func(name string) bool { return name == "ftagree" })
	}},
}

// alsoServes gives more collectives, in both forms, to a component that collsim lacks.
func (r *release) alsoServes(u coll.Unmodelled, more ...coll.Collective) {
	at := slices.IndexFunc(r.unmodelled, func(other coll.Unmodelled) bool { return other.Name == u.Name })
	r.unmodelled[at].Serves = slices.Concat(r.unmodelled[at].Serves, more)
	r.unmodelled[at].Starts = slices.Concat(r.unmodelled[at].Starts, more)
}

var (
	sendCountInPlace = coll.Bug{
		Collective: coll.Allgather,
		Algorithm:  base.AllgatherSparbit,
		Affects:    func(s coll.Shape) bool { return s.InPlace },
		Effect:     "gives a wrong result with sparbit in place, unless the send count, which MPI ignores, equals the receive count",
	}
	longVector = coll.Bug{
		Collective: coll.ReduceScatterBlock,
		Affects:    func(s coll.Shape) bool { return s.Count*int64(s.Ranks) > math.MaxInt32 },
		Effect:     "fails from 2³¹ elements in all, which it counts in 32 bits",
	}
	shortScratch = coll.Bug{
		Collective: coll.Alltoallv,
		Affects:    func(s coll.Shape) bool { return s.InPlace && s.Ranks > 1 },
		Effect:     "can hang or give a wrong result in place, if a rank's own block is shorter than another of its blocks",
	}
)

// emptyBlocksInPlace are in every version.
func emptyBlocksInPlace() (bugs []coll.Bug) {
	for _, k := range []coll.Collective{coll.Alltoallv, coll.Alltoallw} {
		bugs = append(bugs, coll.Bug{
			Collective: k, Nonblocking: true,
			Affects: func(s coll.Shape) bool { return s.InPlace && s.Ranks > 1 },
			Effect:  "can hang or give a wrong result in place, if some blocks are empty",
		})
	}
	return bugs
}
