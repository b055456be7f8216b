package scenarios

import (
	"math"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// MaxSteps is the limit on the steps of a scenario.
const MaxSteps = 1 << 16

// stepDraft is a Step while its keys are read.
type stepDraft struct {
	Step
	scenario *draft
	node     *document.Node // with the changes that it has a use for
}

func (s *stepDraft) has(key string) bool { return s.node.Get(key) != nil }

// stepKey is a key of a step, and which steps have a use for it. UsedBy may look
// at IsCompute, Wait, Collective and the keys that the step has.
type stepKey struct {
	usedBy func(*stepDraft) bool
	document.Key[stepDraft]
}

type stepTable struct {
	keys   document.Keys[stepDraft]
	usedBy []func(*stepDraft) bool
}

// stepKeys is the keys of a step. A key is read after those above it, and is in
// the JSON Schema, in sweeps and in --set by being here.
func stepKeys() (table stepTable) {
	type s = stepDraft
	var (
		computes = func(s *s) bool { return s.IsCompute }
		waits    = func(s *s) bool { return s.Wait != "" }
		calls    = func(s *s) bool { return s.IsCall() }
		all      = func(*s) bool { return true }
		moves    = func(s *s) bool { return calls(s) && s.Collective != coll.Barrier }
		sized    = func(s *s) bool { return moves(s) && !s.has("counts") && !s.has("input") }
		counted  = func(s *s) bool { return moves(s) && !s.has("counts") }
		varies   = func(s *s) bool { return calls(s) && s.Collective.Varies() }
		reduces  = func(s *s) bool { return calls(s) && s.Collective.Reduces() }
		rooted   = func(s *s) bool { return calls(s) && s.Collective.Rooted() }
		overlaps = func(s *s) bool { return calls(s) && AllowsInPlace(s.Collective) }
		forced   = func(s *s) bool { return calls(s) && (s.has("algorithm") || s.has("script")) }
		knob     = document.Optional(document.Whole[int32](0, math.MaxInt32))
	)
	for _, key := range []stepKey{
		{calls, collectiveKey()},
		{calls, nonblockingKey()},
		{computes, computeKey()},
		{waits, textKey("wait", "Wait for the non-blocking calls of that name, or for all", (*s).readWait)},
		{all, textKey("name", "A name for the results, and for a later step to wait for", (*s).readName)},
		{calls, textKey("comm", "One of the communicators, or row, column or grid; by default, the world", (*s).readComm)},
		{reduces, document.Field("op", "The operation; by default, sum", operations(), func(s *s) *data.Op { return &s.Op })},
		{moves, document.Field("datatype", "By default, int32 for reductions and byte for the rest", datatypes(), func(s *s) *data.Type { return &s.Type })},
		{rooted, document.Field("root", "A rank of the communicator; on an intercommunicator, a world rank",
			document.Whole(0, MaxRanks-1), func(s *s) *int { return &s.Root })},
		{overlaps, document.Field("in_place", "MPI_IN_PLACE", document.Bool(), func(s *s) *bool { return &s.InPlace })},
		{sized, sizeKey()},
		{counted, countKey()},
		{varies, countsKey()},
		{moves, inputKey()},
		{calls, textKey("component", "Serve this step with that component, or say why it cannot", (*s).readComponent)},
		{calls, textKey("algorithm", "Force one of the library's algorithms, by name or number", (*s).readAlgorithm)},
		{calls, textKey("script", "A Starlark file with an algorithm of your own", (*s).readScript)},
		{forced, document.Field("segment_size", "The forced algorithm's segment size",
			document.Optional(document.Bytes()), func(s *s) **sim.Bytes { return &s.Forcing.SegmentSize })},
		{forced, document.Field("fanout", "The number of chains of a forced chain algorithm", knob, func(s *s) **int32 { return &s.Forcing.Fanout })},
		{forced, document.Field("radix", "The radix of a forced k-nomial tree", knob, func(s *s) **int32 { return &s.Forcing.Radix })},
		{forced, document.Field("max_requests", "The forced algorithm's limit on requests in flight", knob, func(s *s) **int32 { return &s.Forcing.MaxRequests })},
	} {
		table.keys, table.usedBy = append(table.keys, key.Key), append(table.usedBy, key.usedBy)
	}
	return table
}

// textKey is a key whose value is a scalar that needs the rest of the step to be understood.
func textKey(name, doc string, read func(*stepDraft, *document.Node) error) document.Key[stepDraft] {
	return document.Key[stepDraft]{Name: name, Doc: doc, Schema: document.Text().Schema, Read: func(s *stepDraft, n *document.Node) error {
		if err := n.ExpectName(); err != nil {
			return err
		}
		return read(s, n)
	}}
}

func (t stepTable) stepsKey() document.Key[draft] {
	return document.Key[draft]{
		Name: "steps", Doc: "Collectives, stretches of computation and waits, in order",
		Schema: document.Schema{"type": "array", "minItems": 1, "maxItems": MaxSteps, "items": t.keys.Schema()},
		Read: func(d *draft, n *document.Node) error {
			if err := n.Expect(document.List); err != nil {
				return err
			}
			if len(n.Items) == 0 || len(n.Items) > MaxSteps {
				return n.Errorf("there are %d steps, but a scenario has from 1 to %d", len(n.Items), MaxSteps)
			}
			d.Steps = make([]Step, len(n.Items))
			for i, item := range n.Items {
				s := stepDraft{Step: Step{Where: item.Where()}, scenario: d, node: item}
				d.readingStep = i + 1
				if err := t.read(&s, i+1); err != nil {
					return err
				}
				d.Steps[i], d.readingStep = s.Step, 0
			}
			return nil
		},
	}
}

// read decodes a step; number counts from 1.
func (t stepTable) read(s *stepDraft, number int) error {
	if document.Canonical(s.node.Text) == "wait" {
		return s.node.Errorf("wait needs to know what to wait for, as in wait: all")
	}
	if err := s.node.Expect(document.Mapping); err != nil {
		return err
	}
	if err := s.readKind(); err != nil {
		return err
	}
	if err := checkPlaces(s.node, t.keys, grammar().top, "at the top level"); err != nil {
		return err
	}

	// What a step has a use for depends on its collective, so that comes first.
	ownKeys := s.node.Entries
	chosen, formChosen := s.takeChanges(t, 0, number), s.takeChanges(t, 1, number)
	if err := s.readForm(chosen, formChosen); err != nil {
		return err
	}
	for key := 2; key < len(t.keys); key++ {
		s.takeChanges(t, key, number)
	}
	// A step whose collective is swept may well have keys for only some of them.
	for _, entry := range ownKeys {
		if key := t.keys.Index(entry.Key); key >= 0 && !t.usedBy[key](s) {
			s.ignore(entry, chosen)
		}
	}

	s.Count, s.Type = 1, s.defaultType()
	if err := t.keys.Decode(s.node, s); err != nil {
		return err
	}
	if s.IsCall() && !s.has("collective") {
		return s.node.Errorf("a step needs the key collective, compute or wait")
	}
	if !s.IsCall() || s.Collective == coll.Barrier {
		s.Count = 0
	}
	s.warnOfIdleKnobs()
	return nil
}

// readKind finds whether the step calls, computes or waits.
func (s *stepDraft) readKind() error {
	switch s.IsCompute = s.has("compute"); {
	case s.IsCompute && s.has("collective"):
		return s.node.Errorf("a step is either a collective or compute, not both")
	case s.has("wait") && (s.IsCompute || s.has("collective")):
		return s.node.Errorf("wait is a step of its own; start a new step for it, with - wait: all")
	case s.has("wait"):
		s.Wait = WaitAll // until the key is read
	}
	return nil
}

// takeChanges applies the changes to one key that the step has a use for.
func (s *stepDraft) takeChanges(t stepTable, key, number int) (took bool) {
	d := s.scenario
	for _, c := range d.changes {
		if !c.inSteps || c.path[0] != t.keys[key].Name || c.step != 0 && c.step != number || !t.usedBy[key](s) {
			continue
		}
		if c.path[0] == "algorithm" && c.step == 0 && !s.takesAlgorithm(c.value) {
			continue
		}
		s.node = s.node.Without(rivals(c.path[0])...).With(c.value, c.path...)
		took, d.used = true, lists.AppendNew(d.used, c.name)
	}
	return took
}

// ignore drops a key that the step has no use for, unless it asks for
// something that cannot be done: that is an error further on.
func (s *stepDraft) ignore(entry document.Entry, quietly bool) {
	key := document.Canonical(entry.Key)
	isLength := key == "size" || key == "count"
	switch {
	case s.IsCall() && !s.has("collective"), isLength && (s.has("counts") || s.has("input")) && s.Collective != coll.Barrier:
		return
	case quietly:
	case s.IsCall() && (key == "in_place" || key == "counts"):
		return
	case s.IsCompute:
		s.scenario.warn(entry.Position, "%s has no effect on compute", key)
	case s.Wait != "":
		s.scenario.warn(entry.Position, "%s has no effect on wait", key)
	case slices.Contains(coll.AllKnobs.Keys(), key):
		s.scenario.warn(entry.Position, "%s has no effect unless the step forces an algorithm", key)
	default:
		s.scenario.warn(entry.Position, "%s has no effect on %s", key, s.CallName())
	}
	s.node = s.node.Without(key)
}

// defaultType suits the operation, where int32 would not.
func (s *stepDraft) defaultType() data.Type {
	if !s.IsCall() || !s.Collective.Reduces() {
		return data.Byte
	}
	var op data.Op
	if n := s.node.Get("op"); n != nil && !s.has("datatype") {
		op, _ = operations().Read(n) // its own key reports a fault
	}
	types := []data.Type{data.Int32, data.Uint64, data.DoubleInt}
	return types[slices.IndexFunc(types, op.Accepts)]
}

func (s *stepDraft) readComm(n *document.Node) error {
	names := []string{"world"}
	for name := range s.scenario.Communicators {
		if strings.EqualFold(name, n.Text) {
			s.Comm = name
			return nil
		}
		names = append(names, name)
	}
	if name := mpiName(n.Text); name == "world" || name == "comm_world" {
		return nil
	}
	if name := document.Canonical(n.Text); s.scenario.defineOnGrid(name) {
		s.Comm = name
		return nil
	}
	names = append(names, gridCommunicators...)
	slices.Sort(names)
	return n.Wrap(suggest.Unknown("communicator", n.Text, slices.Compact(names)))
}
