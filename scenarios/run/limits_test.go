package run_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// slowest is the time of a scenario's first step, in seconds.
func slowest(t *testing.T, format string, values ...any) float64 {
	t.Helper()
	return resultOf(t, "data: none\n"+fmt.Sprintf(format, values...)).Steps[0].Latency.Max.Microseconds() / 1e6
}

func TestTimeHasNoStepWhereTheSoftwareHasNone(t *testing.T) {
	for text, size := range map[string]int{
		"ranks: 256\nmachine: roce-25g\nsteps: [{collective: alltoall, algorithm: linear, size: %d}]":                      256,
		"ranks: 32\nmachine: {memory: {bandwidth: 5GB/s}}\nsteps: [{collective: alltoall, algorithm: pairwise, size: %d}]": 4096,
	} {
		assert.InEpsilon(t, slowest(t, text, size), slowest(t, text, size-1), 0.02, text)
	}
}

// The protocol changes here, and the measured ping-pong between two sockets falls by a sixth.
func TestALongerMessageIsNoFasterThanWasMeasured(t *testing.T) {
	const text = "ranks: 4\nmap_by: socket\nmachine: epyc\nsteps: [{collective: alltoall, algorithm: pairwise, size: %d}]"
	assert.InEpsilon(t, slowest(t, text, 256<<10), slowest(t, text, 256<<10-1), 1.0/6)
}

func TestShortCopiesNeedTheMemory(t *testing.T) {
	const text = "ranks: 32\nmachine: {memory: {bandwidth: %dGB/s}}\nsteps: [{collective: alltoall, algorithm: pairwise, size: 4095}]"
	assert.Greater(t, slowest(t, text, 5), 5*slowest(t, text, 50))
}

func TestAShiftOverloadsTheLinksBetweenTwoGroups(t *testing.T) {
	const text = `ranks: 256
ranks_per_node: 1
machine: {bandwidth: 400Gb/s, network: {topology: %s, nodes_per_switch: 4, switches_per_group: 4}}
steps: [{collective: alltoall, size: 4MiB, algorithm: pairwise}]`
	assert.Greater(t, slowest(t, text, "dragonfly"), 1.3*slowest(t, text, "fat_tree"))
}
