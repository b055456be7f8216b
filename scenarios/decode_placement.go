package scenarios

import (
	"cmp"
	"strconv"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/sim/machine"
)

// placementKeys say where the ranks run.
func placementKeys() document.Keys[draft] {
	count := document.Whole(1, MaxRanks)
	return document.Keys[draft]{
		document.Field("nodes", "How many nodes get ranks; by default, as few as hold them", count, func(d *draft) *int { return &d.Nodes }),
		document.Field("ranks_per_node", "The most ranks on a node; by default, one for each core", count, func(d *draft) *int { return &d.RanksPerNode }),
		document.Field("map_by", "How ranks are placed, as for mpirun's --map-by; by default, as the library's mpirun does",
			mappingType(), func(d *draft) *machine.Mapping { return &d.MapBy }),
	}
}

func mappingType() document.Type[machine.Mapping] {
	const (
		resource = `(core|hwthread|l3cache|numa|socket|package|node)`
		modifier = `([Pp][Ee]=[1-9][0-9]*|span|SPAN|nooversubscribe|NOOVERSUBSCRIBE)`
	)
	schema := document.Schema{
		"type": "string", "pattern": `^(slot|(ppr:[1-9][0-9]*:)?` + resource + `)([:,]` + modifier + `)*$`,
		"examples": []string{"core", "l3cache", "numa", "socket", "node", "ppr:4:node:PE=8"},
	}
	return document.Type[machine.Mapping]{Schema: schema, Read: func(n *document.Node) (machine.Mapping, error) {
		if err := n.Expect(document.Scalar); err != nil {
			return "", err
		}
		mapping, err := ParseMapping(n.Text)
		return mapping, n.Wrap(err)
	}}
}

// withRanks adds the key ranks to a scenario that has only nodes. Like mpirun
// without -np, it fills them. It comes first, because other keys depend on ranks.
func (d *draft) withRanks(root *document.Node) (*document.Node, error) {
	if root.Get("ranks") != nil || root.Get("nodes") == nil {
		return root, nil
	}
	for _, key := range grammar().placement {
		if n := root.Get(key.Name); n != nil {
			if err := key.Read(d, n); err != nil {
				return nil, err
			}
		}
	}
	policy, err := d.Library.Mpirun.Runtime.Policy(cmp.Or(d.MapBy, machine.ByCore))
	if err != nil {
		return nil, err
	}
	nodes, perNode := root.Get("nodes"), cmp.Or(d.RanksPerNode, policy.PerNode(d.Machine.Node))
	ranks := d.Nodes * perNode
	if perNode > MaxRanks/d.Nodes {
		d.failPoint(nodes.Errorf("%d nodes of %d ranks each are more than the limit of %d ranks; lower nodes or ranks_per_node", d.Nodes, perNode, MaxRanks))
		ranks = d.Nodes
	}
	return root.With(document.NewScalar(nodes.Position, strconv.Itoa(ranks)), "ranks"), nil
}

// checkPlacement fails the point if its ranks cannot be placed, and names the key that is most likely at fault.
func (d *draft) checkPlacement() {
	nodes, perNode, mapBy := d.root.Get("nodes"), d.root.Get("ranks_per_node"), d.root.Get("map_by")
	if cmp.Or(nodes, perNode, mapBy) == nil {
		return
	}
	_, err := d.place()
	if err == nil {
		return
	}
	culprit, anyNodes := cmp.Or(mapBy, perNode, nodes), d.Scenario
	anyNodes.Nodes = 0
	if _, other := anyNodes.place(); other == nil {
		culprit = nodes
	} else if d.Machine.Node.Holds(d.RanksPerNode) != nil {
		culprit = perNode
	}
	d.readingStep = 0
	d.failPoint(culprit.Wrap(err))
}
