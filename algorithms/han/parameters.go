package han

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han/rules"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/sim"
)

const prefix = "coll_han_"

// The parameters that concern all collectives.
const (
	Priority              = prefix + "priority"
	ReproducibleParameter = prefix + "reproducible"
	UseRules              = prefix + "use_dynamic_file_rules"
	RulesFilename         = prefix + "dynamic_rules_filename"
)

// DefaultSegmentSize is the default of each SegmentParameter.
const DefaultSegmentSize = 64 * sim.KiB

// AlgorithmParameter names a collective's algorithm, if the version NamesAlgorithms.
func AlgorithmParameter(k coll.Collective) string { return prefix + "use_" + k.String() + "_algorithm" }

// SimpleParameter makes the simple algorithm a collective's default.
func SimpleParameter(k coll.Collective) string { return prefix + "use_simple_" + k.String() }

// SegmentParameter is the segment size of bcast, reduce or allreduce. No rule can change it.
func SegmentParameter(k coll.Collective) string { return prefix + k.String() + "_segsize" }

// LevelParameter picks the component that serves a collective at a level, by its place in rules.Components.
func LevelParameter(k coll.Collective, level coll.Level) string {
	return prefix + k.String() + "_dynamic_" + rules.LevelName(level) + "_module"
}

// moduleParameter picks one of the two modules of a level.
func moduleParameter(k coll.Collective, level coll.Level) string {
	if level == coll.WithinNode {
		return prefix + k.String() + "_low_module"
	}
	return prefix + k.String() + "_up_module"
}

// modules are the components that a moduleParameter of 0 and of 1 prefers.
var modules = [2]coll.Preferred{{Node: "tuned", Across: "libnbc"}, {Node: "sm", Across: "adapt"}}

var (
	bothLevels = []coll.Level{coll.WithinNode, coll.AcrossNodes}
	segmented  = []coll.Collective{coll.Allreduce, coll.Bcast, coll.Reduce}
	withData   = []coll.Collective{coll.Allgather, coll.Allreduce, coll.Bcast, coll.Gather, coll.Reduce, coll.Scatter}
)

// parameters has those of all versions, so that one scenario can sweep the versions.
func (o *Options) parameters() []mca.Parameter {
	all := []mca.Parameter{
		{Name: Priority, Default: strconv.Itoa(o.Priority), Doc: "Priority of han; above 30 it outbids tuned"},
		{Name: ReproducibleParameter, Kind: mca.Bool, Default: "false", Doc: "Leave reduce and allreduce to tuned, whose sums do not depend on the placement"},
		{Name: UseRules, Kind: mca.Bool, Default: "false", Doc: "Read han's rules file"},
		{Name: RulesFilename, Kind: mca.String, Doc: "han's rules file"},
		inertUnless(false, mca.Parameter{Name: prefix + "dump_dynamic_rules", Kind: mca.Bool, Default: "false"}),
		inertUnless(false, mca.Parameter{Name: prefix + "max_dynamic_errors", Default: "10"}),
		inertUnless(false, mca.Parameter{Name: prefix + "verbose", Default: "0"}),
	}
	for _, k := range slices.Concat(withData, []coll.Collective{coll.Barrier, coll.Allgatherv}) {
		all = slices.Concat(all, o.algorithmParameters(k), o.componentParameters(k))
	}
	return all
}

func (o *Options) algorithmParameters(k coll.Collective) (all []mca.Parameter) {
	if names := algorithmNames(k); names != nil {
		doc := "The algorithm, which beats the rules file: " + strings.Join(names, ", ")
		all = append(all, inertUnless(o.NamesAlgorithms, mca.Parameter{Name: AlgorithmParameter(k), Kind: mca.Enum, Names: names, Default: Default, Doc: doc}))
	}
	if slices.Contains(withData, k) {
		simple := mca.Parameter{Name: SimpleParameter(k), Kind: mca.Bool, Doc: "The default algorithm is simple, not intra"}
		simple.Default = strconv.FormatBool(k == coll.Gather && o.SimpleGather)
		all = append(all, inertUnless(!slices.Contains(o.Lacks, findForm(k, Simple).Algorithm), simple))
	}
	if slices.Contains(segmented, k) {
		all = append(all, mca.Parameter{Name: SegmentParameter(k), Default: fmt.Sprintf("%d", DefaultSegmentSize), Doc: "Bytes in a segment of intra; 0 for no segments"})
	}
	return all
}

func (o *Options) componentParameters(k coll.Collective) (all []mca.Parameter) {
	serves := slices.Contains(o.Collectives(), k)
	number := func(component string) string { return strconv.Itoa(slices.Index(rules.Components, component)) }
	all = append(all, inertUnless(serves, mca.Parameter{
		Name: LevelParameter(k, coll.Unsplit), Default: number(ComponentName), Doc: "Serves the whole call: 1 basic, 3 tuned, 6 han",
	}))
	for _, level := range bothLevels {
		all = append(all, inertUnless(serves && o.PicksOnParts, mca.Parameter{
			Name: LevelParameter(k, level), Default: number("tuned"), Doc: fmt.Sprintf("Serves %v %v, for the algorithms that go by level: 1 basic, 3 tuned, 4 sm", k, level),
		}))
		if slices.Contains(withData, k) {
			module := mca.Parameter{Name: moduleParameter(k, level), Default: "0"}
			module.Doc = fmt.Sprintf("Goes first %v, for the algorithms that go by module: 0 %s, 1 %s", level, modules[0].At(level), modules[1].At(level))
			if o.NamesAlgorithms {
				module.Kind = mca.String
			}
			all = append(all, inertUnless(k != coll.Allgather, module))
		}
	}
	return all
}

func inertUnless(counts bool, p mca.Parameter) mca.Parameter {
	if !counts {
		p.Inert, p.Doc = true, "Changes no collective in this version"
	}
	return p
}

// setting names a parameter, its value, and where it was set.
func (h *han) setting(name string) string {
	if source := h.MCA.Source(name); source != "" {
		return fmt.Sprintf("%s=%s (%s)", name, h.MCA.Text(name), source)
	}
	return fmt.Sprintf("the default of %s", name)
}

func (h *han) tuning(k coll.Collective) (t coll.Tuning) {
	if slices.Contains(segmented, k) {
		t.SegmentSize = sim.Bytes(max(h.MCA.Int(SegmentParameter(k)), 0))
	}
	return t
}

// module is the number that a moduleParameter stands for. As text, it is a decimal
// number or a place in rules.Components, although those are not the two modules.
func (h *han) module(name string) (number int, known bool) {
	if !h.NamesAlgorithms {
		return h.MCA.Int(name), true
	}
	text := strings.TrimSpace(h.MCA.Text(name))
	if number, err := strconv.Atoi(text); err == nil {
		return max(number, 0), true
	}
	number = slices.Index(rules.Components, text)
	return number, number >= 0
}

func (h *han) checkModules() error {
	if !h.NamesAlgorithms {
		return nil // they are numbers
	}
	for _, k := range withData {
		for _, level := range bothLevels {
			if _, known := h.module(moduleParameter(k, level)); !known {
				name := moduleParameter(k, level)
				return fmt.Errorf("%s: %s: %q is no module: %s", h.MCA.Source(name), name, h.MCA.Text(name), moduleAdvice(level))
			}
		}
	}
	return nil
}

func moduleAdvice(level coll.Level) string {
	return fmt.Sprintf("write 0 for %s or 1 for %s", modules[0].At(level), modules[1].At(level))
}
