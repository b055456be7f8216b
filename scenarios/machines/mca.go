package machines

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

const (
	pml        = "pml" // chooses UCX, libfabric (under cm), or the BTLs (under ob1)
	btl        = "btl" // chooses among the BTLs, such as vader and tcp
	vaderLimit = "btl_vader_eager_limit"
	tcpLimit   = "btl_tcp_eager_limit"

	// leastLimit is the size of ob1's header. MPI_Init fails below it.
	leastLimit = 56
)

// ApplyMCA changes a machine by the settings that choose its transports and
// their eager limits. It returns the other settings. NodeBTL is the library's name for vader.
func ApplyMCA(m *machine.Machine, settings []mca.Setting, nodeBTL string) (others []mca.Setting, warnings []string, err error) {
	if m.Model != machine.Hierarchical { // no other model has transports
		return settings, nil, nil
	}
	nodeLimit := "btl_" + nodeBTL + "_eager_limit"
	values, others, err := mca.Pick([]mca.Parameter{{Name: pml, Kind: mca.String}, {Name: nodeLimit, Synonym: vaderLimit}, {Name: tcpLimit}}, settings)
	if err != nil {
		return nil, nil, err
	}
	warnings = values.Notes()
	if pmls := selection(values.Text(pml)); pmls != "" {
		btls, _, _ := mca.Pick([]mca.Parameter{{Name: btl, Kind: mca.String}}, settings) // any text is a String
		if warning := chooseTransports(m, pmls, selection(btls.Text(btl))); warning != "" {
			warnings = append(warnings, fmt.Sprintf("%s: pml=%s %s", values.Source(pml), pmls, warning))
		}
	}
	for _, limit := range []struct {
		parameter, section string
		transport          machine.Transport
		protocol           *machine.Protocol
	}{
		{nodeLimit, "shared_memory", machine.Vader, &m.SharedMemory.Protocol},
		{tcpLimit, "network", machine.TCP, &m.Network.Protocol},
	} {
		switch source, size := values.Source(limit.parameter), sim.Bytes(values.Int(limit.parameter)); {
		case source == "":
		case size < leastLimit:
			return nil, nil, fmt.Errorf("%s: %s is %d, but Open MPI needs at least %d bytes, for its header", source, limit.parameter, size, leastLimit)
		case limit.protocol.Transport == limit.transport:
			limit.protocol.RendezvousFrom, limit.protocol.BlockingRendezvousFrom = size, size
		default:
			warnings = append(warnings, fmt.Sprintf("%s: %s has no effect, as the machine's %s.transport is %s; to use %s, set that key, or the MCA parameter pml to ob1",
				source, limit.parameter, limit.section, limit.protocol.Transport, limit.transport))
		}
	}
	return others, warnings, nil
}

// chooseTransports replaces those that the list of PMLs rules out, and says what the user should know.
func chooseTransports(m *machine.Machine, pmls, btls selection) (warning string) {
	pmlOf := map[machine.Transport]string{machine.UCX: "ucx", machine.TCP: "ob1", machine.Libfabric: "cm"}
	node, network := m.SharedMemory.Transport, m.Network.Transport
	hasFasterBTL := slices.ContainsFunc([]string{"openib", "uct", "ofi", "usnic", "ugni"}, btls.asksFor)
	switch {
	case pmls.allows(pmlOf[network]):
		if network == machine.TCP && !pmls.allows("ucx") {
			node = machine.Vader
		}
	case pmls.allows("ucx"):
		node, network = machine.UCX, machine.UCX
	case pmls.allows("ob1") && btls.allows("tcp") && !hasFasterBTL:
		node, network = machine.Vader, machine.TCP
	case pmls.allows("ob1"):
		node = machine.Vader
	case pmls.allows("cm"):
		network = machine.Libfabric
	default:
		return "has no effect, as it allows none of ucx, ob1 and cm"
	}
	if node == m.SharedMemory.Transport && network == m.Network.Transport {
		return ""
	}
	if node != m.SharedMemory.Transport {
		m.SharedMemory.Protocol = node.NodeProtocol()
	}
	if network != m.Network.Transport {
		m.Network.Protocol = network.NetworkProtocol()
	}
	return fmt.Sprintf("gives the machine the limits of %s inside a node and of %s between nodes, but leaves its latencies and bandwidths as they are", node, network)
}

// selection is the components of a framework to load, or after ^ those to leave out.
type selection string

func (s selection) excludes() bool { return s == "" || s[0] == '^' }

func (s selection) lists(component string) bool {
	return slices.Contains(strings.FieldsFunc(strings.ToLower(string(s)), func(r rune) bool { return strings.ContainsRune("^, ", r) }), component)
}

func (s selection) allows(component string) bool { return s.lists(component) != s.excludes() }

func (s selection) asksFor(component string) bool { return s.lists(component) && !s.excludes() }
