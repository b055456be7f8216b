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

func TestTheLessonOnLevelsShowsWhatItSays(t *testing.T) {
	gain := func(settings ...string) float64 {
		steps := lesson(t, "levels", settings...)
		return float64(steps[0].Latency.Max) / float64(steps[1].Latency.Max)
	}
	assert.InDelta(t, 2, gain(), 0.2)
	assert.InDelta(t, 1, gain("size=8"), 0.1)
	assert.Less(t, gain("machine=ib-hdr"), 1.25)
	assert.Less(t, gain("algorithm=[rabenseifner,simple]"), 1.0)
	assert.Greater(t, gain("algorithm=[rabenseifner,simple]", "map_by=node"), 1.0)
	assert.Less(t, gain("algorithm=[simple,intra]", "size=4MiB"), 1.0)

	steps := lesson(t, "levels")
	assert.Equal(t, steps[1].Latency, lesson(t, "levels", "map_by=node")[1].Latency)
	for i, vectors := range []int{32, 6} {
		assert.EqualValues(t, vectors, steps[i].ByLevel[len(steps[i].ByLevel)-1].Bytes/steps[i].Size)
	}
}
