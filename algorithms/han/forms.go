package han

import (
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
)

// form is an algorithm, with what han has to know to set it up.
type form struct {
	*coll.Algorithm
	parts  parts
	uneven onUnevenNodes
	// phases lists the calls that Run makes. Of a pipeline, they are those of the first segment.
	phases func(c call) []phase
}

// allForms has the algorithms of each collective in the order of their numbers.
var allForms = []*form{
	{AllgatherIntra, pickedByLevel, givesUpThis, allgatherPhases},
	{AllgatherSimple, pickedByLevel, givesUpThis, allgatherPhases},
	{AllreduceIntra, pickedByModule, goesOn, allreduceIntraPhases},
	{AllreduceSimple, pickedByLevel, goesOn, allreduceSimplePhases},
	{Algorithm: AllreduceReproducible},
	{BarrierSimple, pickedByLevel, goesOn, barrierPhases},
	{BcastIntra, pickedByModule, givesUpThis, bcastIntraPhases},
	{BcastSimple, pickedByLevel, givesUpThis, bcastSimplePhases},
	{GatherIntra, pickedByModule, givesUpThis, gatherPhases},
	{GatherSimple, pickedByLevel, givesUpThis, gatherPhases},
	{ReduceIntra, pickedByModule, givesUpThis, reduceIntraPhases},
	{ReduceSimple, pickedByModule, givesUpThis, reduceSimplePhases},
	{Algorithm: ReduceReproducible},
	{ScatterIntra, pickedByModule, givesUpThis, scatterPhases},
	{ScatterSimple, pickedByLevel, givesUpAll, scatterPhases},
}

// The names of the algorithms.
const (
	Default      = "default"
	Intra        = "intra"
	Simple       = "simple"
	Reproducible = "reproducible"
)

// parts is how an algorithm finds the components for its phases.
type parts uint8

const (
	noParts        parts = iota
	pickedByModule       // by the parameters _low_module and _up_module
	pickedByLevel        // by the rules file, or the parameters _dynamic_LEVEL_module
)

// onUnevenNodes is what han does if an algorithm meets nodes with different numbers of ranks.
type onUnevenNodes uint8

const (
	goesOn onUnevenNodes = iota
	givesUpThis
	givesUpAll
)

// call is what the phases depend on.
type call struct {
	count    int64
	segment  int64 // the elements in the first segment
	segments int
	nodes, q int64
}

type phase struct {
	level      coll.Level
	collective coll.Collective
	count      int64
	inFlight   bool
}

func within(k coll.Collective, count int64) phase { return phase{coll.WithinNode, k, count, false} }

func across(k coll.Collective, count int64) phase { return phase{coll.AcrossNodes, k, count, false} }

// startedAcross is a non-blocking call.
func startedAcross(k coll.Collective, count int64) phase {
	return phase{coll.AcrossNodes, k, count, true}
}

func findForm(k coll.Collective, name string) *form {
	return allForms[slices.IndexFunc(allForms, func(f *form) bool { return f.Collective == k && f.Name == name })]
}

// algorithmNames is by number, from Default. A collective that han lacks has none.
func algorithmNames(k coll.Collective) (names []string) {
	for _, f := range allForms {
		if f.Collective == k {
			names = append(names, f.Name)
		}
	}
	if names == nil {
		return nil
	}
	return append([]string{Default}, names...)
}

// asSimple is the same algorithm under the other name.
func asSimple(a coll.Algorithm) *coll.Algorithm {
	a.Name = Simple
	return &a
}
