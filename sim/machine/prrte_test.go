package machine_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/conformance/openmpi"
	"github.com/collsim/collsim/sim/machine"
)

func placeAs5(t *testing.T, l launch) (*machine.Placement, error) {
	library, err := algorithms.Find("openmpi-5.0")
	require.NoError(t, err)
	return l.place(library.Mpirun)
}

func openMPI5(t *testing.T) openmpi.Installation {
	five, err := openmpi.Five(t.Context())
	if err != nil {
		t.Skip(err)
	}
	return five
}

var prrteMapLine = regexp.MustCompile(`Data for node:|Process rank: (\d+) Bound: (.*)`)

// askPRRTE makes a dry run in a network that has only loopback. It returns nil if mpirun refuses the job.
func askPRRTE(t *testing.T, five openmpi.Installation, l launch, flags string) []binding {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	command := five.Command(ctx, "mpirun", append([]string{
		"--allow-run-as-root", "--do-not-launch", "--prtemca", "plm_ssh_agent", "false",
		"--prtemca", "ras", "^slurm,gridengine", "--display", "map", "--host", l.hosts(), "-np", strconv.Itoa(l.ranks),
	}, strings.Fields(flags+" true")...)...)
	command.Env = append(os.Environ(), "TMPDIR="+t.TempDir(), "HWLOC_THISSYSTEM=1", "HWLOC_XMLFILE="+l.writeXML(t))
	output, _ := command.CombinedOutput()
	require.NoError(t, ctx.Err())
	if !strings.Contains(string(output), "Process rank") {
		require.Regexp(t, `(?i)not enough|more\s+processes|multiple cpus-per-proc|insufficient|cannot|could not|failed to map|more cpus than`, string(output))
		return nil
	}
	bindings, node := make([]binding, l.ranks), -1
	for _, match := range prrteMapLine.FindAllStringSubmatch(string(output), -1) {
		if match[1] == "" {
			node++
			continue
		}
		rank, _ := strconv.Atoi(match[1])
		b := binding{node, 0, l.node().Cores() - 1}
		if _, cores, isBound := strings.Cut(match[2], ":L"); isBound {
			if read, _ := fmt.Sscanf(cores, "%d-%d", &b.firstCore, &b.lastCore); read == 1 {
				b.lastCore = b.firstCore
			}
		}
		if rank < l.ranks {
			bindings[rank] = b
		}
	}
	return bindings
}

func TestSeatsEqualThoseOfMpirun5(t *testing.T) {
	five := openMPI5(t)
	forEachLaunch(t, func(t *testing.T, l launch) {
		flags := ""
		if l.mapBy != "" {
			flags = "--map-by " + strings.Replace(string(l.mapBy), "socket", "package", 1)
		}
		want := askPRRTE(t, five, l, flags)
		p, err := placeAs5(t, l)
		if want == nil {
			assert.Error(t, err, "mpirun refuses this")
			return
		}
		// Where a share does not fit, mpirun passes over the full resources. collsim refuses such a job.
		isUneven := l.node().Layout != ""
		if policy, _ := l.mapBy.Policy(); err != nil && (policy.Span && (isUneven || l.slots < l.node().Cores()) || policy.PerResource > 0 && isUneven) {
			assert.Regexp(t, "which has room for|runs out of cores|needs more than", err)
			return
		}
		require.NoError(t, err)
		if isUneven && l.nodes > 1 && l.slots == l.node().Cores() && (l.mapBy == "l3cache" || l.mapBy == "NUMA") {
			t.Skip("mpirun goes on to the next node once the smallest resource is full; collsim fills the node")
		}
		compareSeats(t, l, p, want, true)
	})
}

// Each node has a slot for every core, so only the flags can limit it to four ranks.
func TestMpirun5FollowsTheFlags(t *testing.T) {
	five := openMPI5(t)
	for _, mapBy := range []machine.Mapping{"", "slot", "slot:PE=3", "socket", "socket:PE=2", "numa", "ppr:2:socket:PE=3"} {
		l := launch{even(2, 2, 2, 2), 12, 3, 4, mapBy}
		p, err := placeAs5(t, l)
		require.NoError(t, err)
		limit := 0
		if p.Policy().FillsNodes() {
			limit = l.slots
		}
		flags, needsSlots := p.Policy().Flags(l.node(), limit)
		require.False(t, needsSlots, mapBy)
		l.slots = l.node().Cores()
		want := askPRRTE(t, five, l, flags)
		require.NotNil(t, want, flags)
		compareSeats(t, l, p, want, true)
	}
}

// The nodes have two sockets of two NUMA domains of two cores.
func TestPRRTEByHand(t *testing.T) {
	for mapBy, want := range map[machine.Mapping]string{
		"":          "0/0 0/0 0/1 0/1 0/2 0/2",
		"slot":      "0/0 0/0 0/1 0/1 0/2 0/2",
		"numa":      "0/0 0/0 0/1 0/1 0/2 0/3",
		"package":   "0/0 0/1 0/0 0/2 0/3 0/2",
		"slot:PE=3": "0/0 0/2 1/0 1/2 2/0 2/2",
	} {
		p, err := placeAs5(t, launch{cores: even(2, 2, 1, 2), ranks: 6, mapBy: mapBy})
		require.NoError(t, err, mapBy)
		var places []string
		for rank := range p.Ranks() {
			node, seat := p.Locate(rank)
			places = append(places, fmt.Sprintf("%d/%d", node, seat.Numa))
		}
		assert.Equal(t, want, strings.Join(places, " "), "node/NUMA domain under %q", mapBy)
	}

	p, err := placeAs5(t, launch{cores: even(2, 2, 1, 2), ranks: 7, slots: 4, mapBy: "package:span"})
	require.NoError(t, err)
	for rank, node := range []uint32{0, 0, 1, 1, 0, 0, 1} {
		assert.Equal(t, node, p.Address(rank).Node, rank)
	}
}
