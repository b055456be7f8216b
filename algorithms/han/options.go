package han

import (
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han/rules"
	"github.com/collsim/collsim/internal/lists"
)

// Options are what differs in han between versions of Open MPI.
type Options struct {
	Priority int
	// Lacks are the algorithms that came in a later version.
	Lacks []*coll.Algorithm
	// SimpleGather: the default gather is the simple one.
	SimpleGather bool
	// NamesAlgorithms: an AlgorithmParameter or a rule may name an algorithm. Without
	// it there is only the SimpleParameter. Levels and modules then have names too.
	NamesAlgorithms bool
	// PicksOnParts: the parameters and rules for the levels intra_node and inter_node count.
	PicksOnParts bool
	Bugs         Bugs
}

// OpenMPI410 is han as Open MPI 4.1.0 has it.
func OpenMPI410() Options {
	return Options{
		Lacks: []*coll.Algorithm{BarrierSimple, ScatterSimple},
		Bugs: MissesScatteredRanks | ScatterOverwritesInput | AllreduceLosesInPlace | AllreduceOverruns |
			ReduceLosesInPlace | GatherReordersBackwards | SimpleGatherLosesInPlace | AllreduceCannotBeHandedOver,
	}
}

// OpenMPI50 is han as Open MPI 5.0.10 has it.
func OpenMPI50() Options {
	return Options{Priority: 35, SimpleGather: true, NamesAlgorithms: true, PicksOnParts: true}
}

// OptionsOf is what the han of a built-in library, or of one derived from it, was made from.
func OptionsOf(library *coll.Library) *Options {
	return library.Component(ComponentName).Options.(*Options)
}

// forms are this version's algorithms.
func (o *Options) forms() []*form {
	return slices.DeleteFunc(slices.Clone(allForms), func(f *form) bool { return slices.Contains(o.Lacks, f.Algorithm) })
}

// Collectives lists those that han serves.
func (o *Options) Collectives() (all []coll.Collective) {
	for _, f := range allForms {
		if !slices.Contains(o.Lacks, f.Algorithm) {
			all = lists.AppendNew(all, f.Collective)
		}
	}
	return all
}

// Dialect is how han reads its rules file.
func (o *Options) Dialect() rules.Dialect {
	if !o.NamesAlgorithms {
		return rules.Dialect{}
	}
	return rules.Dialect{Algorithms: algorithmNames}
}
