package machines

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim/machine"
)

// This file reads the key node: four counts, a layout, or the path of lstopo's XML.

const (
	nodeKey   = "node"
	layoutKey = "layout"
)

var countKeys = []string{"sockets", "numa_per_socket", "l3_per_numa", "cores_per_l3"}

func asNodeKey(section key) key {
	readMapping := section.Read
	section.Schema["type"] = []string{"object", "string"}
	section.Read = func(d *decoder, n *document.Node) error {
		if n.Kind == document.Scalar {
			return d.readLstopo(n)
		}
		counts := len(slices.DeleteFunc(slices.Clone(countKeys), func(name string) bool { return n.Get(name) == nil }))
		switch m := &d.machine; {
		case counts > 0 && n.Get(layoutKey) != nil:
			return n.Errorf("give a node either its layout, or counts such as sockets and cores_per_l3, not both")
		case counts == len(countKeys) || n.Get(layoutKey) != nil:
			m.Node, m.Warnings = m.Node.Even(), nil
		case counts > 0 && m.Node != m.Node.Even():
			return n.Errorf("the node is uneven, so one count cannot be changed alone; give its whole layout, or all of %v", countKeys)
		}
		return readMapping(d, n)
	}
	return section
}

func (d *decoder) readLstopo(n *document.Node) error {
	if err := n.ExpectName(); err != nil {
		return err
	}
	if preset(n.Text) != nil {
		return n.Errorf("%s is a preset: list it under %q", n.Text, presetKey)
	}
	path := input.Resolve(d.dir, n.Text)
	text, err := d.files.Text(path, input.MaxSize)
	if err == nil {
		err = applyLstopo(&d.machine, path, text) // memory is read after node, so a cache_per_core beside it wins
	}
	return n.Wrap(err)
}

func nodeLayoutKey() key {
	nested := someOf(someOf(someOf(document.Whole(1, machine.MaxCores))))
	return key{Schema: nested.Schema, Read: func(d *decoder, n *document.Node) error {
		cores, err := nested.Read(n)
		if err != nil {
			return fmt.Errorf("%w; two sockets of 6 and 4 cores, each with one L3 cache, are [[[6]], [[4]]]", err)
		}
		d.machine.Node = machine.NodeOf(cores)
		return nil
	}}
}

func scalesKey(p *machine.Parameter) key {
	list := someOf(document.Number(0, 1000))
	return key{Schema: list.Schema, Read: func(d *decoder, n *document.Node) error {
		factors, err := list.Read(n)
		*p.Field(&d.machine).(*machine.Scales) = machine.ScalesOf(factors)
		return err
	}}
}

// someOf is a list that is not empty.
func someOf[V any](item document.Type[V]) document.Type[[]V] {
	list := document.ListOf(item)
	list.Schema["minItems"] = 1
	return document.Type[[]V]{Schema: list.Schema, Read: func(n *document.Node) ([]V, error) {
		if n.Kind == document.List && len(n.Items) == 0 {
			return nil, n.Errorf("this list is empty")
		}
		return list.Read(n)
	}}
}

// Arrange makes a node of cores that know their domains, and also returns the
// cores of each of its L3 caches. A domain that spans several of the level above,
// as one L3 cache does under sub-NUMA clustering, counts once in each.
func Arrange[Core any, ID comparable](cores []Core, domainsOf func(Core) (socket, numa, l3 ID)) (node machine.Node, caches [][]Core) {
	split := func(cores []Core, depth int) [][]Core {
		return lists.GroupBy(cores, func(c Core) ID {
			socket, numa, l3 := domainsOf(c)
			return [...]ID{socket, numa, l3}[depth]
		})
	}
	var layout [][][]int
	for _, socket := range split(cores, 0) {
		var numas [][]int
		for _, numa := range split(socket, 1) {
			var counts []int
			for _, cache := range split(numa, 2) {
				counts, caches = append(counts, len(cache)), append(caches, cache)
			}
			numas = append(numas, counts)
		}
		layout = append(layout, numas)
	}
	return machine.NodeOf(layout), caches
}
