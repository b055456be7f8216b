package sweep

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/results/export"
)

// BenchmarkTinyPoints is 7,000 points from text to JSON. Compare -cpu 1 with more.
func BenchmarkTinyPoints(b *testing.B) {
	for b.Loop() {
		points := pointsOf(b, "steps: [{collective: allreduce}]\nsweep: {ranks: 2..9 step 1, count: 1..125 step 1, algorithm: all}")
		document, err := Run(b.Context(), points, Options{})
		require.NoError(b, err)
		require.NoError(b, export.JSON(io.Discard, document))
	}
}
