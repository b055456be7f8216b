package machines

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// object is an element of hwloc's XML, versions 1 to 3.
type object struct {
	Type      string   `xml:"type,attr"`
	Depth     string   `xml:"depth,attr"`
	CPUs      string   `xml:"cpuset,attr"`
	CacheSize uint64   `xml:"cache_size,attr"`
	Children  []object `xml:"object"`
}

// lstopoNode is what the XML says of a node.
type lstopoNode struct {
	machine.Node
	cachePerCore sim.Bytes // 0 if it does not say
}

// layOver sets what the XML says, and keeps the rest of the machine.
func (n lstopoNode) layOver(m *machine.Machine) {
	m.Node = n.Node
	m.Memory.CachePerCore = cmp.Or(n.cachePerCore, m.Memory.CachePerCore)
}

// cpuSets are the objects of one type, by their sets of CPUs.
type cpuSets map[string]*object

func readLstopo(files *input.Files, path string) (lstopoNode, error) {
	text, err := files.Text(path, input.MaxSize)
	if err != nil {
		return lstopoNode{}, err
	}
	node, err := parseLstopo(text)
	if err != nil {
		return node, fmt.Errorf("%s: %w", path, err)
	}
	return node, nil
}

func parseLstopo(text string) (lstopoNode, error) {
	var topology struct {
		XMLName xml.Name `xml:"topology"`
		object
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(&topology); err != nil {
		return lstopoNode{}, fmt.Errorf("this is not the XML that `lstopo node.xml` writes: %w", err)
	}
	domains := map[string]cpuSets{}
	topology.collect(domains)
	cores := len(domains["Core"])
	if cores == 0 {
		cores = len(domains["PU"])
	}
	if cores == 0 {
		return lstopoNode{}, fmt.Errorf("the topology has no cores")
	}

	// A domain that spans several of the level above, as one L3 cache does under
	// sub-NUMA clustering, counts once in each.
	sockets := max(len(domains["Package"]), 1)
	numas := max(len(domains["NUMANode"]), sockets)
	l3s := max(len(domains["L3Cache"]), numas)
	if numas%sockets != 0 || l3s%numas != 0 || cores%l3s != 0 {
		return lstopoNode{}, fmt.Errorf("%d sockets, %d NUMA domains, %d L3 caches and %d cores do not divide evenly: write the layout out under node",
			sockets, numas, l3s, cores)
	}
	layout := machine.Node{Sockets: sockets, NumaPerSocket: numas / sockets, L3PerNuma: l3s / numas, CoresPerL3: cores / l3s}
	cache, err := totalSize(domains["L3Cache"])
	return lstopoNode{layout, cache / sim.Bytes(cores)}, err
}

// totalSize adds up the real caches, so one that spans several NUMA domains counts once.
// It is 0 if any size is unknown, which hwloc writes as 0.
func totalSize(caches cpuSets) (total sim.Bytes, err error) {
	known := true
	for _, cache := range caches {
		if cache.CacheSize > uint64(sim.TiB) {
			return 0, fmt.Errorf("an L3 cache has a cache_size of more than %v", sim.TiB)
		}
		known = known && cache.CacheSize > 0
		total += sim.Bytes(cache.CacheSize)
	}
	if !known {
		return 0, nil
	}
	return total, nil
}

// collect gathers each type's distinct sets of CPUs. Memory with no CPUs of its
// own, such as a GPU's or a second tier, thus adds no NUMA domain.
func (o *object) collect(domains map[string]cpuSets) {
	kind := o.Type
	if kind == "Socket" {
		kind = "Package"
	} else if kind == "Cache" && o.Depth == "3" {
		kind = "L3Cache"
	}
	if strings.Trim(o.CPUs, "0x,") != "" {
		if domains[kind] == nil {
			domains[kind] = cpuSets{}
		}
		domains[kind][o.CPUs] = o
	}
	for i := range o.Children {
		o.Children[i].collect(domains)
	}
}
