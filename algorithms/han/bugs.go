package han

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
)

// Bugs is a set of han's bugs that some versions have.
type Bugs uint16

// The bugs. But for the last, the call runs as was intended, with a warning.
const (
	// MissesScatteredRanks: if no node has consecutive ranks, it takes them all for consecutive.
	MissesScatteredRanks Bugs = 1 << iota
	ScatterOverwritesInput
	AllreduceLosesInPlace
	AllreduceOverruns
	ReduceLosesInPlace
	GatherReordersBackwards
	SimpleGatherLosesInPlace
	// AllreduceCannotBeHandedOver: it runs its own algorithm on the other component's data. The call is refused.
	AllreduceCannotBeHandedOver
)

// addBugs warns of each bug that a call meets in the real library.
func (m *module) addBugs(choice *coll.Choice, c call) {
	a, layout := choice.Algorithm, m.comm.Layout()
	has := func(bug Bugs, in *coll.Algorithm) bool { return m.Bugs&bug != 0 && a == in }
	warn := func(effect string) {
		m.Warn(fmt.Sprintf("han's %s %v in %s %s; here it runs as was intended", a.Name, a.Collective, m.Library, effect))
	}
	// Only a rank's own arguments show that a call with a root is in place.
	warnInPlace := func(effect string) {
		run := choice.Run
		choice.Run = func(c coll.Comm, args coll.Args) {
			if args.InPlace {
				warn(effect)
			}
			run(c, args)
		}
	}

	const scattered = "gives a wrong result unless each node has consecutive ranks"
	hasBlocks := a.Collective.Flow() == coll.Gathering || a.Collective.Flow() == coll.Scattering
	switch {
	case layout.InOrder:
	case has(GatherReordersBackwards, GatherIntra), has(MissesScatteredRanks, a) && hasBlocks:
		warn(scattered)
	case a == GatherIntra:
		warnInPlace("in place " + scattered)
	}
	if hasBlocks && a.Collective.Rooted() && !layout.Aligned() {
		m.Warn(fmt.Sprintf("han's %v mixes up the blocks for some roots, as in %s: the nodes' first ranks are in another order than their later ranks", a.Collective, m.Library))
	}

	if has(AllreduceOverruns, AllreduceIntra) && c.count%c.segment != 0 {
		warn("writes past the end of the buffer if the last segment is short")
		choice.Run = allreduceWithFullSegments
	}
	switch {
	case c.segments > 1 && (has(AllreduceLosesInPlace, AllreduceIntra) || has(ReduceLosesInPlace, ReduceIntra)):
		warnInPlace("crashes in place if there are several segments")
	case has(SimpleGatherLosesInPlace, GatherSimple):
		warnInPlace("loses the root's own block in place")
	case has(ScatterOverwritesInput, ScatterIntra):
		warnInPlace("overwrites the first block of the root's buffer in place")
	}
}
