package coll

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/collsim/collsim/algorithms/mca"
)

// unmodelled is a component of Open MPI that collsim lacks. Once a setting
// names it, it bids as the real one would, and a call that it wins is refused.
type unmodelled struct {
	name     string
	priority int
	// It bids only if one of its switches, if it has any, is not 0.
	switches     []string
	switchedOn   bool // by default
	hasThreshold bool // the parameter np: the fewest ranks that it serves
	betweenNodes bool
	serves       []Collective
}

var unmodelledComponents = []unmodelled{
	{name: "adapt", serves: []Collective{Bcast, Reduce}},
	{name: "han", betweenNodes: true, serves: []Collective{Allgather, Allreduce, Barrier, Bcast, Gather, Reduce, Scatter}},
	{name: "hcoll", priority: 90, switches: []string{"enable"}, switchedOn: true, hasThreshold: true, serves: []Collective{
		Allgather, Allgatherv, Allreduce, Alltoall, Alltoallv, Barrier, Bcast, Gather, Gatherv, Reduce, ReduceScatter, ReduceScatterBlock, Scatterv}},
	{name: "sync", priority: 50, switches: []string{"barrier_before", "barrier_after"}, serves: []Collective{
		Bcast, Exscan, Gather, Gatherv, Reduce, ReduceScatter, Scan, Scatter, Scatterv}},
	{name: "ucc", priority: 10, switches: []string{"enable"}, hasThreshold: true, serves: []Collective{
		Allgather, Allgatherv, Allreduce, Alltoall, Alltoallv, Barrier, Bcast, Reduce}},
}

// bystanders leave blocking collectives on host memory to the others.
var bystanders = []string{nonBlocking, "cuda", "monitoring"}

// otherBuilds are components that Open MPI has only in other versions, or for rare hardware.
var otherBuilds = []string{"accelerator", "acoll", "fca", "ftagree", "hierarch", "ml", "portals4", "xhc"}

// otherNames lists the components outside the catalog that a coll list may name.
func otherNames() []string {
	names := slices.Clone(bystanders)
	for _, u := range unmodelledComponents {
		names = append(names, u.name)
	}
	return names
}

// otherParameters declares the parameters of the components outside the catalog.
func otherParameters() []mca.Parameter {
	var all []mca.Parameter
	for _, u := range unmodelledComponents {
		all = append(all, u.parameters()...)
	}
	for _, name := range append(otherNames(), otherBuilds...) {
		all = append(all, mca.Parameter{Name: "coll_" + name + "_", Kind: mca.Family})
	}
	return all
}

func (u unmodelled) parameter(suffix string) string { return "coll_" + u.name + "_" + suffix }

func (u unmodelled) parameters() []mca.Parameter {
	all := []mca.Parameter{{Name: u.parameter("priority"), Default: strconv.Itoa(u.priority)}}
	for _, name := range u.switches {
		all = append(all, mca.Parameter{Name: u.parameter(name), Kind: mca.Bool, Default: strconv.FormatBool(u.switchedOn)})
	}
	if u.hasThreshold {
		all = append(all, mca.Parameter{Name: u.parameter("np"), Default: "2"})
	}
	return all
}

// withUnmodelled adds the components that we lack and that a setting names.
// They go last, so that a tie is refused too.
func (c Catalog) withUnmodelled(values *mca.Values, list List) Catalog {
	for _, u := range unmodelledComponents {
		source := values.FirstSource(u.parameter(""))
		if list.asksFor(u.name) {
			source = cmp.Or(source, values.Source("coll"))
		}
		if source != "" && !slices.Contains(c.Names(), u.name) {
			open := func(Env) (Query, error) {
				return func(comm Communicator) Bid { return u.bid(values, comm, source) }, nil
			}
			c = append(slices.Clip(c), &Component{Name: u.name, Open: open})
		}
	}
	return c
}

func (u unmodelled) bid(values *mca.Values, comm Communicator, source string) Bid {
	switch {
	case u.switches != nil && !slices.ContainsFunc(u.switches, func(name string) bool { return values.Bool(u.parameter(name)) }):
		return Decline("it is switched off")
	case comm.Group.IsInter():
		return Decline("it serves no intercommunicator")
	case comm.Group.Size() < 2 || u.hasThreshold && comm.Group.Size() < values.Int(u.parameter("np")):
		return Decline("the communicator has too few ranks")
	case u.betweenNodes && comm.OneNode:
		return Decline("the ranks are all on one node")
	}
	var module Module
	for _, k := range u.serves {
		refusal := fmt.Errorf("with the setting at %s Open MPI would hand %v to %s, which collsim does not model; "+
			"to simulate a run without it, set coll to ^%[3]s", source, k, u.name)
		unknown := &Algorithm{Collective: k, Name: "unknown", Check: func(Shape, Tuning) error { return refusal }}
		module.Serves[k] = func(s Shape) Choice { return Choose(unknown, s, Tuning{}, "collsim does not model its algorithms") }
	}
	return Bid{Priority: values.Int(u.parameter("priority")), Enable: func(Servers) Module { return module }}
}
