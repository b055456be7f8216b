// Package libnbc is coll/libnbc, the component that has the non-blocking collectives.
//
// A call is a schedule of rounds. The operations of a round are posted together, and
// the next round starts when all are complete. Here a round ends wherever the code waits:
//
//	c.Sendrecv(sum, peer, incoming, peer)   // one round
//	c.Combine(op, incoming, sum)            // the next
//
// Only the first round is posted when the call starts. Where a schedule has the rounds of
// a blocking algorithm, it runs the code in package base, whose words it also uses.
package libnbc

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/ranks"
)

const (
	priority     = "coll_libnbc_priority"
	skipSizes    = "coll_libnbc_ibcast_skip_dt_decision"
	knomialRadix = "coll_libnbc_ibcast_knomial_radix"
)

const defaultRadix = 4

// numbered has the algorithms that a parameter can force, in the order of their numbers.
var numbered = [][]*coll.Algorithm{
	{iallgatherLinear, iallgatherRecursiveDoubling},
	{IallreduceRing, iallreduceBinomial, iallreduceRabenseifner, iallreduceRecursiveDoubling},
	{ibcastLinear, ibcastBinomial, ibcastChain, ibcastKnomial},
	{iexscanLinear, iexscanRecursiveDoubling},
	{ireduceChain, ireduceBinomial, ireduceRabenseifner},
	{iscanLinear, iscanRecursiveDoubling},
}

// unrivalled has the algorithms of the other collectives, for which libnbc has no choice.
var unrivalled = slices.Concat([]*coll.Algorithm{
	iallgathervLinear, ialltoallLinear, ialltoallvLinear, ialltoallwLinear, ibarrierDissemination,
	igatherLinear, igathervLinear, ireduceScatter, ireduceScatterBlock, iscatterLinear, iscattervLinear,
}, neighbourhood)

var inPlace = []*coll.Algorithm{ialltoallInPlace, ialltoallvInPlace, ialltoallwInPlace}

// Component is coll/libnbc.
func Component() *coll.Component {
	return &coll.Component{
		Name:       "libnbc",
		Doc:        "The non-blocking form of every collective",
		Essential:  true,
		Parameters: parameters(),
		Algorithms: slices.Concat(slices.Concat(numbered...), unrivalled, inPlace, betweenGroups),
		Menu:       &coll.Menu{Nonblocking: true, Defaults: coll.Tuning{Radix: defaultRadix}},
		Appendix:   describeDefaults,
		Open:       open,
	}
}

func algorithmParameter(k coll.Collective) string {
	return "coll_libnbc_" + k.CallName(true) + "_algorithm"
}

func parameters() []mca.Parameter {
	all := []mca.Parameter{{Name: priority, Default: "10", Doc: "Priority of libnbc"}}
	for _, algorithms := range numbered {
		names := []string{coll.NoChoice}
		for _, a := range algorithms {
			names = append(names, a.Name)
		}
		all = append(all, mca.Parameter{
			Name: algorithmParameter(algorithms[0].Collective), Kind: mca.Enum, Default: coll.NoChoice, Names: names,
			Doc: "The algorithm to force, by name or number",
		})
	}
	return append(all,
		mca.Parameter{Name: knomialRadix, Default: strconv.Itoa(defaultRadix), Doc: "The radix of ibcast's knomial"},
		mca.Parameter{Name: skipSizes, Kind: mca.Bool, Default: "true", Doc: "Choose ibcast's algorithm by the rank count alone, not by the size"},
	)
}

// libnbc is the component in one run.
type libnbc struct{ coll.Env }

func open(env coll.Env) (coll.Query, error) {
	l, bid := libnbc{env}, env.MCA.Int(priority)
	if bid < 0 {
		env.Warn(env.MCA.Source(priority) + ": mpirun would need libnbc, with a priority of 0 or more; without it MPI_Init fails")
	}
	return func(comm coll.Communicator) coll.Bid {
		module := coll.Module{Knobs: l.knobs, Starts: func() coll.Servers { return l.servers(comm.Group) }}
		return coll.Bid{Priority: bid, Enable: func(coll.Servers) coll.Module { return module }}
	}, nil
}

// knobs are those of a forced algorithm.
func (l libnbc) knobs(k coll.Collective) coll.Tuning {
	if k == coll.Bcast {
		return coll.Tuning{SegmentSize: forcedBcastSegment, Radix: int32(l.MCA.Int(knomialRadix))}
	}
	return coll.Tuning{SegmentSize: reduceSegment}
}

func (l libnbc) servers(g *ranks.Group) coll.Servers {
	if g.IsInter() {
		return coll.Serving(betweenGroups...)
	}
	serves := coll.Serving(unrivalled...)
	for _, algorithms := range numbered {
		serves[algorithms[0].Collective] = l.forcedOrDefault(algorithms)
	}
	return serves
}

func (l libnbc) forcedOrDefault(algorithms []*coll.Algorithm) coll.Server {
	k := algorithms[0].Collective
	parameter := algorithmParameter(k)
	number := l.MCA.Int(parameter)
	if number == 0 {
		return l.byDefault(k)
	}
	reason := fmt.Sprintf("%s=%s (%s) forces it", parameter, l.MCA.Text(parameter), l.MCA.Source(parameter))
	return func(s coll.Shape) coll.Choice { return coll.Choose(algorithms[number-1], s, l.knobs(k), reason) }
}
