package machines

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/sim/machine"
)

// object is an element of hwloc's XML, versions 1 to 3.
type object struct {
	Type     string   `xml:"type,attr"`
	Depth    string   `xml:"depth,attr"`
	CPUs     string   `xml:"cpuset,attr"`
	Children []object `xml:"object"`
}

func readLstopo(files *input.Files, path string) (machine.Node, error) {
	text, err := files.Text(path, input.MaxSize)
	if err != nil {
		return machine.Node{}, err
	}
	node, err := parseLstopo(text)
	if err != nil {
		return node, fmt.Errorf("%s: %w", path, err)
	}
	return node, nil
}

func parseLstopo(text string) (machine.Node, error) {
	var topology struct {
		XMLName xml.Name `xml:"topology"`
		object
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(&topology); err != nil {
		return machine.Node{}, fmt.Errorf("this is not the XML that `lstopo node.xml` writes: %w", err)
	}
	domains := map[string]map[string]bool{}
	topology.collect(domains)
	cores := len(domains["Core"])
	if cores == 0 {
		cores = len(domains["PU"])
	}
	if cores == 0 {
		return machine.Node{}, fmt.Errorf("the topology has no cores")
	}

	// A domain that spans several of the level above, as one L3 cache does under
	// sub-NUMA clustering, counts once in each.
	sockets := max(len(domains["Package"]), 1)
	numas := max(len(domains["NUMANode"]), sockets)
	l3s := max(len(domains["L3Cache"]), numas)
	if numas%sockets != 0 || l3s%numas != 0 || cores%l3s != 0 {
		return machine.Node{}, fmt.Errorf("%d sockets, %d NUMA domains, %d L3 caches and %d cores do not divide evenly: write the layout out under node",
			sockets, numas, l3s, cores)
	}
	return machine.Node{Sockets: sockets, NumaPerSocket: numas / sockets, L3PerNuma: l3s / numas, CoresPerL3: cores / l3s}, nil
}

// collect gathers each type's distinct sets of CPUs. Memory with no CPUs of its
// own, such as a GPU's or a second tier, thus adds no NUMA domain.
func (o *object) collect(domains map[string]map[string]bool) {
	kind := o.Type
	if kind == "Socket" {
		kind = "Package"
	} else if kind == "Cache" && o.Depth == "3" {
		kind = "L3Cache"
	}
	if strings.Trim(o.CPUs, "0x,") != "" {
		if domains[kind] == nil {
			domains[kind] = map[string]bool{}
		}
		domains[kind][o.CPUs] = true
	}
	for i := range o.Children {
		o.Children[i].collect(domains)
	}
}
