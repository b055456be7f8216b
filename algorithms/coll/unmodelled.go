package coll

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/collsim/collsim/algorithms/mca"
)

// Unmodelled is a component of the real library that collsim lacks. Once a setting
// names it, it bids as the real one would, and a call that it wins is refused.
type Unmodelled struct {
	Name     string
	Priority int
	// It bids only if one of its Switches, if it has any, is not 0.
	Switches     []string
	SwitchedOn   bool // by default
	HasThreshold bool // the parameter np: the fewest ranks that it serves
	BetweenNodes bool
	Serves       []Collective
	// Starts are those whose non-blocking form it serves.
	Starts []Collective
}

func (u Unmodelled) parameter(suffix string) string { return "coll_" + u.Name + "_" + suffix }

func (u Unmodelled) parameters() []mca.Parameter {
	all := []mca.Parameter{{Name: u.parameter("priority"), Default: strconv.Itoa(u.Priority)}}
	for _, name := range u.Switches {
		all = append(all, mca.Parameter{Name: u.parameter(name), Kind: mca.Bool, Default: strconv.FormatBool(u.SwitchedOn)})
	}
	if u.HasThreshold {
		all = append(all, mca.Parameter{Name: u.parameter("np"), Default: "2"})
	}
	return all
}

// withUnmodelled is the components, and those that we lack and that a setting names.
// These go last, so that a tie is refused too.
func (l *Library) withUnmodelled(values *mca.Values, list List) []*Component {
	c := l.Components
	for _, u := range l.Unmodelled {
		source := values.FirstSource(u.parameter(""))
		if list.asksFor(u.Name) {
			source = cmp.Or(source, values.Source("coll"))
		}
		if source != "" && l.Component(u.Name) == nil {
			open := func(Env) (Query, error) {
				return func(comm Communicator) Bid { return u.bid(values, comm, source) }, nil
			}
			c = append(slices.Clip(c), &Component{Name: u.Name, Open: open})
		}
	}
	return c
}

func (u Unmodelled) bid(values *mca.Values, comm Communicator, source string) Bid {
	switch {
	case u.Switches != nil && !slices.ContainsFunc(u.Switches, func(name string) bool { return values.Bool(u.parameter(name)) }):
		return Decline("it is switched off")
	case comm.Group.IsInter():
		return Decline("it serves no intercommunicator")
	case comm.Group.Size() < 2 || u.HasThreshold && comm.Group.Size() < values.Int(u.parameter("np")):
		return Decline("the communicator has too few ranks")
	case u.BetweenNodes && comm.OneNode:
		return Decline("the ranks are all on one node")
	}
	module := Module{Serves: u.refusals(u.Serves, false, source)}
	module.Starts = func() Servers { return u.refusals(u.Starts, true, source) }
	return Bid{Priority: values.Int(u.parameter("priority")), Enable: func(Servers) Module { return module }}
}

func (u Unmodelled) refusals(collectives []Collective, nonblocking bool, source string) (serves Servers) {
	for _, k := range collectives {
		refusal := fmt.Errorf("with the setting at %s Open MPI would hand %s to %s, which collsim does not model; "+
			"to simulate a run without it, set coll to ^%[3]s", source, k.CallName(nonblocking), u.Name)
		unknown := &Algorithm{Collective: k, Nonblocking: nonblocking, Name: "unknown", Check: func(Shape, Tuning) error { return refusal }}
		serves[k] = func(s Shape) Choice { return Choose(unknown, s, Tuning{}, "collsim does not model its algorithms") }
	}
	return serves
}
