package scenarios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/sim/machine"
)

// mpirun's flags for placement only set MCA parameters, so a site's file can do the same.
const (
	mappingPolicy = "rmaps_base_mapping_policy"
	pattern       = "rmaps_base_pattern"
	onePerNode    = "rmaps_base_pernode"
	nPerNode      = "rmaps_base_n_pernode"
	nPerSocket    = "rmaps_base_n_persocket"
	coresPerRank  = "rmaps_base_cpus_per_proc"
	byResource    = "rmaps_base_by" // and then core, slot or node
	// Open MPI 5 has this one in place of all the others.
	defaultPolicy = "rmaps_default_mapping_policy"
)

var placementParameters = []mca.Parameter{
	{Name: mappingPolicy, Kind: mca.String, Synonym: "rmaps_base_schedule_policy"},
	{Name: pattern, Kind: mca.String, Synonym: "rmaps_ppr_pattern"},
	{Name: onePerNode, Kind: mca.Bool, Synonym: "rmaps_ppr_pernode"},
	{Name: nPerNode, Synonym: "rmaps_ppr_n_pernode"},
	{Name: nPerSocket, Synonym: "rmaps_ppr_n_persocket"},
	{Name: coresPerRank, Synonym: "rmaps_base_cpus_per_rank"},
	{Name: byResource + "core", Kind: mca.Bool},
	{Name: byResource + "slot", Kind: mca.Bool},
	{Name: byResource + "node", Kind: mca.Bool},
	{Name: defaultPolicy, Kind: mca.String, Synonym: "mapby"},
}

// dropForeignPlacement removes the parameters of another version's mpirun. The real one ignores them without a word.
func (d *draft) dropForeignPlacement() {
	hasPRRTE, own := d.Library.Mpirun.Runtime == machine.PRRTE, mappingPolicy
	if hasPRRTE {
		own = defaultPolicy
	}
	d.MCA = slices.DeleteFunc(d.MCA, func(s mca.Setting) bool {
		p := s.Among(placementParameters)
		isForeign := p != nil && (p.Name == defaultPolicy) != hasPRRTE
		if isForeign {
			d.warn(document.Position{File: s.Source}, "%s has no effect in %s, which takes its mapping from %s", s.Name, d.Library.Title, own)
		}
		return isForeign
	})
}

// equivalent is the value that a parameter gives to one of our keys. The zero value gives none.
type equivalent struct{ parameter, value string }

// withMCAPlacement turns those parameters into the keys map_by and ranks_per_node.
func (d *draft) withMCAPlacement(root *document.Node) (*document.Node, error) {
	values, others, err := mca.Pick(placementParameters, d.MCA)
	if err != nil {
		return nil, err
	}
	d.MCA, d.Warnings = others, append(d.Warnings, values.Notes()...)
	mapping, err := mappingOf(values)
	if err != nil {
		return nil, err
	}

	// A count of ranks is a mapping of its own if there is no other, and else a limit.
	var limit equivalent
	switch ppr, perNode := countOf(values, d.Machine.Node.Sockets); {
	case perNode == 0:
	case mapping.value == "" && root.Get("map_by") == nil && root.Get("ranks_per_node") == nil:
		mapping = ppr
	default:
		limit = equivalent{ppr.parameter, strconv.Itoa(perNode)}
	}
	if cores := values.Int(coresPerRank); cores > 0 {
		if own := root.Get("map_by"); mapping.value == "" && own != nil {
			mapping, root = equivalent{coresPerRank, own.String()}, root.Without("map_by")
		} else if mapping.value == "" {
			mapping = equivalent{coresPerRank, "numa"}
		}
		if !strings.Contains(strings.ToLower(mapping.value), "pe=") {
			mapping.value += fmt.Sprint(":PE=", cores)
		}
	}
	return d.withEquivalent(d.withEquivalent(root, values, mapping, "map_by"), values, limit, "ranks_per_node"), nil
}

// MappingIn is the mapping that some settings of any version ask for, or "", and the settings that are not about placement.
func MappingIn(settings []mca.Setting) (mapping machine.Mapping, others []mca.Setting, err error) {
	d := &draft{Scenario: Scenario{MCA: settings, Machine: machine.Default()}}
	keys, err := d.withMCAPlacement(&document.Node{Kind: document.Mapping})
	if n := keys.Get("map_by"); n != nil {
		mapping, err = mappingType().Read(n)
	}
	return mapping, d.MCA, err
}

func mappingOf(values *mca.Values) (equivalent, error) {
	var given []equivalent
	for _, parameter := range []string{mappingPolicy, defaultPolicy} {
		if policy := values.Text(parameter); policy != "" {
			given = append(given, equivalent{parameter, policy})
		}
	}
	if ppr := values.Text(pattern); ppr != "" {
		given = append(given, equivalent{pattern, "ppr:" + ppr})
	}
	for _, resource := range []string{"core", "slot", "node"} {
		if values.Bool(byResource + resource) {
			given = append(given, equivalent{byResource + resource, resource})
		}
	}
	if len(given) == 0 {
		return equivalent{}, nil
	}
	for _, other := range given[1:] {
		if !strings.EqualFold(other.value, given[0].value) {
			return other, fmt.Errorf("%s: %s and %s ask for different mappings; remove one of them", values.Source(other.parameter), other.parameter, given[0].parameter)
		}
	}
	return given[0], nil
}

// countOf is the ranks on a node that the parameters ask for, or 0, and the same as a mapping.
func countOf(values *mca.Values, sockets int) (ppr equivalent, perNode int) {
	switch onNode, onSocket := values.Int(nPerNode), values.Int(nPerSocket); {
	case values.Bool(onePerNode):
		return equivalent{onePerNode, "ppr:1:node"}, 1
	case onNode > 0:
		return equivalent{nPerNode, fmt.Sprintf("ppr:%d:node", onNode)}, onNode
	case onSocket > 0:
		return equivalent{nPerSocket, fmt.Sprintf("ppr:%d:socket", onSocket)}, onSocket * sockets
	}
	return equivalent{}, 0
}

func (d *draft) withEquivalent(root *document.Node, values *mca.Values, e equivalent, key string) *document.Node {
	if e.value == "" || root.Get(key) != nil && !d.outranks(values, e, key) {
		d.warnOverruled(values, e, key)
		return root
	}
	return root.With(document.NewScalar(document.Position{File: values.Source(e.parameter), Under: e.parameter}, e.value), key)
}

// outranks reports whether a parameter wins over the key itself. It does if it
// is from the command line or the sweep, and the key is not.
func (d *draft) outranks(values *mca.Values, e equivalent, key string) bool {
	setsParameter := func(c change) bool { return c.path[0] == "mca" && c.value.Where() == values.Source(e.parameter) }
	setsKey := func(c change) bool { return c.name == key }
	return slices.ContainsFunc(d.changes, setsParameter) && !slices.ContainsFunc(d.changes, setsKey)
}

func (d *draft) warnOverruled(values *mca.Values, e equivalent, key string) {
	if e.value != "" {
		d.warn(document.Position{File: values.Source(e.parameter)}, "%s has no effect, as %s wins over it", e.parameter, key)
	}
}
