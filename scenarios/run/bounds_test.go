package run_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/scenarios/machines"
)

// cluster is what a random scenario states about its machine. Rates are per second.
type cluster struct {
	nodes, perNode                      int
	topology                            string
	bytes, messages, memory             float64
	oversubscribed, groupOversubscribed float64
}

// Two nodes are on a switch, and two switches in a group. A node is one NUMA domain.
const clusterText = `data: none
ranks: %d
ranks_per_node: %d
machine:
  preset: %s
  node: {sockets: 1, numa_per_socket: 1, l3_per_numa: 2, cores_per_l3: 2}
  bandwidth: %.0fB/s
  memory: {bandwidth: %.0fB/s}
  network: {nics: 1, message_rate: %.0f, topology: %s, nodes_per_switch: 2, switches_per_group: 2,
    oversubscription: %v, group_oversubscription: %v}
steps: [%s]
`

// leastTimes is the seconds that each part of the cluster needs for the messages
// that were sent. It uses nothing of the cost model.
func (c cluster) leastTimes(sends [][][2]int64, header float64) map[string]float64 {
	need := map[string]float64{}
	cross := func(part string, from, to int, seconds float64) {
		if from != to {
			need[fmt.Sprint("out of ", part, from)] += seconds
			need[fmt.Sprint("into ", part, to)] += seconds
		}
	}
	for sender, messages := range sends {
		for _, message := range messages {
			from, to, bytes := sender/c.perNode, int(message[0])/c.perNode, float64(message[1])
			if from == to && sender != int(message[0]) {
				need[fmt.Sprint("memory ", to)] += bytes / c.memory
			}
			onWire := (bytes + header) / c.bytes
			cross("node ", from, to, onWire)
			cross("the message rate of node ", from, to, 1/c.messages)
			if c.topology != "switch" {
				cross("switch ", from/2, to/2, onWire*c.oversubscribed/2)
				cross("group ", from/4, to/4, onWire*c.groupOversubscribed/4)
			}
		}
	}
	return need
}

func randomStep(random *rand.Rand, size int) string {
	length := func() int { return 1 + random.IntN(1<<random.IntN(21)) }
	calls := []string{
		"alltoall linear", "alltoall pairwise", "alltoall linear_sync", "alltoall modified_bruck", "alltoallv basic_linear", "alltoallv pairwise",
		"allgather ring", "allgather bruck", "allreduce recursive_doubling", "allreduce rabenseifner", "reduce_scatter ring",
		"bcast basic_linear", "bcast binomial", "gather basic_linear", "scatter linear_nb", "reduce linear",
	}
	collective, algorithm, _ := strings.Cut(calls[random.IntN(len(calls))], " ")
	lengths := fmt.Sprintf("count: %d", length())
	if collective == "alltoallv" { // short messages among long ones
		rows := make([]string, size)
		for i := range rows {
			for range size {
				rows[i] += fmt.Sprint(length(), ",")
			}
		}
		lengths = "counts: [[" + strings.Join(rows, "], [") + "]]"
	}
	return fmt.Sprintf("{collective: %s, algorithm: %s, datatype: uint8, %s}", collective, algorithm, lengths)
}

func TestNoRunBeatsItsNICsLinksOrMemory(t *testing.T) {
	presets, err := machines.Presets()
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	between := func(least, most int) float64 { return float64(least + random.IntN(most-least+1)) }
	nearlyReached := map[string]bool{}
	for _, preset := range presets {
		for i := range 30 {
			c := cluster{
				nodes: 1 + random.IntN(12), perNode: 1 + random.IntN(4), topology: []string{"switch", "fat_tree", "dragonfly"}[i%3],
				bytes: 1e8 * between(1, 120), messages: 1e5 * between(1, 100), memory: 1e8 * between(1, 100),
				oversubscribed: between(1, 6), groupOversubscribed: between(1, 12),
			}
			text := fmt.Sprintf(clusterText, c.nodes*c.perNode, c.perNode, preset.Name, c.bytes, c.memory, c.messages,
				c.topology, c.oversubscribed, c.groupOversubscribed, randomStep(random, c.nodes*c.perNode))
			step := resultOf(t, text).Steps[0]
			seconds := step.Latency.Max.Microseconds() / 1e6
			for part, need := range c.leastTimes(step.Sends, float64(simtest.Scenario(t, text).Machine.Network.Header)) {
				const rounding = 1.0001 // to whole picoseconds
				assert.LessOrEqual(t, need, seconds*rounding, "%s\n%s", part, text)
				if need > 0.9*seconds {
					nearlyReached[strings.TrimRight(part, " 0123456789")] = true
				}
			}
		}
	}
	assert.Len(t, nearlyReached, 9, "each kind of limit must set the time of some run")
}
