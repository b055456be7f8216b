package algorithms

import (
	"math"
	"slices"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/sim/machine"
)

// release is all that differs between versions of Open MPI.
type release struct {
	version    string
	tuned      tuned.Options
	mpirun     machine.Defaults
	variants   coll.Variants
	bugs       []coll.Bug
	unmodelled []coll.Unmodelled
	elsewhere  []string
}

func firstRelease() release {
	return release{
		tuned:  tuned.OpenMPI41(),
		mpirun: machine.Defaults{MapBy: machine.ByNuma, BindTo: machine.ByNuma},
		variants: coll.Variants{
			base.AlltoallInPlace:   base.AlltoallInPlaceByRank(coll.Alltoall),
			base.AlltoallvInPlace:  base.AlltoallInPlaceByRank(coll.Alltoallv),
			base.AlltoallwInPlace:  base.AlltoallInPlaceByRank(coll.Alltoallw),
			base.BarrierDoubleRing: base.BarrierDoubleRingFromAny,
		},
		bugs:       []coll.Bug{longVector},
		unmodelled: []coll.Unmodelled{adapt, han(), hcoll, syncs},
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
		r.unmodelled = []coll.Unmodelled{adapt, han(coll.Barrier), hcoll, syncs}
	}},
	{"4.1.2", func(r *release) {
		r.variants = coll.Variants{}
		r.bugs = append(r.bugs, shortScratch)
	}},
	{"4.1.3", func(r *release) { r.bugs = nil }},
	{"4.1.4", func(r *release) {
		r.unmodelled = append(r.unmodelled, ucc)
		r.elsewhere = slices.DeleteFunc(r.elsewhere, func(name string) bool { return name == ucc.Name })
	}},
	{"4.1.5", nil},
	{"4.1.6", func(r *release) { r.variants[base.AlltoallvBasicLinear] = base.AlltoallvSkippingEmpty }},
	{"4.1.7", nil},
	{"4.1.8", func(r *release) {
		r.tuned.Rules.Version2 = true
		r.tuned.RulesInheritMaxRequests = true
	}},
}

var (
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
