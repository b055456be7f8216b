// Package han is coll/han, which carries out a collective in two levels: within
// each node, and across the nodes. It sends no messages itself. It splits the
// communicator (coll.Split), and calls the other components on the parts.
//
// The code uses these words:
//
//	N, q     the number of nodes, and of ranks on each
//	leader   the rank that speaks for its node: the one that has the root's
//	         place there, or the first if there is no root
//	phase    one call on a part
//
// In costs, a message takes α + nβ between nodes, and α′ + nβ′ inside one.
package han

import (
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han/rules"
)

// ComponentName is what the coll list and results call han.
const ComponentName = "han"

// New is one version of han.
func New(options Options) *coll.Component {
	component := &coll.Component{
		Name:       ComponentName,
		Options:    &options,
		Doc:        "Works in two levels, within and across nodes, and calls other components on each",
		Parameters: options.parameters(),
		Menu:       &coll.Menu{Defaults: coll.Tuning{SegmentSize: DefaultSegmentSize}},
		Appendix: func() coll.Appendix {
			return coll.Appendix{Text: "The costs also have N nodes of q ranks, and α′ + nβ′ for a message inside a node.\n" +
				"These algorithms go by module: intra of all but allgather, and simple of reduce. The others go by level."}
		},
		Open: func(env coll.Env) (coll.Query, error) {
			h := &han{Env: env, Options: &options}
			if err := h.checkModules(); err != nil {
				return nil, err
			}
			var err error
			h.rules, err = h.loadRules()
			return h.bid, err
		},
	}
	for _, f := range options.forms() {
		component.Algorithms = append(component.Algorithms, f.Algorithm)
	}
	return component
}

// han is the component in one run.
type han struct {
	coll.Env
	*Options
	rules *rules.File
}

func (h *han) bid(comm coll.Communicator) coll.Bid {
	level := comm.PartOf(ComponentName)
	switch {
	case comm.Group.IsInter():
		return coll.Decline("it serves no intercommunicator")
	case comm.Group.Size() < 2:
		return coll.Decline("the communicator has only one rank")
	case comm.OneNode && level == coll.Unsplit:
		return coll.Decline("the ranks are all on one node")
	}
	return coll.Bid{Priority: h.MCA.Int(Priority), Enable: func(below coll.Servers) coll.Module {
		m := &module{han: h, comm: comm, level: level, below: below}
		return m.enable()
	}}
}

// module is han at work on one communicator. On the parts of its own split, it only picks other components.
type module struct {
	*han
	comm  coll.Communicator
	level coll.Level
	below coll.Servers
	// The nodes of a communicator that is not a part, and the ranks on the fullest and the emptiest.
	nodes, most, fewest int
}

func (m *module) enable() coll.Module {
	collectives := m.Collectives()
	if slices.ContainsFunc(collectives, func(k coll.Collective) bool { return m.below[k] == nil }) {
		return coll.Module{Declined: "it needs a component of lower priority to fall back on; raise " + Priority}
	}
	enabled := coll.Module{Knobs: m.tuning, Choose: m.force}
	for _, k := range collectives {
		enabled.Serves[k] = func(s coll.Shape) coll.Choice { return m.decide(k, s) }
	}
	if m.level == coll.Unsplit {
		perNode := m.comm.Layout().PerNode
		m.nodes, m.most, m.fewest = len(perNode), slices.Max(perNode), slices.Min(perNode)
		enabled.MayWithdraw = m.most == 1 || m.fewest < m.most
	}
	return enabled
}
