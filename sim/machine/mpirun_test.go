package machine_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/sim/machine"
)

// launch is a job on some nodes that have a number of slots each.
type launch struct {
	cores               [][][]int // of a node, as for NodeOf
	ranks, nodes, slots int
	mapBy               machine.Mapping
}

func (l launch) node() machine.Node { return machine.NodeOf(l.cores) }

// hosts names the nodes by loopback addresses.
func (l launch) hosts() string {
	hosts := []string{fmt.Sprint("localhost:", l.slots)}
	for node := 1; node < l.nodes; node++ {
		hosts = append(hosts, fmt.Sprintf("127.0.0.%d:%d", node+1, l.slots))
	}
	return strings.Join(hosts, ",")
}

func (l launch) place(defaults machine.Defaults) (*machine.Placement, error) {
	request := machine.Request{Ranks: l.ranks, PerNode: l.slots, MapBy: l.mapBy, Defaults: defaults}
	if strings.HasPrefix(string(l.mapBy), "ppr") {
		request.PerNode = 0
	}
	return request.Place(l.node())
}

// seats has the seat of each core.
func (l launch) seats() (seats []machine.Seat) {
	var next machine.Seat
	for _, socket := range l.cores {
		for _, numa := range socket {
			for _, cores := range numa {
				seats = append(seats, slices.Repeat([]machine.Seat{next}, cores)...)
				next.L3++
			}
			next.Numa++
		}
		next.Socket++
	}
	return seats
}

// writeXML describes the node to hwloc, and returns the file's path.
func (l launch) writeXML(t *testing.T) string {
	seats := l.seats()
	object := func(kind string, index int32, has func(core int) bool, inside string) string {
		cpus, numas := 0, 0
		for core, seat := range seats {
			if has(core) {
				cpus, numas = cpus|1<<core, numas|1<<seat.Numa
			}
		}
		return fmt.Sprintf(`<object type=%s os_index="%d" cpuset="%#x" complete_cpuset="%#[3]x" allowed_cpuset="%#[3]x" `+
			`nodeset="%#x" complete_nodeset="%#[4]x" allowed_nodeset="%#[4]x">%s</object>`, kind, index, cpus, numas, inside)
	}
	var l3, numa, socket, node string
	for i, seat := range seats {
		isThis, isLast := func(core int) bool { return core == i }, i == len(seats)-1
		l3 += object(`"Core"`, int32(i), isThis, object(`"PU"`, int32(i), isThis, ""))
		if isLast || seats[i+1].L3 != seat.L3 {
			numa, l3 = numa+object(`"L3Cache" depth="3"`, seat.L3, func(core int) bool { return seats[core].L3 == seat.L3 }, l3), ""
		}
		if inNuma := func(core int) bool { return seats[core].Numa == seat.Numa }; isLast || !inNuma(i+1) {
			socket, numa = socket+object(`"Group"`, seat.Numa, inNuma, object(`"NUMANode"`, seat.Numa, inNuma, "")+numa), ""
		}
		if inSocket := func(core int) bool { return seats[core].Socket == seat.Socket }; isLast || !inSocket(i+1) {
			node, socket = node+object(`"Package"`, seat.Socket, inSocket, socket), ""
		}
	}
	path, root := filepath.Join(t.TempDir(), "node.xml"), object(`"Machine"`, 0, func(int) bool { return true }, node)
	require.NoError(t, os.WriteFile(path, []byte(`<topology version="2.0">`+root+"</topology>"), 0o600))
	return path
}

// binding is where mpirun puts a rank: on which node, and on any of which cores.
type binding struct {
	node, firstCore, lastCore int
}

var mapLine = regexp.MustCompile(`Data for node:|Data for proc: \[\[\d+,\d+\],(\d+)\]|Binding: (.*)`)

// askMpirun returns what mpirun prints for a job. One node gets a real launch of
// true. More nodes get a dry run on loopback addresses, with a launcher that
// cannot start anything elsewhere.
func askMpirun(t *testing.T, l launch, flags ...string) string {
	args := []string{
		"--allow-run-as-root", "--do-not-resolve", "--mca", "plm", "isolated", "--mca", "ras", "^slurm,gridengine", "--mca", "oob_tcp_if_include", "127.0.0.0/8",
		"--display-devel-map", "--host", l.hosts(), "-np", strconv.Itoa(l.ranks),
	}
	if l.nodes > 1 {
		args = append(args, "--do-not-launch")
	}
	if l.mapBy != "" {
		args = append(args, "--map-by", string(l.mapBy))
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "mpirun", slices.Concat(args, flags, []string{"true"})...)
	command.Env = append(os.Environ(), "TMPDIR="+t.TempDir(), "HWLOC_THISSYSTEM=1", "HWLOC_XMLFILE="+l.writeXML(t))
	output, _ := command.CombinedOutput() // even a good dry run ends with an error
	require.NoError(t, ctx.Err())
	return string(output)
}

