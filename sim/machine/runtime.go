package machine

import (
	"fmt"
	"strings"
)

// Runtime is the program behind a library's mpirun. The two place ranks in different ways.
type Runtime uint8

// The runtimes.
const (
	ORTE  Runtime = iota // of Open MPI 4
	PRRTE                // of Open MPI 5
)

// Policy reads a mapping as the runtime applies it.
func (r Runtime) Policy(m Mapping) (Policy, error) {
	p, err := m.Policy()
	p.runtime = r
	return p, err
}

// Flags asks the runtime's mpirun for a policy, with at most perNode ranks on a node
// unless that is 0. If flags cannot say that limit, needsSlots is true: the hostfile must.
func (p Policy) Flags(n Node, perNode int) (flags string, needsSlots bool) {
	if p.runtime == ORTE {
		if flags = "--map-by " + string(p.Mapping()); perNode > 0 {
			flags += fmt.Sprint(" --npernode ", perNode)
		}
		return flags, false
	}
	// PRRTE refuses --npernode beside --map-by, so the limit has to be a ppr.
	binding := ""
	switch resources := n.domains(p.Resource).count(); {
	case perNode == 0:
	case p.Resource == ByCore:
		p.Resource, p.PerResource, binding = ByNode, perNode, " --bind-to core"
	case p.Resource == BySlot:
		p.Resource, p.PerResource = ByNode, perNode
	case perNode%resources == 0 && n.Layout == "":
		p.PerResource = perNode / resources
	default:
		needsSlots = true
	}
	return "--map-by " + strings.NewReplacer(string(BySocket), "package", ",", ":").Replace(string(p.Mapping())) + binding, needsSlots
}
