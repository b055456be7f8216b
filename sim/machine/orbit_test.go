package machine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim/machine"
)

func TestAnImageEndsInTheOrbitAndKeepsItsDistance(t *testing.T) {
	for to := range int32(16) {
		source, destination := (&machine.Orbit{Ranks: 4, Of: 16}).Image(1, to)
		assert.Equal(t, []int32{to % 4, (to + 15) % 16}, []int32{destination, (destination - source + 16) % 16})
		source, destination = (&machine.Orbit{Ranks: 4, Of: 16, Xor: true}).Image(1, to)
		assert.Equal(t, []int32{to % 4, to ^ 1}, []int32{destination, destination ^ source})
	}
}

func TestASampleHasTheEndsAndTheMiddleOfEachStratum(t *testing.T) {
	const last = 19
	sample := machine.RoundSample{Block: 2, Blocks: 10, Strata: 2, Run: 2}
	var rounds []int
	for round := 1; round <= last; round = sample.After(round) {
		rounds = append(rounds, round)
	}
	assert.Equal(t, []int{1, 2, 5, 6, 7, 8, 13, 14, 15, 16, 19}, rounds)
	assert.Len(t, rounds, last-sample.Skipped())
}
