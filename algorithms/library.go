// Package algorithms has the MPI libraries that collsim can simulate. Each is a
// list of the components in the folders below this one.
package algorithms

import (
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/collsim/collsim/algorithms/basic"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/demo"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/inter"
	"github.com/collsim/collsim/algorithms/libnbc"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/algorithms/self"
	"github.com/collsim/collsim/algorithms/sm"
	"github.com/collsim/collsim/algorithms/tuned"
)

const (
	namePrefix     = "openmpi-"
	defaultVersion = "4.1.4"
)

// Default is the library of a scenario that names none: Open MPI 4.1.4.
func Default() *coll.Library { return defaultLibrary() }

// Libraries lists the built-in libraries, from the oldest.
func Libraries() []*coll.Library { return slices.Clone(libraries()) }

// Find is the built-in library of a name.
func Find(name string) (*coll.Library, error) { return coll.FindLibrary(libraries(), name) }

// Recognize is Find for a name as people and programs write it, such as "Open MPI v4.1.8",
// "OpenMPI/4.1.5-GCC-12" or "4.1.7rc1". One library stands for all releases of 5.0.
func Recognize(text string) (*coll.Library, error) {
	if match := writtenName().FindStringSubmatch(text); match != nil {
		series, patch := match[1], match[2]
		for _, version := range []string{series + patch, series} {
			if library, err := Find(namePrefix + version); err == nil {
				return library, nil
			}
		}
	}
	return Find(text)
}

// SettingsToReach are those without which the real library gives a component no
// call across nodes. Whoever measured one of its algorithms there has set them.
func SettingsToReach(component, source string) []mca.Setting {
	if component != tuned.ComponentName {
		return nil
	}
	return []mca.Setting{{Name: han.Priority, Value: "0", Source: source}}
}

var writtenName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\W*(?:open[\W_]?mpi[\W_]*)?v?(\d+\.\d+)(\.\d+)?`)
})

var defaultLibrary = sync.OnceValue(func() *coll.Library {
	library, _ := Find(namePrefix + defaultVersion)
	return library
})

var libraries = sync.OnceValue(func() (all []*coll.Library) {
	r := firstRelease()
	for _, next := range history {
		if r.version = next.version; next.change != nil {
			next.change(&r)
		}
		all = append(all, r.library())
	}
	return all
})

// library builds a release from the shared components. It keeps nothing that a later release changes.
func (r *release) library() *coll.Library {
	// Unless the release has ties of its own, this order settles them, as in Debian's build of 4.1.
	components := []*coll.Component{
		sm.Component(),
		tuned.New(r.tuned),
		inter.Component(),
		self.Component(),
		libnbc.Component(),
		basic.Component(),
		han.New(r.han),
		demo.Component(),
	}
	for _, c := range components {
		c.Version = r.version
	}
	return &coll.Library{
		Name:       namePrefix + r.version,
		Title:      "Open MPI " + r.version,
		Components: components,
		Ties:       r.ties,
		Mpirun:     r.mpirun,
		NodeBTL:    r.nodeBTL,
		Variants:   maps.Clone(r.variants),
		Bugs:       slices.Clone(r.bugs),
		Unmodelled: slices.Clone(r.unmodelled),
		Bystanders: slices.Clone(r.bystanders),
		Elsewhere:  slices.Clone(r.elsewhere),
	}
}
