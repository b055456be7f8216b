// Package basic is coll/basic, the component that has every collective and so
// serves whatever the others leave.
package basic

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
)

const (
	priority  = "coll_basic_priority"
	crossover = "coll_basic_crossover"
)

// Component is coll/basic.
func Component() *coll.Component {
	return &coll.Component{
		Name: "basic",
		Doc:  "Simple algorithms for every collective and every kind of communicator",
		Parameters: []mca.Parameter{
			{Name: priority, Kind: mca.Int, Default: "10", Doc: "Priority of basic"},
			{Name: crossover, Kind: mca.Int, Default: "4", Doc: "Most ranks for which barrier, bcast and reduce are linear"},
		},
		Algorithms: slices.Concat(linear, logarithmic, reduceScatters, anySize, neighbourhood, betweenGroups),
		Open: func(env coll.Env) (coll.Query, error) {
			within, between := intraServers(env), interServers(env)
			return func(comm coll.Communicator) coll.Bid {
				if comm.Group.IsInter() {
					return coll.Offer(env.MCA.Int(priority), between)
				}
				return coll.Offer(env.MCA.Int(priority), within)
			}, nil
		},
	}
}

var (
	linear         = []*coll.Algorithm{base.BarrierLinear, base.BcastBasicLinear, base.ReduceLinear}
	logarithmic    = []*coll.Algorithm{barrierLog, bcastLog, reduceLog}
	reduceScatters = []*coll.Algorithm{base.ReduceScatterRecursiveHalving, reduceThenScatterv}

	anySize = []*coll.Algorithm{
		base.AllgatherLinear, base.AllgathervDefault, base.AllreduceNonoverlapping,
		base.AlltoallLinear, base.AlltoallvBasicLinear, alltoallwLinear,
		base.ExscanLinear, base.GatherBasicLinear, gathervLinear, base.ReduceScatterBlockBasicLinear,
		base.ScanLinear, base.ScatterBasicLinear, scattervLinear,
	}
	betweenGroups = []*coll.Algorithm{
		allgatherInter, allgathervInter, allreduceInter, alltoallInter, alltoallvInter, alltoallwInter,
		barrierInter, bcastInter, gatherInter, gathervInter, reduceInter,
		reduceScatterInter, reduceScatterBlockInter, scatterInter, scattervInter,
	}
)

func intraServers(env coll.Env) coll.Servers {
	serves := coll.Serving(slices.Concat(anySize, neighbourhood)...)
	for i, few := range linear {
		serves[few.Collective] = byCrossover(env.MCA.Int(crossover), few, logarithmic[i])
	}
	serves[coll.ReduceScatter] = chooseReduceScatter

	exscan := serves[coll.Exscan]
	serves[coll.Exscan] = func(s coll.Shape) coll.Choice {
		if s.Ranks == 1 {
			env.Warn("basic's exscan on one rank crashes " + env.Library + ", which sends to rank 1; here it does nothing, as was intended")
		}
		return exscan(s)
	}
	return serves
}

func interServers(env coll.Env) coll.Servers {
	serves := coll.Serving(betweenGroups...)
	scatter := serves[coll.Scatter]
	serves[coll.Scatter] = func(s coll.Shape) coll.Choice {
		env.Warn("basic's scatter on an intercommunicator crashes " + env.Library + ", which waits for the wrong requests; here it runs as was intended")
		return scatter(s)
	}
	return serves
}

func byCrossover(limit int, few, many *coll.Algorithm) coll.Server {
	return func(s coll.Shape) coll.Choice {
		a, relation := few, "at most"
		if s.Ranks > limit {
			a, relation = many, "above"
		}
		return coll.Choose(a, s, coll.Tuning{}, fmt.Sprintf("the rank count %d is %s %s, which is %d", s.Ranks, relation, crossover, limit))
	}
}
