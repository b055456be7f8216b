package machine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Mapping is a value of mpirun's --map-by, such as numa or ppr:4:node:PE=32.
type Mapping string

// The resources. Each is also a mapping by itself.
const (
	ByCore   Mapping = "core"
	ByL3     Mapping = "l3cache"
	ByNuma   Mapping = "numa"
	BySocket Mapping = "socket"
	ByNode   Mapping = "node"
	BySlot   Mapping = "slot"
)

// Policy is a mapping taken apart.
type Policy struct {
	Resource Mapping
	// PerResource is the N of ppr:N:RESOURCE. With 0, the resources take one rank each in turn.
	PerResource int
	// CoresPerRank is the n of PE=n, or 0.
	CoresPerRank int
	// Span shares the ranks among the resources of all nodes, and not node by node.
	Span bool

	runtime Runtime
}

// UnknownNameError is a word of a mapping that mpirun does not know.
type UnknownNameError struct {
	What, Name string
	Valid      []string
}

func (e *UnknownNameError) Error() string {
	return fmt.Sprintf("unknown %s %.80q; use one of %s", e.What, e.Name, strings.Join(e.Valid, ", "))
}

var (
	resourceNames = []string{"core", "slot", "hwthread", "l3cache", "numa", "socket", "package", "node"}
	// A simulated core has one hardware thread.
	resourceAliases     = map[string]Mapping{"package": BySocket, "skt": BySocket, "hwthread": ByCore}
	unsupportedMappings = []string{"l1cache", "l2cache", "board", "dist", "seq", "rankfile"}
)

// maxCount keeps the product of a mapping's numbers and a node's far from overflow.
const maxCount = 1 << 24

// Policy reads a mapping, in any letter case.
func (m Mapping) Policy() (p Policy, err error) {
	// Open MPI 4 has commas between modifiers, and Open MPI 5 has colons.
	words := strings.Split(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(string(m))), ",", ":"), ":")
	if words[0] == "ppr" {
		if len(words) < 3 {
			return p, errors.New("ppr needs a number and a resource, as in ppr:4:node")
		}
		if p.PerResource, err = readCount(words[1], "ppr", "ppr:4:node"); err != nil {
			return p, err
		}
		words = words[2:]
	}
	if p.Resource, err = readResource(words[0]); err != nil {
		return p, err
	}
	for _, word := range words[1:] {
		if err := p.readModifier(word); err != nil {
			return p, err
		}
	}
	switch {
	case p.PerResource > 0 && p.Resource == BySlot:
		return p, fmt.Errorf("ppr cannot count ranks per slot; write ppr:%d:node, or name another resource", p.PerResource)
	case p.Resource == ByCore && p.CoresPerRank > 1:
		return p, fmt.Errorf("mpirun cannot give %d cores to a rank that is mapped to one core; write slot:PE=%[1]d", p.CoresPerRank)
	}
	return p, nil
}

func readCount(word, owner, example string) (int, error) {
	count, err := strconv.Atoi(word)
	if err != nil || count < 1 || count > maxCount {
		return 0, fmt.Errorf("%s needs a whole number from 1 to %d, as in %s, but has %.40q", owner, maxCount, example, word)
	}
	return count, nil
}

func readResource(word string) (Mapping, error) {
	// mpirun takes the start of a name, as in l3.
	longer := slices.DeleteFunc(slices.Concat(resourceNames, unsupportedMappings), func(name string) bool { return !strings.HasPrefix(name, word) })
	if len(longer) == 1 {
		word = longer[0]
	}
	switch {
	case resourceAliases[word] != "":
		return resourceAliases[word], nil
	case slices.Contains(resourceNames, word):
		return Mapping(word), nil
	case slices.Contains(unsupportedMappings, word):
		return "", fmt.Errorf("collsim cannot map by %s; use core, l3cache, numa, socket or node", word)
	case word == "" || word == "span" || strings.HasPrefix(word, "pe="):
		return "", errors.New("the mapping names no resource; write one such as numa, numa:PE=4 or ppr:4:node")
	}
	return "", &UnknownNameError{"mapping", word, resourceNames}
}

func (p *Policy) readModifier(word string) (err error) {
	switch name, value, _ := strings.Cut(word, "="); {
	case name == "pe":
		p.CoresPerRank, err = readCount(value, "PE", "PE=4")
	case word == "span":
		p.Span = true
	case word == "oversubscribe":
		err = errors.New("collsim gives each rank a core of its own; remove oversubscribe, and describe a larger node under machine")
	case word != "nooversubscribe":
		err = &UnknownNameError{"mapping modifier", word, []string{"PE=n", "span"}}
	}
	return err
}

// Mapping spells a policy as Open MPI 4.1's mpirun takes it.
func (p Policy) Mapping() Mapping {
	text := string(p.Resource)
	if p.PerResource > 0 {
		text = fmt.Sprintf("ppr:%d:%s", p.PerResource, text)
	}
	separator := ":"
	if p.CoresPerRank > 0 {
		text, separator = fmt.Sprintf("%s:PE=%d", text, p.CoresPerRank), ","
	}
	if p.spans() {
		text += separator + "span"
	}
	return Mapping(text)
}

// deals reports whether consecutive ranks go to different nodes.
func (p Policy) deals() bool { return p.Resource == ByNode && p.PerResource == 0 }

// cycles reports whether the parts of a node take one rank each in turn.
func (p Policy) cycles() bool { return p.PerResource == 0 && p.namesPart() }

// namesPart reports whether the resource is a part of a node.
func (p Policy) namesPart() bool { return p.Resource != ByNode && p.Resource != BySlot }

// spans reports whether span has an effect.
func (p Policy) spans() bool { return p.Span && p.cycles() }

// FillsNodes reports whether a node takes ranks until its slots are used up, before the next gets any.
func (p Policy) FillsNodes() bool { return p.PerResource == 0 && !p.deals() && !p.spans() }

// PerNode is how many ranks a policy puts on a node if nothing else limits them.
func (p Policy) PerNode(n Node) int {
	resources, ranks := n.domains(p.Resource), 0
	if p.runtime == PRRTE && p.PerResource == 0 {
		resources = n.domains(p.homeOfRanks(ByNode))
		for i := range resources.count() {
			ranks += resources.size(i) / max(1, p.CoresPerRank)
		}
		return max(1, ranks) // placing that one says why it does not fit
	}
	for i := range resources.count() {
		ranks += cmp.Or(p.PerResource, max(1, resources.size(i)/max(1, p.CoresPerRank)))
	}
	return ranks
}
