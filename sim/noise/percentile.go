package noise

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/collsim/collsim/sim"
)

// Confidence is that of the intervals around percentiles.
const Confidence = 0.95

// Percentile estimates a percentile from independent samples in rising order,
// with a confidence interval that holds for any distribution: the number of
// samples below the true value is binomial. A bound that needs more samples is nil.
func Percentile(sorted []sim.Duration, percent int) (value sim.Duration, low, high *sim.Duration) {
	n := len(sorted)
	below := distuv.Binomial{N: float64(n), P: float64(percent) / 100}
	quantile := func(p float64) int { return sort.Search(n, func(k int) bool { return below.CDF(float64(k)) >= p }) }
	if k := quantile((1 - Confidence) / 2); k > 0 {
		low = &sorted[k-1]
	}
	if k := quantile((1 + Confidence) / 2); k < n {
		high = &sorted[k]
	}
	return sorted[int(math.Ceil(float64(n*percent)/100))-1], low, high
}
