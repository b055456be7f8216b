// Package sm is Open MPI's coll/sm: barrier, bcast, reduce and allreduce for
// ranks on one node, through a shared segment and without a single message.
package sm

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/ranks/data"
)

// protocol is an algorithm that runs on a segment of any geometry.
type protocol struct {
	// Algorithm runs it on the default geometry.
	*coll.Algorithm
	run func(s segment, a coll.Args)
	// needs returns why Open MPI cannot run it, beyond geometry.check.
	needs func(geometry, coll.Shape) error
}

func newProtocol(a coll.Algorithm, run func(segment, coll.Args), needs func(geometry, coll.Shape) error) protocol {
	p := protocol{&a, run, needs}
	a.Run = p.on(defaults)
	a.Check = func(s coll.Shape, _ coll.Tuning) error { return p.check(defaults, s) }
	return p
}

func (p protocol) on(g geometry) coll.Func {
	return func(c coll.Comm, a coll.Args) { p.run(g.mapOn(c), a) }
}

func (p protocol) check(g geometry, s coll.Shape) error {
	if err := g.check(s.Ranks); err != nil {
		return err
	}
	return p.needs(g, s)
}

// Component is coll/sm.
func Component() *coll.Component {
	protocols := []protocol{barrierProtocol(), bcastProtocol(), reduceProtocol(), allreduceProtocol()}
	component := &coll.Component{
		Name:       "sm",
		Doc:        "Barrier, bcast, reduce and allreduce through shared memory, for ranks on one node",
		Parameters: parameters(),
		Segment:    SegmentName,
		Open:       func(env coll.Env) (coll.Query, error) { return open(env, protocols) },
	}
	for _, p := range protocols {
		component.Algorithms = append(component.Algorithms, p.Algorithm)
	}
	return component
}

func parameters() []mca.Parameter {
	number := func(name string, value any, doc string) mca.Parameter {
		return mca.Parameter{Name: "coll_sm_" + name, Kind: mca.Int, Default: fmt.Sprintf("%d", value), Doc: doc}
	}
	inert := func(p mca.Parameter) mca.Parameter {
		p.Inert = true
		return p
	}
	const exampleRanks = 4
	return []mca.Parameter{
		number("priority", 0, "Priority of sm; above 30 it outbids tuned"),
		number("control_size", defaults.control, "Bytes set aside for each flag and each rank's control words"),
		number("fragment_size", defaults.fragment, "Bytes of a fragment; rounded up to a multiple of control_size"),
		number("comm_in_use_flags", defaults.sets, "Sets of segments that take turns, each with an in-use flag; at least 2"),
		number("comm_num_segments", defaults.slots, "Fragments that a rank can have in flight; rounded up to a multiple of comm_in_use_flags"),
		number("tree_degree", defaults.degree, "Children of a rank in barrier and bcast; at most control_size and 255"),
		inert(number("info_num_procs", exampleRanks, "Ranks for which ompi_info works out shared_mem_used_data")),
		inert(number("shared_mem_used_data", defaults.bytes(exampleRanks), "Size of the segment for info_num_procs ranks; read only")),
	}
}

func open(env coll.Env, protocols []protocol) (coll.Query, error) {
	g, err := readGeometry(env)
	if err != nil {
		return nil, err
	}
	module := coll.Module{}
	for _, p := range protocols {
		module.Serves[p.Collective] = func(s coll.Shape) coll.Choice {
			choice := coll.Always(p.Algorithm)(s)
			choice.Tuning, choice.Run, choice.Err = g.tuning(), p.on(g), p.check(g, s)
			if choice.Err == nil && p.Collective != coll.Reduce && endsInsideElement(g, s) {
				env.Warn(fmt.Sprintf("sm's %v of %d %v ends with a fragment that holds only the tail of an element: "+
					"in %s the next bcast through sm would hang", p.Collective, s.Count, s.Type, env.Library))
			}
			if p.Collective == coll.Bcast && s.Bytes() == 0 {
				env.Warn("sm's bcast of no bytes, which allgatherv makes if one side of an intercommunicator has nothing to give, " +
					"hangs " + env.Library + ", where a notice of 0 bytes looks like no notice; here it returns, as was intended")
			}
			return choice
		}
	}
	enable := func(below coll.Servers, ranks int) coll.Module {
		if below[coll.Reduce] == nil {
			return coll.Module{Declined: "no component of lower priority provides reduce; raise coll_sm_priority"}
		}
		sized := module
		if g.check(ranks) == nil {
			sized.SharedBytes = g.bytes(ranks)
		}
		return sized
	}
	return func(comm coll.Communicator) coll.Bid {
		switch {
		case comm.Group.IsInter():
			return coll.Decline("it does not serve intercommunicators")
		case comm.Group.Size() == 1:
			return coll.Decline("it needs at least two ranks")
		case !comm.OneNode:
			return coll.Decline("the ranks are not all on one node")
		}
		return coll.Bid{Priority: env.MCA.Int("coll_sm_priority"), Enable: func(below coll.Servers) coll.Module { return enable(below, comm.Group.Size()) }}
	}, nil
}

// endsInsideElement reports whether a bcast meets a bug in Open MPI's unpacking
// of datatypes with gaps.
func endsInsideElement(g geometry, s coll.Shape) bool {
	tail := (s.Bytes()-1)%g.fragment + 1
	return s.Type == data.DoubleInt && s.Count > 0 && tail < s.Type.Size()
}
