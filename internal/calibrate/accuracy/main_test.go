package main

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// measurements are other people's, so they lie beside the repository and never in it.
const measurements = "../../../../shared/measured"

// How much an error may grow before the test fails. A fit repeats exactly, so
// these only leave room for changes to the model that do no real harm.
const (
	medianMargin = 0.005
	p90Margin    = 0.02
)

// The jobs are those that are quick to fit. docs/accuracy.md has the same figures.
func TestAccuracyHolds(t *testing.T) {
	if testing.Short() {
		t.Skip("calibrating takes too long for -short")
	}
	if _, err := os.Stat(measurements); errors.Is(err, fs.ErrNotExist) {
		t.Skip("the measurements are not in ../shared/measured, beside the repository: see docs/accuracy.md")
	}
	for _, want := range []struct {
		job         string
		share       float64
		rows        int
		median, p90 float64
	}{
		{"orfeo-thin", 0.1, 1371, 0.068, 0.21},
		{"leonardo 256/256", 1, 20, 0.070, 0.20},
		{"leonardo 64/64", 1, 14, 0.097, 0.23},
		{"leonardo 256/64", 1, 12, 0.112, 0.37},
		{"alaska-ib", 1, 40, 0.094, 0.32},
	} {
		t.Run(want.job, func(t *testing.T) {
			t.Parallel()
			var scores []score
			sample := trial{folder: measurements, only: "^" + want.job + "$", share: want.share}
			require.NoError(t, sample.run(t.Context(), func(s score) { scores = append(scores, s) }))
			require.Len(t, scores, 1)

			got := scores[0]
			t.Log(got)
			assert.Equal(t, want.rows, got.Rows, "the rows scored; one that cannot be simulated is left out")
			assert.LessOrEqual(t, got.Median, want.median+medianMargin, "the median error")
			assert.LessOrEqual(t, got.P90, want.p90+p90Margin, "the 90th percentile of the error")
		})
	}
}
