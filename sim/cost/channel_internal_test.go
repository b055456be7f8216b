package cost

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPassingNeverTakesLongerThanWaiting(t *testing.T) {
	var c channel
	c.reserve(0, 100, true)
	assert.EqualValues(t, 2*90, c.reserve(0, 90, false), "at half the rate")
	assert.EqualValues(t, 100+90+90, c.reserve(0, 90, false), "at the full rate, once the long chunk has ended")
	c.reserve(280, 100, true)
	assert.EqualValues(t, 290+2*5, c.reserve(290, 5, false), "and that leaves no debt")
}
