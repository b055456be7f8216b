package run

import (
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim/machine"
)

// Limits on a try at folding, in messages.
const (
	// quickFold is what the first try may take, if a larger orbit is more exact than the smallest.
	quickFold = 1_000_000
	// mostFold is what any later try may take.
	mostFold = 60_000_000
	// leastSaving is how many times fewer messages than the full run a try must have, under fold: auto.
	leastSaving = 2
)

// rung is one try: an orbit, and the others that must give the same answer.
type rung struct {
	orbit machine.Orbit
	// farthest is the same from the worst place in the cluster, and larger has more nodes or rounds. Each may be nil.
	farthest, larger *machine.Orbit
	messages         int64
}

// ladder finds the orbits to try for a step.
type ladder struct {
	*Plan
	step     *PlannedStep
	symmetry *coll.Symmetry
	domains  []int // the nodes in a switch and in a group, as far as there are several
}

func newLadder(p *Plan, step *PlannedStep, symmetry *coll.Symmetry) *ladder {
	l := &ladder{Plan: p, step: step, symmetry: symmetry}
	if fabric := p.fabric(); fabric != nil {
		l.domains = fabric.Domains()
	}
	return l
}

// rungs starts with the largest orbit that is quick, or else the smallest, and goes on to larger ones.
func (l *ladder) rungs() (rungs []rung) {
	full := l.messagesOn(machine.Orbit{Ranks: l.Scenario.Ranks})
	gains := func(r rung) bool { return l.Scenario.Fold == scenarios.FoldOn || r.messages <= full/leastSaving }
	for _, nodes := range l.sizes() {
		switch r := l.rung(nodes); {
		case !gains(r):
		case r.messages <= quickFold:
			rungs = []rung{l.widened(r)}
		case rungs == nil || r.messages <= mostFold && nodes > rungs[0].orbit.Nodes:
			rungs = append(rungs, r)
		}
	}
	return rungs
}

// widened doubles an orbit while it stays quick. Transfers that compete end one after another, which only many ranks show.
func (l *ladder) widened(r rung) rung {
	for nodes, all := 2*r.orbit.Nodes, l.Placement.Nodes(); all%(2*nodes) == 0 && 2*nodes < all; nodes *= 2 {
		wider := l.rung(nodes)
		if wider.messages > quickFold {
			break
		}
		r = wider
	}
	return r
}

// sizes is the orbits that are worth a try, in nodes: one node, a switch and a group. Where those do not
// divide the cluster, it is an orbit so wide that one cut switch matters little, which twice as wide a one will show.
func (l *ladder) sizes() []int {
	const mostTimes = 3
	all, perNode := l.Placement.Nodes(), l.Placement.RanksOn(0)
	first := func(from, step, checkedBy int) int {
		for nodes := from; checkedBy*nodes < all && nodes <= mostTimes*from; nodes += step {
			if all%(checkedBy*nodes) == 0 && (!l.symmetry.Pairs || nodes*perNode%2 == 0) {
				return nodes
			}
		}
		return 0
	}
	sizes := []int{first(1, 1, 1)}
	for _, size := range l.domains {
		nodes := first(size, size, 1)
		if nodes == 0 && l.toleratesCut() {
			nodes = first(machine.WideOrbit*size, 1, 2)
		}
		sizes = append(sizes, nodes)
	}
	slices.Sort(sizes)
	return slices.DeleteFunc(slices.Compact(sizes), func(nodes int) bool { return nodes == 0 })
}

// toleratesCut is false for a few rounds round the ring, where one more hop at the cut can be 2% of the time.
func (l *ladder) toleratesCut() bool { return l.symmetry.Xor || l.symmetry.Rounds != nil }

func (l *ladder) rung(nodes int) rung {
	r := rung{orbit: l.orbit(nodes, 1)}
	isDragonfly := l.Scenario.Machine.Network.Topology == machine.Dragonfly
	if fabric := l.fabric(); fabric != nil && (fabric.Fold(&r.orbit) || isDragonfly && fabric.Groups() > 2) {
		r.farthest = new(r.orbit)
		r.farthest.Farthest = true
	}
	switch all := l.Placement.Nodes(); {
	case all%(2*nodes) == 0 && 2*nodes < all:
		r.larger = new(l.orbit(2*nodes, 1))
	case r.orbit.Sample.Run > 0:
		r.larger = new(l.orbit(nodes, 2))
	}
	for _, orbit := range []*machine.Orbit{&r.orbit, r.farthest, r.larger} {
		if orbit != nil {
			r.messages += l.messagesOn(*orbit)
		}
	}
	return r
}

// orbit samples the rounds, if that saves any. The runs are so many times their usual length.
func (l *ladder) orbit(nodes, longer int) machine.Orbit {
	o := machine.Orbit{Nodes: nodes, Ranks: nodes * l.Placement.RanksOn(0), Of: l.Scenario.Ranks, Xor: l.symmetry.Xor, ToleratesCut: l.toleratesCut()}
	if l.symmetry.Rounds == nil {
		return o
	}
	sample := machine.RoundSample{Block: o.Ranks, Blocks: (l.symmetry.Rounds(o.Of)-1)/o.Ranks + 1, Strata: 1, Run: 2 * longer}
	if l.symmetry.Spreads {
		sample.Spreads, sample.Strata, sample.Run = true, l.strata(), longer
	}
	if sample.Between() >= sample.Strata*(2*sample.Run+2) { // the longer runs leave a block on each side
		o.Sample = sample
	}
	return o
}

// strata is enough to tell the rounds that an uplink holds back from those that mostly stay below it.
func (l *ladder) strata() int {
	const few, negligible = 4, 64 // with more domains than that, nearly all rounds leave theirs
	strata, network := few, &l.Scenario.Machine.Network
	if max(network.Oversubscription, network.GroupOversubscription) > 1 {
		for _, size := range l.domains {
			if domains := l.Placement.Nodes() / size; domains <= negligible {
				strata = max(strata, 2*domains)
			}
		}
	}
	return strata
}

// messagesOn is roughly those of both samples of an orbit, for one call and one loop.
func (l *ladder) messagesOn(o machine.Orbit) int64 {
	const doublings = 32 // in an algorithm without long loops
	rounds := doublings
	if sample := o.Sample; sample.Run > 0 {
		rounds = (4 + 3*sample.Strata*sample.Run) * sample.Block
	} else if l.symmetry.Rounds != nil {
		rounds = l.symmetry.Rounds(l.Scenario.Ranks)
	}
	return int64(o.Ranks) * int64(rounds) * int64(l.loopFor(l.step.Step).calls)
}
