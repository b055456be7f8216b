package coll

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim/machine"
)

// Library is one version of an MPI library, as far as collectives go. Runs share
// it, so it must not change once it is in use.
type Library struct {
	// Name is what the key library calls it.
	Name string
	// Title is what messages call the real library, such as "Open MPI 4.1.4".
	Title string
	// Components bid for collectives.
	Components []*Component
	// Ties settles equal bids: the later name wins. A component that it does not
	// name beats those that it does, and among those the later of the Components wins.
	Ties []string
	// Mpirun is how the library places ranks unless a job says otherwise.
	Mpirun machine.Defaults
	// NodeBTL is what its parameters call the transport vader. That name works too.
	NodeBTL string
	// Variants and Bugs are where this version departs from the shared algorithms.
	Variants Variants
	Bugs     []Bug

	// Unmodelled are the real library's other components that serve collectives.
	Unmodelled []Unmodelled
	// Bystanders are those that leave collectives on host memory alone.
	Bystanders []string
	// Elsewhere are components of other versions, or for rare hardware. Settings may mention them.
	Elsewhere []string

	listOnce   sync.Once
	parameters []mca.Parameter
}

// With is a new library that has more components.
func (l *Library) With(name string, more ...*Component) *Library {
	return &Library{
		Name: name, Title: l.Title, Components: slices.Concat(l.Components, more), Ties: l.Ties, Mpirun: l.Mpirun, NodeBTL: l.NodeBTL,
		Variants: l.Variants, Bugs: l.Bugs, Unmodelled: l.Unmodelled, Bystanders: l.Bystanders, Elsewhere: l.Elsewhere,
	}
}

func (l *Library) String() string { return l.Name }

// FindLibrary is the library of a name.
func FindLibrary(known []*Library, name string) (*Library, error) {
	for _, l := range known {
		if strings.EqualFold(l.Name, strings.TrimSpace(name)) {
			return l, nil
		}
	}
	// No suggestion: the name that looks most alike may be a very different version.
	return nil, fmt.Errorf("unknown library %.80q; choose one of %s", name, strings.Join(lists.Names(known), ", "))
}

// Component is the component of a name, or nil.
func (l *Library) Component(name string) *Component {
	for _, c := range l.Components {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// placeInTie is higher for the component that wins a tie.
func (l *Library) placeInTie(component string) int {
	if at := slices.Index(l.Ties, component); at >= 0 {
		return at
	}
	return len(l.Ties)
}

// ComponentNames lists the components.
func (l *Library) ComponentNames() []string { return componentNames(l.Components) }

func componentNames(components []*Component) []string {
	names := make([]string, len(components))
	for i, c := range components {
		names[i] = c.Name
	}
	return names
}

// otherNames lists the components that collsim lacks, and that a coll list may name.
func (l *Library) otherNames() []string {
	names := slices.Clone(l.Bystanders)
	for _, u := range l.Unmodelled {
		names = append(names, u.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return l.Component(name) != nil })
}

// Parameters lists the framework's parameters, those of the components, and without
// a Doc those of the components that collsim lacks. The caller must not change them.
func (l *Library) Parameters() []mca.Parameter {
	l.listOnce.Do(func() { l.parameters = slices.Clip(l.listParameters()) })
	return l.parameters
}

func (l *Library) listParameters() []mca.Parameter {
	all := []mca.Parameter{
		{Name: "coll", Kind: mca.String, Doc: "Components to load, or after ^ those to leave out"},
		{Name: "coll_base_verbose", Kind: mca.Verbosity, Default: "0", Doc: "From 9 the selection is logged; from 10, each call through demo"},
	}
	for _, c := range l.Components {
		all = append(all, c.Parameters...)
	}
	for _, u := range l.Unmodelled {
		if l.Component(u.Name) == nil {
			all = append(all, u.parameters()...)
		}
	}
	for _, name := range append(l.otherNames(), l.Elsewhere...) {
		all = append(all, mca.Parameter{Name: "coll_" + name + "_", Kind: mca.Family})
	}
	return all
}
