package machine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Node is the layout of one node. Equal layouts compare as equal.
type Node struct {
	// In an uneven node, each count is the most that any domain has.
	Sockets       int
	NumaPerSocket int
	L3PerNuma     int
	CoresPerL3    int
	// Layout is "" unless the node is uneven. NodeOf sets it, and the counts with it.
	Layout Layout
	// L3Scale is "" unless the L3 caches differ in size.
	L3Scale Scales
}

// Layout is the cores of each L3 cache, in a list for each NUMA domain, in a
// list for each socket: [[[2, 2, 1]]]. It is text so that a Node stays a value.
type Layout string

// Scales is a list of factors as text: [1, 0.5].
type Scales string

// ScalesOf is "" if all factors are 1.
func ScalesOf(factors []float64) Scales {
	if !slices.ContainsFunc(factors, func(f float64) bool { return f != 1 }) {
		return ""
	}
	return Scales(listText(factors))
}

func listText(list any) string {
	text, _ := json.Marshal(list)
	return strings.ReplaceAll(string(text), ",", ", ")
}

// fromText is nil for "".
func fromText[V any](text string) (list []V) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), &list) // listText wrote it
	}
	return list
}

// NodeOf is the node with so many cores on each L3 cache of each NUMA domain of each socket.
func NodeOf(cores [][][]int) Node {
	n, total := Node{Sockets: len(cores)}, 0
	for _, socket := range cores {
		n.NumaPerSocket = max(n.NumaPerSocket, len(socket))
		for _, numa := range socket {
			n.L3PerNuma = max(n.L3PerNuma, len(numa))
			for _, l3 := range numa {
				n.CoresPerL3, total = max(n.CoresPerL3, l3), total+l3
			}
		}
	}
	if total != n.Cores() {
		n.Layout = Layout(listText(cores))
	}
	return n
}

// Even is the node with every domain as large as the largest of its kind. Only such a node's counts may be changed.
func (n Node) Even() Node {
	n.Layout, n.L3Scale = "", ""
	return n
}

// Cores is the number of cores in the node.
func (n Node) Cores() int {
	if n.Layout == "" {
		return n.Sockets * n.NumaPerSocket * n.L3PerNuma * n.CoresPerL3
	}
	return n.domains(ByL3).cores()
}

// Innermost is the nearest level that covers the same cores as l. Where a
// socket has one L3 cache, for instance, socket, numa and l3 are all l3.
func (n Node) Innermost(l Level) Level {
	parts := [LevelCount]int{SameNuma: n.L3PerNuma, SameSocket: n.NumaPerSocket, SameNode: n.Sockets}
	for parts[l] == 1 {
		l--
	}
	return l
}

// MaxCores is the most cores that a node may have.
const MaxCores = 1 << 20

func (n Node) check() error {
	if cores := float64(n.Sockets) * float64(n.NumaPerSocket) * float64(n.L3PerNuma) * float64(n.CoresPerL3); cores > MaxCores {
		return fmt.Errorf("a node has at most %d cores, not %.0f", MaxCores, cores)
	}
	if scales := fromText[float64](string(n.L3Scale)); scales != nil && len(scales) != n.domains(ByL3).count() {
		return fmt.Errorf("node.l3_scale has %d factors, but needs one for each of the %d L3 caches", len(scales), n.domains(ByL3).count())
	}
	return nil
}

// domains are a node's resources of one kind: the first core of each, and then the number of cores.
type domains []int

func (d domains) count() int { return len(d) - 1 }

func (d domains) cores() int { return d[d.count()] }

func (d domains) size(i int) int { return d[i+1] - d[i] }

// of is the domain that has a core.
func (d domains) of(core int) int {
	next, _ := slices.BinarySearch(d, core+1)
	return next - 1
}

// within is the first and the last domain that share cores with one of another kind.
func (d domains) within(other domains, i int) (first, last int) {
	return d.of(other[i]), d.of(other[i+1] - 1)
}

// domains divides the cores by a resource. A slot may lie anywhere in its node.
func (n Node) domains(resource Mapping) domains {
	size := 1
	switch {
	case resource == ByCore:
	case resource == ByNode || resource == BySlot:
		size = n.Cores()
	case n.Layout != "":
		return n.Layout.domains(resource)
	case resource == ByL3:
		size = n.CoresPerL3
	case resource == ByNuma:
		size = n.CoresPerL3 * n.L3PerNuma
	default:
		size = n.Cores() / n.Sockets
	}
	d := make(domains, n.Cores()/size+1)
	for i := range d {
		d[i] = i * size
	}
	return d
}

func (l Layout) domains(resource Mapping) domains {
	d, cores := domains{0}, 0
	ends := func(kind Mapping) {
		if kind == resource {
			d = append(d, cores)
		}
	}
	for _, socket := range fromText[[][]int](string(l)) {
		for _, numa := range socket {
			for _, l3 := range numa {
				cores += l3
				ends(ByL3)
			}
			ends(ByNuma)
		}
		ends(BySocket)
	}
	return d
}
