package svg_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest/traced"
	"github.com/collsim/collsim/results/scene"
	"github.com/collsim/collsim/results/svg"
)

type shape struct {
	D      string `xml:"d,attr"`
	Stroke string `xml:"stroke,attr"`
}

type picture struct {
	Texts   []string `xml:"text"`
	Paths   []shape  `xml:"path"`
	Circles []shape  `xml:"circle"`
}

func (p picture) lines(colour string) int {
	return len(slices.DeleteFunc(slices.Clone(p.Paths), func(s shape) bool { return s.Stroke != colour }))
}

func draw(t *testing.T, write func(io.Writer, []*scene.Scene) error, scenes []*scene.Scene) (p picture) {
	var text bytes.Buffer
	require.NoError(t, write(&text, scenes))
	require.NotRegexp(t, `NaN|Inf|%!`, text.String())
	require.NoError(t, xml.Unmarshal(text.Bytes(), &p))
	return p
}

func TestAnArrowForEachMessageAndLink(t *testing.T) {
	scenes := scene.All(traced.Runs(t, "ranks: 6\nranks_per_node: 3\nsteps: [{collective: allgather, algorithm: ring}]"), svg.Limits)
	assert.Equal(t, 6*5, draw(t, svg.Timelines, scenes).lines(scene.Ink))
	pattern := draw(t, svg.Patterns, scenes)
	assert.Equal(t, 6, pattern.lines(scene.Muted))
	assert.Len(t, pattern.Circles, 6)
	assert.Subset(t, pattern.Texts, []string{"node 0", "node 1"})
}

func TestNamesStayText(t *testing.T) {
	scenes := scene.All(traced.Runs(t, "ranks: 2\nsteps: [{collective: barrier}]"), svg.Limits)
	scenes[0].Title = "</text><a>&\x01"
	assert.Contains(t, draw(t, svg.Timelines, scenes).Texts, "</text><a>&\uFFFD")
	assert.Contains(t, draw(t, svg.Patterns, scenes).Texts, "</text><a>&\uFFFD")
}

func TestSmallestAndLargeRuns(t *testing.T) {
	for _, ranks := range []int{1, 300} {
		scenes := scene.All(traced.Runs(t, fmt.Sprintf("ranks: %d\nsteps: [{collective: allreduce}, {collective: bcast, count: 0}]", ranks)), svg.Limits)
		assert.Subset(t, draw(t, svg.Timelines, scenes).Texts, scenes[0].Notes)
		assert.Len(t, draw(t, svg.Patterns, scenes).Circles, 2*len(scenes[0].Rows))
	}
}
