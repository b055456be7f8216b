package scene_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/results/scene"
)

const threeNodes = "library: openmpi-5.0\nranks: 12\nranks_per_node: 4\nmap_by: node"

func TestPhasesHaveTheColoursOfTheirLevels(t *testing.T) {
	s := one(t, threeNodes, "collective: gather")
	require.Len(t, s.Phases, 2)
	assert.Regexp(t, `^gather within nodes \(tuned \w+\)$`, s.Phases[0].Text)
	assert.Equal(t, []string{scene.Ink, scene.Across}, []string{s.Phases[0].Colour, s.Phases[1].Colour})
	assert.Contains(t, s.Why, "For the gather across nodes, tuned selected")
	assert.Contains(t, s.Formula, "q = 4")
	assert.Nil(t, one(t, threeNodes, "collective: gather, algorithm: binomial").Phases)
}

func TestLeadersAreOnTheInnerRing(t *testing.T) {
	s := one(t, threeNodes, "collective: bcast, root: 7")
	var inner []int32
	for row, at := range s.Pattern.Points {
		if math.Hypot(at.X-0.5, at.Y-0.5) < 0.4 {
			inner = append(inner, s.Rows[row].Rank)
		}
	}
	assert.Equal(t, []int32{6, 7, 8}, inner)
}
