package scenarios_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/batch"
	"github.com/collsim/collsim/scenarios/run"
)

// lesson is the step of each point of a lesson, with the settings of --set.
func lesson(t *testing.T, name string, settings ...string) (steps []results.Step) {
	document, err := batch.RunFile(t.Context(), "examples/"+name+".yaml", run.Options{}, simtest.Set(settings...)...)
	require.NoError(t, err)
	for _, r := range document.Runs {
		steps = append(steps, r.Steps[0])
	}
	return steps
}

func fastestOf(steps []results.Step) (index int) {
	for i, step := range steps {
		if step.Latency.Max < steps[index].Latency.Max {
			index = i
		}
	}
	return index
}

// The lessons that are not about time are followed in cmd/collsim's scripts.
func TestLessonsShowWhatTheySay(t *testing.T) {
	winner := func(name string, settings ...string) string {
		steps := lesson(t, name, settings...)
		return steps[fastestOf(steps)].Algorithm
	}
	assert.Equal(t, "basic_linear", winner("trees"))
	assert.Equal(t, "log", winner("trees", "ranks=64"))
	assert.Equal(t, "ring", winner("bandwidth"))
	assert.Equal(t, "recursive_doubling", winner("bandwidth", "size=256"))

	segments := lesson(t, "pipeline", "segment_size=256..256KiB")
	assert.InDelta(t, 21_000, float64(segments[fastestOf(segments)].SegmentSize), 5000)

	degrees := lesson(t, "fragments")
	assert.Equal(t, 1, fastestOf(degrees), "the flat tree")
	for i, whole := range lesson(t, "fragments", "mca.coll_sm_fragment_size=128K") {
		assert.Greater(t, whole.Latency.Max, degrees[i].Latency.Max)
	}

	mappings := lesson(t, "placement")
	assert.Equal(t, 0, fastestOf(mappings), "by core")
	for i, links := range []int64{2, 8} {
		farthest := mappings[i].ByLevel[len(mappings[i].ByLevel)-1]
		assert.Equal(t, "network", farthest.Level)
		assert.Equal(t, 7*links, farthest.Messages)
	}
	spread := lesson(t, "placement", "ranks_per_node=1")
	assert.Equal(t, spread[0].Latency, spread[1].Latency)
}
