// Package demo is coll/demo, the example of a component. It has no algorithms:
// it wraps those of the components below it, and logs each call.
package demo

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
)

// Component is coll/demo. A component becomes part of collsim by being listed in a library.
func Component() *coll.Component {
	return &coll.Component{
		Name:      "demo",
		Doc:       "Logs each call if coll_base_verbose is 10 or more, and hands it to the component below",
		OnRequest: true,
		Parameters: []mca.Parameter{
			{Name: "coll_demo_priority", Kind: mca.Int, Default: "20", Doc: "Priority of demo"},
			{Name: "coll_demo_verbose", Kind: mca.Int, Default: "0", Doc: "From 1, print a greeting for each communicator that demo is enabled on"},
		},
		Open: open,
	}
}

// open is called once a run. The query that it returns bids for each communicator.
func open(env coll.Env) (coll.Query, error) {
	return func(comm coll.Communicator) coll.Bid {
		return coll.Bid{
			Priority: env.MCA.Int("coll_demo_priority"),
			Enable:   func(below coll.Servers) coll.Module { return enable(env, comm, below) },
		}
	}, nil
}

// enable is called after all lower bids, and takes over what they provide.
func enable(env coll.Env, comm coll.Communicator, below coll.Servers) coll.Module {
	if env.MCA.Int("coll_demo_verbose") > 0 {
		env.Log(`Hello!  This is the "demo" coll component.  I'll be your coll component`)
		env.Log("today.  Please tip your waitresses well.")
	}
	module := coll.Module{Declined: "no component below it has anything to wrap"}
	for _, k := range coll.Collectives() {
		// Open MPI's demo is older than reduce_scatter_block and the neighbourhood collectives.
		if below[k] != nil && k != coll.ReduceScatterBlock && !k.Neighbourly() {
			module.Declined, module.Serves[k] = "", wrap(env, logLine(k, comm), below[k])
		}
	}
	return module
}

// logLine is what each rank of Open MPI logs in a call.
func logLine(k coll.Collective, comm coll.Communicator) string {
	if k == coll.ReduceScatter {
		k = coll.Scatter // a slip in coll_demo_reduce_scatter.c
	}
	if comm.Group.IsInter() {
		return fmt.Sprintf("In demo %v_inter", k)
	}
	return fmt.Sprintf("In demo %v_intra", k)
}

// wrap chooses as the server below does, and adds to what each rank runs.
func wrap(env coll.Env, line string, below coll.Server) coll.Server {
	return func(s coll.Shape) coll.Choice {
		choice := below(s)
		choice.Delegate = choice.Worker()
		if run := choice.Run; env.MCA.Int("coll_base_verbose") >= 10 {
			choice.Run = func(c coll.Comm, a coll.Args) {
				env.Log(line)
				run(c, a)
			}
		}
		return choice
	}
}
