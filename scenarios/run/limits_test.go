package run_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/scenarios/machines"
)

// slowest is the time of a scenario's first step, in seconds.
func slowest(t *testing.T, format string, values ...any) float64 {
	t.Helper()
	return resultOf(t, "data: none\n"+fmt.Sprintf(format, values...)).Steps[0].Latency.Max.Microseconds() / 1e6
}

// The bounds come from counting what an all-to-all must move, and use nothing of the cost model.
func TestNoAllToAllBeatsItsNIC(t *testing.T) {
	presets, err := machines.Presets()
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for _, preset := range presets {
		for _, topology := range []string{"switch", "fat_tree", "dragonfly"} {
			for _, algorithm := range []string{"linear", "pairwise", "linear_sync"} {
				nodes, perNode := 2+random.IntN(9), 1+random.IntN(4)
				size, gigabits, millions := 1+random.IntN(1<<random.IntN(20)), 1+random.IntN(100), 1+random.IntN(30)
				text := fmt.Sprintf(`ranks: %d
ranks_per_node: %d
machine: {preset: %s, bandwidth: %dGb/s, network: {nics: 1, message_rate: %dM/s, topology: %s, nodes_per_switch: 2, switches_per_group: 2}}
steps: [{collective: alltoall, algorithm: %s, size: %d}]
`, nodes*perNode, perNode, preset.Name, gigabits, millions, topology, algorithm, size)
				leaving := float64(perNode * perNode * (nodes - 1))
				onWire := float64(size) + float64(simtest.Scenario(t, text).Machine.Network.Header)
				seconds := slowest(t, "%s", text)
				assert.GreaterOrEqual(t, seconds, leaving*onWire*8/(float64(gigabits)*1e9), "the bandwidth:\n"+text)
				assert.GreaterOrEqual(t, seconds, (leaving-1)/(float64(millions)*1e6), "the message rate:\n"+text)
			}
		}
	}
}

func TestTimeHasNoStepWhereTheSoftwareHasNone(t *testing.T) {
	for text, size := range map[string]int{
		"ranks: 256\nmachine: roce-25g\nsteps: [{collective: alltoall, algorithm: linear, size: %d}]":                      256,
		"ranks: 32\nmachine: {memory: {bandwidth: 5GB/s}}\nsteps: [{collective: alltoall, algorithm: pairwise, size: %d}]": 4096,
		"ranks: 4\nmap_by: socket\nmachine: epyc\nsteps: [{collective: alltoall, algorithm: pairwise, size: %d}]":          256 << 10,
	} {
		assert.InEpsilon(t, slowest(t, text, size), slowest(t, text, size-1), 0.02, text)
	}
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
