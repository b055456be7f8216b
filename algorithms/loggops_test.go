package algorithms_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

func slowestRank(t *testing.T, scenario string) sim.Duration {
	t.Helper()
	c := simtest.Scenario(t, scenario)
	return sim.Duration(simulate(t, newRunner(t, run.Options{}), c).Latency.Max)
}

func TestLogGOPSTimesFollowFromItsRules(t *testing.T) {
	const (
		latency, overhead, gap, perByte = 2500, 1500, 1000, 6

		machine = "{model: loggops, latency: 2500ns, overhead: 1500ns, gap: 1000ns, " +
			"gap_per_byte: 6ns, overhead_per_byte: 0ns, eager_limit: 65535}"

		// The times of a message of 101 bytes.
		take  = overhead + 100*perByte // it holds the receiver's CPU
		alone = overhead + latency + take
		apart = gap + 100*perByte // between the starts of two sends
	)
	for _, c := range []struct {
		ranks int
		step  string
		ns    sim.Duration
	}{
		{8, "collective: barrier, algorithm: bruck", 3 * (2*overhead + latency)},
		{8, "collective: bcast, algorithm: binomial, size: 101", 3 * alone},
		{5, "collective: scatter, algorithm: basic_linear, size: 101", 3*apart + alone},
		{5, "collective: gather, algorithm: basic_linear, size: 101", alone + 3*take},
		{4, "collective: allreduce, algorithm: ring, datatype: byte, op: bxor, size: 404", 6 * alone},
		{4, "collective: allreduce, algorithm: recursive_doubling, datatype: byte, op: bxor, size: 101", 2 * alone},
	} {
		scenario := fmt.Sprintf("{ranks: %d, machine: %s, steps: [{%s}]}", c.ranks, machine, c.step)
		assert.Equal(t, c.ns*sim.Nanosecond, slowestRank(t, scenario), c.step)
	}
}

// Each line of the file has a scenario, and when LogGOPSim's last rank finishes the same pattern of messages.
func TestLogGOPSTimesAreLogGOPSims(t *testing.T) {
	file, err := os.Open("testdata/loggops-cases.jsonl")
	require.NoError(t, err)
	defer file.Close()

	cases := 0
	for decoder := json.NewDecoder(file); decoder.More(); cases++ {
		var c struct {
			Scenario json.RawMessage `json:"scenario"`
			MaxNs    sim.Duration    `json:"max_ns"`
		}
		require.NoError(t, decoder.Decode(&c))
		assert.Equal(t, c.MaxNs*sim.Nanosecond, slowestRank(t, string(c.Scenario)), "%s", c.Scenario)
	}
	assert.Equal(t, 54, cases)
}