// readMap returns each rank's binding, or nil if mpirun refuses the job or puts
// more ranks on a node than it has slots.
func readMap(t *testing.T, l launch, output string) []binding {
	if !strings.Contains(output, "Data for proc") || strings.Contains(output, "Oversubscribed: TRUE") {
		require.Regexp(t, `Oversubscribed|not enough slots|no available cpus|more\s+processes than cpus|multiple cpus-per-proc`, output)
		return nil
	}
	bindings, node, rank := make([]binding, l.ranks), -1, 0
	for _, match := range mapLine.FindAllStringSubmatch(output, -1) {
		switch cores := strings.NewReplacer("[", "", "]", "", "/", "").Replace(match[2]); {
		case match[1] != "":
			rank, _ = strconv.Atoi(match[1])
		case cores == "":
			node++
		case len(cores) == l.node().Cores() && strings.Trim(cores, "B.") == "":
			bindings[rank] = binding{node, strings.Index(cores, "B"), strings.LastIndex(cores, "B")}
		default:
			bindings[rank] = binding{node, 0, l.node().Cores() - 1}
		}
	}
	return bindings
}

// compare checks each rank's node, and the seats of the first node. A dry run
// does not bind the ranks of other nodes as their daemons would.
func compare(t *testing.T, l launch) {
	output := askMpirun(t, l)
	// Under span a dry run numbers the ranks of a node in another order than a launch.
	hasSeats := l.nodes == 1 || !strings.Contains(strings.ToLower(string(l.mapBy)), "span")
	if l.nodes > 1 && strings.Contains(output, "NONE:IF-SUPPORTED") {
		// It also adds up the ranks of all nodes' NUMA domains, which then seem overloaded.
		output, hasSeats = askMpirun(t, l, "--bind-to", "none"), false
	}
	want := readMap(t, l, output)
	p, err := l.place(algorithms.Default().Mpirun)
	if want == nil {
		assert.Error(t, err, "mpirun refuses this")
		return
	}
	require.NoError(t, err)
	compareSeats(t, l, p, want, hasSeats)
}

func compareSeats(t *testing.T, l launch, p *machine.Placement, want []binding, hasSeats bool) {
	cores := l.seats()
	loads := map[binding][]int{} // of the caches that some ranks share
	for rank, b := range want {
		node, seat := p.Locate(rank)
		require.Equal(t, b.node, node, "the node of rank %d", rank)
		if node > 0 || !hasSeats {
			continue
		}
		first, last, l3 := int(cores[b.firstCore].L3), int(cores[b.lastCore].L3), int(seat.L3)
		require.True(t, first <= l3 && l3 <= last, "rank %d is on cache %d, and bound to %d to %d", rank, l3, first, last)
		assert.Contains(t, cores, seat)
		if loads[b] == nil {
			loads[b] = make([]int, last-first+1)
		}
		loads[b][l3-first]++
	}
	for b, load := range loads {
		if l.node().Layout == "" {
			assert.LessOrEqual(t, slices.Max(load)-slices.Min(load), 1, "the ranks of %v are spread as %v", b, load)
		}
	}
}

// launches has two ranks, a node that is not full, and three nodes of which the last is not.
func launches(node [][][]int, mapBy machine.Mapping) []launch {
	cores := machine.NodeOf(node).Cores()
	if policy, _ := mapBy.Policy(); policy.PerResource > 0 {
		perNode := policy.PerNode(machine.NodeOf(node))
		return []launch{
			{node, 2, (perNode + 1) / perNode, cores, mapBy},
			{node, min(cores-1, perNode), 1, cores, mapBy},
			{node, 3*perNode - min(1, perNode-1), 3, cores, mapBy},
		}
	}
	return []launch{
		{node, 2, 1, cores, mapBy},
		{node, 4, 1, cores, mapBy},
		{node, cores - 1, 1, cores, mapBy},
		{node, 8, 3, 3, mapBy},
		{node, 2*cores + 3, 3, cores, mapBy},
	}
}

func TestSeatsEqualThoseOfMpirun(t *testing.T) {
	version, err := exec.CommandContext(t.Context(), "mpirun", "--version").Output()
	if err != nil || !strings.Contains(string(version), ") 4.1.") {
		t.Skip("needs the mpirun of Open MPI 4.1")
	}
	forEachLaunch(t, compare)
}

func even(sockets, numas, l3s, cores int) [][][]int {
	return slices.Repeat([][][]int{slices.Repeat([][]int{slices.Repeat([]int{cores}, l3s)}, numas)}, sockets)
}

func forEachLaunch(t *testing.T, test func(*testing.T, launch)) {
	// With one socket, mpirun prints rubbish for a rank that is bound to it.
	nodes := [][][][]int{even(2, 2, 2, 2), {{{1, 3}, {2}}, {{3, 2, 1}}}, even(2, 1, 1, 6), even(2, 3, 2, 1), even(3, 1, 3, 2)}
	if testing.Short() {
		nodes = nodes[:2]
	}
	for _, node := range nodes {
		for _, mapBy := range []machine.Mapping{
			"", "core", "slot", "hwthread", "l3cache", "NUMA", "socket", "node", "socket:span", "numa:span", "l3:SPAN",
			"ppr:1:node", "ppr:5:node", "ppr:3:socket", "ppr:2:numa", "ppr:5:numa", "ppr:1:l3cache", "ppr:3:l3cache", "ppr:1:core", "ppr:2:core",
			"core:PE=1", "core:PE=2", "slot:PE=3", "node:pe=2", "l3cache:PE=2", "numa:PE=2", "socket:PE=3", "socket:PE=1",
			"ppr:4:node:PE=2", "ppr:2:node:PE=5", "ppr:2:socket:PE=3", "ppr:1:numa:PE=3", "ppr:1:l3cache:PE=3",
		} {
			for _, l := range launches(node, mapBy) {
				t.Run(fmt.Sprint(l), func(t *testing.T) { test(t, l) })
			}
		}
	}
}
