package machines

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// object is an element of hwloc's XML, versions 1 to 3.
type object struct {
	Type      string   `xml:"type,attr"`
	Depth     string   `xml:"depth,attr"`
	CPUs      cpuSet   `xml:"cpuset,attr"`
	CacheSize uint64   `xml:"cache_size,attr"`
	Children  []object `xml:"object"`
	// The root also has the CPUs that exist, that are switched on, and that lstopo's cgroup allowed.
	Complete *cpuSet `xml:"complete_cpuset,attr"`
	Online   *cpuSet `xml:"online_cpuset,attr"`
	Allowed  *cpuSet `xml:"allowed_cpuset,attr"`
}

// lstopoNode is what the XML says of a node.
type lstopoNode struct {
	machine.Node
	cachePerCore sim.Bytes // 0 if it does not say
	// usable is how many of the node's CPUs lstopo could use.
	usable, cpus int
}

func isXML(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "<") }

// applyLstopo sets what the XML says, and keeps the rest of the machine.
func applyLstopo(m *machine.Machine, path, text string) error {
	n, err := parseLstopo(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	m.Node, m.Warnings = n.Node, nil
	m.Memory.CachePerCore = cmp.Or(n.cachePerCore, m.Memory.CachePerCore)
	if n.usable < n.cpus {
		m.Warnings = []string{fmt.Sprintf("%s: lstopo could use only %d of the node's %d hardware threads, so only their cores are simulated. "+
			"If it ran in a cgroup or in a small job, run it again in a job that has the whole node", filepath.Base(path), n.usable, n.cpus)}
	}
	return nil
}

func parseLstopo(text string) (n lstopoNode, err error) {
	var topology struct {
		XMLName xml.Name `xml:"topology"`
		object
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(&topology); err != nil {
		return n, fmt.Errorf("this is not the XML that `lstopo node.xml` writes: %w", err)
	}
	objects := map[string][]*object{}
	topology.collect(objects)
	root := new(object)
	if len(topology.Children) > 0 {
		root = &topology.Children[0]
	}
	cores := usableCores(objects, root)
	if len(cores) == 0 {
		return n, errors.New("the topology has no cores")
	}
	if root.Complete != nil && root.Complete.BitLen() < maxCPUs {
		n.usable, n.cpus = root.CPUs.within(root.Online).within(root.Allowed).count(), root.Complete.count()
	}
	var caches [][]core
	n.Node, caches = Arrange(cores, func(c core) (socket, numa, l3 *object) { return c.socket, c.numa, c.l3 })
	return n, n.setSizes(caches)
}

// core is the domains that a core is in. Any of them may be nil.
type core struct{ socket, numa, l3 *object }

func usableCores(objects map[string][]*object, root *object) (cores []core) {
	found := objects["Core"]
	if found == nil {
		found = objects["PU"]
	}
	sockets, numas, l3s := ownersOf(objects["Package"]), ownersOf(objects["NUMANode"]), ownersOf(objects["L3Cache"])
	for _, o := range found {
		if cpus := o.CPUs.within(root.Online).within(root.Allowed); cpus.Sign() != 0 {
			cpu := cpus.first()
			cores = append(cores, core{sockets[cpu], numas[cpu], l3s[cpu]})
		}
	}
	return cores
}

// ownersOf gives each CPU the smallest domain that has it. So memory of a second
// tier, or with no CPUs of its own, such as a GPU's, adds no NUMA domain.
func ownersOf(domains []*object) map[int]*object {
	slices.SortStableFunc(domains, func(a, b *object) int { return b.CPUs.count() - a.CPUs.count() })
	owners := map[int]*object{}
	for _, d := range domains {
		for cpu := d.CPUs.first(); cpu < d.CPUs.BitLen(); cpu++ {
			if d.CPUs.Bit(cpu) == 1 {
				owners[cpu] = d
			}
		}
	}
	return owners
}

// setSizes takes the cores of each cache of the layout. A real cache that spans
// several is divided by their cores. If hwloc does not know a size, none is set.
func (n *lstopoNode) setSizes(caches [][]core) error {
	sharers := map[*object]int{}
	for _, cores := range caches {
		sharers[cores[0].l3] += len(cores)
	}
	sizes := make([]float64, len(caches))
	for i, cores := range caches {
		switch l3 := cores[0].l3; {
		case l3 == nil: // these cores have no L3 cache
		case l3.CacheSize > uint64(sim.TiB):
			return fmt.Errorf("an L3 cache has a cache_size of more than %v", sim.TiB)
		case l3.CacheSize == 0:
			return nil
		default:
			sizes[i] = float64(l3.CacheSize) * float64(len(cores)) / float64(sharers[l3])
		}
	}
	if largest := slices.Max(sizes); largest > 0 {
		for i := range sizes {
			sizes[i] = math.Round(1e4*sizes[i]/largest) / 1e4
		}
		n.cachePerCore, n.L3Scale = sim.Bytes(largest)/sim.Bytes(n.CoresPerL3), machine.ScalesOf(sizes)
	}
	return nil
}

// collect sorts the objects that have CPUs by their type, under its name in hwloc 2.
func (o *object) collect(objects map[string][]*object) {
	kind := o.Type
	if kind == "Socket" {
		kind = "Package"
	} else if kind == "Cache" && o.Depth == "3" {
		kind = "L3Cache"
	}
	if o.CPUs.Sign() != 0 {
		objects[kind] = append(objects[kind], o)
	}
	for i := range o.Children {
		o.Children[i].collect(objects)
	}
}
