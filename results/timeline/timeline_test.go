package timeline_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/internal/simtest/traced"
	"github.com/collsim/collsim/results/scene"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/results/timeline"
)

func TestEachRoundTakesItsShareOfTheLine(t *testing.T) {
	runs := traced.Runs(t, "ranks: 4\n"+traced.Hockney+"\nsteps: [{collective: bcast, size: 1000}]\nsweep: {algorithm: [basic_linear, binomial]}")
	var plain, coloured strings.Builder
	timeline.Write(&plain, scene.All(runs, timeline.Limits), 34, table.Style{})
	assert.Equal(t, `
bcast: basic_linear (tuned): 6 µs (1000 B, 4 ranks on 1 node)
0 |S1--------S2--------S3--------
1 |........0R
2 |..................0R
3 |............................0R
  ^0 s                     ^5 µs

bcast: binomial (tuned): 4 µs (1000 B, 4 ranks on 1 node)
0 |S1--------S2--------
1 |........0RS3--------
2 |..................0R
3 |..................1R
  ^0 s                     ^5 µs

S send   R receive   . wait   - wait for own send
S3 is a send to rank 3, and 3R a receive from it.
`, plain.String())

	timeline.Write(&coloured, scene.All(runs, timeline.Limits), 34, table.Style{Colour: true})
	assert.NotEqual(t, plain.String(), coloured.String())
	assert.Equal(t, plain.String(), regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(coloured.String(), ""))
}
