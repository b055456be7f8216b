package scenarios

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim"
)

// Limits on a sweep, whose results are all held in memory.
const (
	MaxPoints = 1_000_000
	MaxRows   = 2 * MaxPoints // points times steps
)

// target is what a sweep or an override changes.
type target struct {
	name    string // such as "size", "mca.coll" or "steps.2.size"
	at      document.Position
	inSteps bool
	step    int // from 1; 0 is every step that has a use for it
	path    []string
	isList  bool // a list is one value of it
}

func (t target) depth() int { return len(t.path) + min(t.step, 1) }

// change gives a target a value.
type change struct {
	target
	value *document.Node
}

// axis is a target and the values that it takes in turn.
type axis struct {
	target
	values []value
}

type value struct {
	node  *document.Node
	label any
}

func parseTarget(at document.Position, key string) (target, error) {
	g, name := grammar(), document.Canonical(key)
	t := target{name: name, at: at, path: strings.Split(name, ".")}
	if len(t.path) > 2 && t.path[0] == "steps" {
		number, err := strconv.Atoi(t.path[1])
		if err != nil || number < 1 {
			return t, at.Errorf("in %s, steps are numbered from 1", key)
		}
		t.step, t.path = number, t.path[2:]
	}
	var schema document.Schema
	top, step := g.top.Index(t.path[0]), g.step.keys.Index(t.path[0])
	switch {
	case t.path[0] == "sweep" || t.path[0] == "format" || slices.Contains(t.path, "") || len(t.path) > document.MaxDepth:
		return t, at.Errorf("%s cannot be swept or set", key)
	case top >= 0 && t.step == 0:
		schema = g.top[top].Schema
	case step >= 0:
		schema, t.inSteps = g.step.keys[step].Schema, true
	default:
		names := slices.Concat(g.top.Names(), g.step.keys.Names())
		if strings.HasPrefix(name, "coll_") || name == "coll" {
			names = []string{"mca." + name}
		}
		return t, at.Wrap(suggest.Unknown("key", t.path[0], names))
	}
	takesNames := t.path[0] == "mca" && !takesOneValue(strings.TrimPrefix(name, "mca."))
	t.isList = schema["type"] == "array" || takesNames || t.path[0] == "communicators" ||
		t.path[0] == machineName && machines.TakesList(strings.Join(t.path[1:], "."))
	return t, nil
}

func (f *File) readSweep(sweep *document.Node, overrides []Override) error {
	if sweep != nil {
		if err := f.addAxes("", sweep); err != nil {
			return err
		}
	}
	for _, o := range overrides {
		if err := f.override(o); err != nil {
			return err
		}
	}
	points := 1.0
	for _, a := range f.grid.axes {
		if points *= float64(len(a.values)); points > MaxPoints {
			return tooManyPoints(a.at)
		}
	}
	return nil
}

func tooManyPoints(at document.Position) error {
	return at.Errorf("the sweep has more than the limit of %d points", MaxPoints)
}

// addAxes takes {mca: {NAME: …}} for mca.NAME.
func (f *File) addAxes(prefix string, sweep *document.Node) error {
	if err := sweep.Expect(document.Mapping); err != nil {
		return err
	}
	for _, entry := range sweep.Entries {
		if entry.Value.Kind == document.Mapping {
			if err := f.addAxes(prefix+entry.Key+".", entry.Value); err != nil {
				return err
			}
			continue
		}
		t, err := parseTarget(entry.Position, prefix+entry.Key)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(f.grid.axes, func(a axis) bool { return t.clashes(a.target) }); i >= 0 {
			return entry.Errorf("the sweep already has %s", f.grid.axes[i].name)
		}
		if err := f.setAxis(t, entry.Value); err != nil {
			return err
		}
	}
	return nil
}

func (t target) clashes(other target) bool {
	return t.name == other.name || t.inSteps && t.step == other.step && slices.Contains(rivals(t.path[0]), other.path[0])
}

// override keeps a key that is swept in the results' points, with its one value.
func (f *File) override(o Override) error {
	source := cmp.Or(o.Source, "--set "+o.Key)
	key, sweeps := strings.CutPrefix(document.Canonical(o.Key), "sweep.")
	t, err := parseTarget(document.Position{File: source}, key)
	if err != nil {
		return err
	}
	n, err := document.ParseValue(source, o.Value)
	if err != nil {
		return err
	}
	f.fixed = slices.DeleteFunc(f.fixed, func(c change) bool { return t.clashes(c.target) })
	switch {
	case sweeps, isRange(n.Text), !t.isList && (n.Kind == document.List || t.isAll(n)):
		return f.setAxis(t, n)
	case slices.ContainsFunc(f.grid.axes, func(a axis) bool { return t.clashes(a.target) }):
		return f.setAxis(t, &document.Node{Position: n.Position, Kind: document.List, Items: []*document.Node{n}})
	}
	f.fixed = append(f.fixed, change{t, n})
	return nil
}

func (f *File) setAxis(t target, n *document.Node) error {
	a, items := axis{target: t}, n.Items
	if n.Kind != document.List {
		items = []*document.Node{n}
	}
	for _, item := range items {
		nodes := []*document.Node{item}
		switch {
		case t.isAll(item) && len(items) > 1:
			return item.Errorf("all stands alone, not in a list")
		case isRange(item.Text):
			var err error
			if nodes, err = expandRange(item); err != nil {
				return err
			}
		}
		if len(a.values)+len(nodes) > MaxPoints {
			return tooManyPoints(item.Position)
		}
		for _, node := range nodes {
			a.values = append(a.values, value{node, t.label(node)})
		}
	}
	if len(a.values) == 0 {
		return n.Errorf("the sweep has no values for %s", t.name)
	}
	if i := slices.IndexFunc(f.grid.axes, func(a axis) bool { return t.clashes(a.target) }); i >= 0 {
		f.grid.axes[i] = a
	} else {
		f.grid.axes = append(f.grid.axes, a)
	}
	return nil
}

// label is a value as results show it, the same however it was spelt.
func (t target) label(n *document.Node) any {
	if n.Kind != document.Scalar {
		return cmp.Or(n.Get("name"), n).String()
	}
	switch t.path[0] {
	case "name", "comm", "wait":
		return n.Text
	case "collective":
		return nameOf(parseForm(n.Text))
	case "datatype":
		return nameOf(ParseDatatype(n.Text))
	case "op":
		return nameOf(ParseOp(n.Text))
	case "map_by":
		mapping, _ := ParseMapping(n.Text)
		return string(mapping)
	case "in_place", "nonblocking":
		on, _ := document.Bool().Read(n)
		return on
	case "mca":
		if number, ok := mca.Number(n.Text); ok {
			return json.Number(strconv.Itoa(number))
		}
	}
	if size, err := sim.ParseBytes(n.Text); err == nil {
		return json.Number(strconv.FormatInt(int64(size), 10))
	}
	if number, err := document.Number(-1e300, 1e300).Read(n); err == nil {
		return json.Number(strconv.FormatFloat(number, 'g', -1, 64))
	}
	switch lower := strings.ToLower(n.Text); {
	case lower == "true" || lower == "false":
		return lower == "true"
	case slices.Contains([]string{"library", "algorithm", "component", "data", "measure", "progress"}, t.path[0]):
		return lower
	}
	return n.Text
}

// nameOf ignores the error, which probing the value reports.
func nameOf(v fmt.Stringer, _ error) string { return v.String() }
