package results_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/results"
)

func TestARangeIsShortAndRoundedOutwards(t *testing.T) {
	for want, r := range map[string]*results.Range{
		"50–118 µs":      {Low: 50_900_000, High: 117_100_000},
		"150–370 µs":     {Low: 158_000_000, High: 362_000_000},
		"0.96–2.27 µs":   {Low: 962_000, High: 2_261_000},
		"25.36–25.69 ms": {Low: 25_368e6, High: 25_681e6},
		"204.4–204.5 µs": {Low: 204_400_001, High: 204_400_002},
		"3–7 ps":         {Low: 3, High: 7},
		"2000–5000 s":    {Low: 2000e12, High: 5000e12},
	} {
		assert.Equal(t, want, r.Text())
	}
	assert.Empty(t, (*results.Range)(nil).Text())
	assert.Empty(t, (&results.Range{Low: 5, High: 5}).Text())
}

func TestTheRangesOfStepsDoNotAverageOut(t *testing.T) {
	step := results.Step{Findings: results.Findings{Range: &results.Range{Low: 5, High: 20}}}
	assert.Equal(t, &results.Range{Low: 15, High: 60}, (&results.Run{Steps: []results.Step{step, step, step}}).Range())
	assert.Nil(t, (&results.Run{Steps: []results.Step{step, {}}}).Range())
	assert.Nil(t, new(results.Run).Range())
}
