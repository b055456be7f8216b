package machine

import (
	"cmp"
	"errors"
	"fmt"
)

// Defaults is what a library's mpirun does with more than two ranks, unless it
// is told otherwise. It maps and binds fewer ranks by core, and so does the zero value.
type Defaults struct {
	MapBy Mapping
	// BindTo is the resource that ranks are bound to under slot, node and ppr.
	BindTo  Mapping
	Runtime Runtime
}

// Request is what a job asks of mpirun. All fields but Ranks may be zero.
type Request struct {
	Ranks, Nodes, PerNode int
	MapBy                 Mapping
	Defaults              Defaults
}

// Place puts ranks on as few nodes as hold them at perNode ranks each, or at one
// rank per core if perNode is 0. It binds them as Open MPI 4.1 does.
func Place(node Node, ranks, perNode int, by Mapping) (*Placement, error) {
	return Request{Ranks: ranks, PerNode: perNode, MapBy: by, Defaults: Defaults{BindTo: ByNuma}}.Place(node)
}

// Place gives each rank its node and its seat there.
func (r Request) Place(node Node) (*Placement, error) {
	if r.Ranks <= 2 {
		r.Defaults = Defaults{Runtime: r.Defaults.Runtime}
	}
	policy, err := r.Defaults.Runtime.Policy(cmp.Or(r.MapBy, r.Defaults.MapBy, ByCore))
	if err != nil {
		return nil, err
	}
	p := &Placement{ranks: uint32(r.Ranks), policy: policy}
	if policy.deals() {
		p.dealt = 1
	} else if policy.spans() && policy.runtime == PRRTE {
		p.dealt = uint32(node.domains(policy.Resource).count())
	}
	if err := r.share(p, node); err != nil {
		return nil, err
	}
	if err := node.Holds(p.RanksOn(0)); err != nil {
		return nil, err
	}
	bindTo := cmp.Or(r.Defaults.BindTo, ByCore)
	if policy.cycles() {
		bindTo = policy.Resource
	}
	seats := node.seats
	if policy.runtime == PRRTE {
		seats = node.prrteSeats
	}
	if p.seats, err = seats(p.RanksOn(0), policy, bindTo); err != nil {
		return nil, err
	}
	p.sharers = make([]int32, node.domains(ByL3).count())
	p.l3Scale = fromText[float64](string(node.L3Scale))
	for _, seat := range p.seats {
		p.sharers[seat.L3]++
	}
	return p, nil
}

// Holds is an error unless each of so many ranks has a core.
func (n Node) Holds(ranks int) error {
	if ranks > n.Cores() {
		return fmt.Errorf("%d ranks per node do not fit on nodes of %d cores; describe a larger node under machine", ranks, n.Cores())
	}
	return nil
}

// share decides how many nodes there are, and how many ranks each has.
func (r Request) share(p *Placement, node Node) error {
	policy := p.policy
	slots := cmp.Or(r.PerNode, policy.PerNode(node))
	nodes := cmp.Or(r.Nodes, ceilDiv(r.Ranks, slots))
	if err := cmp.Or(node.Holds(r.PerNode), r.checkCounts(node, policy, slots)); err != nil {
		return err
	}
	isLimited := r.Nodes == 0 || r.PerNode > 0 || policy.PerResource > 0
	switch {
	case policy.spans():
		p.divide(nodes, node.domains(policy.Resource).count())
		if p.RanksOn(0) > slots {
			return fmt.Errorf("%s puts %d ranks on the first node, which has room for %d; remove span, or allow more ranks on a node",
				policy.Mapping(), p.RanksOn(0), slots)
		}
		if p.RanksOn(nodes-1) == 0 {
			return fmt.Errorf("%s gives every %s of a node a rank before it goes to the next node, so %d ranks leave some of %d nodes empty; remove span",
				policy.Mapping(), policy.Resource, r.Ranks, nodes)
		}
	case isLimited && !policy.deals() && ceilDiv(r.Ranks, slots) == nodes:
		p.fill(min(slots, r.Ranks))
	default:
		p.divide(nodes, 1)
	}
	return nil
}

// checkCounts finds numbers that contradict each other. A node takes at most slots ranks.
func (r Request) checkCounts(node Node, policy Policy, slots int) error {
	limit := fmt.Sprintf("a node of %d cores", node.Cores())
	switch {
	case policy.PerResource > 0:
		limit = "map_by " + string(policy.Mapping())
	case r.PerNode > 0:
		limit = "ranks_per_node"
	case policy.CoresPerRank > 0:
		limit += " under " + string(policy.Mapping())
	}
	needed := ceilDiv(r.Ranks, slots)
	switch {
	case r.Nodes < 0 || r.PerNode < 0:
		return errors.New("nodes and ranks_per_node cannot be negative")
	case policy.PerResource > 0 && slots != policy.PerNode(node):
		return fmt.Errorf("%s puts %d ranks on a node, but ranks_per_node is %d; remove ranks_per_node", limit, policy.PerNode(node), slots)
	case r.Nodes == 0 || r.Nodes == needed:
	case r.Nodes > r.Ranks:
		return fmt.Errorf("nodes is %d, but ranks is only %d; each node needs a rank, so lower nodes", r.Nodes, r.Ranks)
	case r.Nodes < needed:
		return fmt.Errorf("nodes is %d, but %d ranks need %d nodes, as %s allows %d on each; raise nodes, or remove ranks or nodes",
			r.Nodes, r.Ranks, needed, limit, slots)
	case policy.PerResource > 0 || r.PerNode > ceilDiv(r.Ranks, r.Nodes):
		return fmt.Errorf("nodes is %d, but %d ranks fill only %d, as %s puts %d on each; remove ranks or nodes", r.Nodes, r.Ranks, needed, limit, slots)
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
