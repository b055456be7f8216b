package machines

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

const presetKey = "preset"

type key = document.Key[decoder]

// Schema describes what Decode accepts.
func Schema() document.Schema {
	return document.Schema{"anyOf": []document.Schema{nameSchema(), {"type": "array", "items": nameSchema()}, FileSchema()}}
}

// FileSchema describes a machine file.
func FileSchema() document.Schema { return keys().Schema() }

// TakesList reports whether one value of the parameter at a path is a list.
func TakesList(path string) bool {
	p := machine.Lookup(path)
	return p != nil && parameterKey("", p).Schema["type"] == "array"
}

func nameSchema() document.Schema {
	return document.Schema{"type": "string", "examples": presetNames()}
}

// keys is the table of parameters as nested mappings.
func keys() document.Keys[decoder] {
	return append(document.Keys[decoder]{
		document.FormatKey[decoder](Format),
		{
			Name: presetKey, Doc: "The preset or file to start from, or a list of them to lay over each other.",
			Schema: document.Schema{"type": []string{"string", "array"}, "items": nameSchema(), "examples": presetNames()},
			Read:   (*decoder).apply,
		},
	}, keysUnder("")...)
}

func keysUnder(prefix string) document.Keys[decoder] {
	var table document.Keys[decoder]
	for _, p := range machine.Parameters() {
		rest, ok := strings.CutPrefix(p.Path, prefix)
		if !ok {
			continue
		}
		if name, _, nested := strings.Cut(rest, "."); !nested {
			table = append(table, parameterKey(name, p))
		} else if table.Index(name) < 0 {
			table = append(table, sectionKey(name, prefix+name))
		}
	}
	return table
}

var sectionDocs = map[string]string{
	"node":          "The layout of a node, or the path of its lstopo XML.",
	"network":       "The network between nodes.",
	"levels":        "Messages inside a node, by the smallest domain that the two ranks share.",
	"levels.l3":     "Ranks that share an L3 cache.",
	"levels.numa":   "Ranks in one NUMA domain, on different L3 caches.",
	"levels.socket": "Ranks on one socket, in different NUMA domains.",
	"levels.node":   "Ranks on different sockets.",
	"shared_memory": "The transport inside a node, and how its messages disturb each other.",
	"caches":        "What it costs cores to share memory, for coll/sm and scripts; collsim probe measures it.",
	"caches.l3":     "Cores that share an L3 cache.",
	"caches.numa":   "Cores in one NUMA domain, on different L3 caches.",
	"caches.socket": "Cores on one socket, in different NUMA domains.",
	"caches.node":   "Cores on different sockets.",
	"memory":        "Local copies and reductions.",
	"os":            "Rare, long pauses of a core, which a collective on thousands of ranks waits for.",
	"evidence":      "What a calibration saw. It sets the range of each time.",
	"mpi":           "What the MPI library adds.",
}

func sectionKey(name, path string) key {
	section := document.Section(name, sectionDocs[path], keysUnder(path+"."), func(d *decoder) *decoder { return d })
	if path == nodeKey {
		return asNodeKey(section)
	}
	return section
}

func parameterKey(name string, p *machine.Parameter) key {
	var k key
	switch p.Field(new(machine.Machine)).(type) {
	case *sim.Duration:
		k = numberKey(p, document.Duration())
	case *sim.Rate:
		k = numberKey(p, document.Rate())
	case *sim.Pace:
		k = numberKey(p, document.Pace())
	case *sim.Bytes:
		k = numberKey(p, document.Bytes())
	case *machine.PerSecond:
		k = numberKey(p, perSecond())
	case *int:
		k = numberKey(p, document.Whole(int(p.Min), int(p.Max)))
	case *float64:
		k = numberKey(p, document.Number(p.Min, p.Max))
	case *string:
		k = textKey(p)
	case *machine.Curve:
		k = curveKey(p)
	case *machine.Layout:
		k = nodeLayoutKey()
	case *machine.Scales:
		k = scalesKey(p)
	}
	return key{Name: name, Doc: p.Doc, Schema: k.Schema, Read: func(d *decoder, n *document.Node) error {
		if !p.AppliesTo(d.machine.Model) {
			return n.Errorf("the %s model has no %s; the %s model has", d.machine.Model, p.Path, p.Models[0])
		}
		err := k.Read(d, n)
		if err == nil && p.Then != nil {
			p.Then(&d.machine)
		}
		return err
	}}
}

func numberKey[V ~int | ~int64 | ~float64](p *machine.Parameter, t document.Type[V]) key {
	return key{Schema: t.Schema, Read: func(d *decoder, n *document.Node) error {
		value, err := t.Read(n)
		if err != nil {
			return err
		}
		if float64(value) < p.Min || float64(value) > p.Max {
			return n.Errorf("%s is out of range for %s: the limits are %v and %v", n.Text, p.Path, V(p.Min), V(p.Max))
		}
		*p.Field(&d.machine).(*V) = value
		return nil
	}}
}

// perSecond reads 2.5e6, or the same as 2.5M or 2.5M/s.
func perSecond() document.Type[machine.PerSecond] {
	schema := document.Schema{"type": []string{"number", "string"}, "examples": []string{"100M/s"}}
	return document.Parsed(schema, func(text string) (machine.PerSecond, error) {
		digits, scale := strings.TrimSpace(strings.TrimSuffix(text, "/s")), 1.0
		for suffix, factor := range map[string]float64{"k": 1e3, "M": 1e6, "G": 1e9} {
			if rest, found := strings.CutSuffix(digits, suffix); found {
				digits, scale = rest, factor
				break
			}
		}
		exact, err := sim.ParseNumber(strings.TrimSpace(digits))
		if err != nil {
			return 0, fmt.Errorf("%.40q is not a number of messages a second; write it like 2500000 or 2.5M/s", text)
		}
		value, _ := exact.Float64()
		return machine.PerSecond(value * scale), nil
	})
}

func textKey(p *machine.Parameter) key {
	field := func(d *decoder) *string { return p.Field(&d.machine).(*string) }
	if p.Choices == nil {
		return document.Field("", "", document.Text(), field)
	}
	return document.Field("", "", document.Named(p.Path, p.Choices...), field)
}

func curveKey(p *machine.Parameter) key {
	schema := document.Schema{"type": "object", "minProperties": 1, "additionalProperties": document.Duration().Schema}
	return key{Schema: schema, Read: func(d *decoder, n *document.Node) error {
		curve, err := readCurve(n)
		if err == nil {
			p.SetCurve(&d.machine, curve)
		}
		return err
	}}
}

func readCurve(n *document.Node) (machine.Curve, error) {
	if n.Kind != document.Mapping || len(n.Entries) == 0 {
		return nil, n.Errorf("a curve maps sizes to times, as in {8: 1us, 1MiB: 90us}")
	}
	var curve machine.Curve
	for _, entry := range n.Entries {
		size, err := document.Bytes().Read(document.NewScalar(entry.Position, entry.Key))
		if err != nil {
			return nil, err
		}
		time, err := document.Duration().Read(entry.Value)
		if err != nil {
			return nil, err
		}
		curve = append(curve, machine.Sample{Size: size, Time: time})
	}
	slices.SortFunc(curve, func(a, b machine.Sample) int { return cmp.Compare(a.Size, b.Size) })
	if err := curve.Check(); err != nil {
		return nil, n.Wrap(fmt.Errorf("in this curve, %w", err))
	}
	return curve, nil
}
