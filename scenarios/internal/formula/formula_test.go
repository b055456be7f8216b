package formula_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/scenarios/internal/formula"
	"github.com/collsim/collsim/sim"
)

var sixtyFour = formula.Variables{"ranks": 64}

func TestTimes(t *testing.T) {
	for text, microseconds := range map[string]sim.Duration{
		"640us / ranks":                10,
		"10 µs + 6.4 ms/Ranks":         110,
		"ranks * 1e-6s":                64,
		"1us * log2(ranks) - 2us":      4,
		"160us / pow(ranks, 2/3)":      10,
		"max(5us, 64us / (ranks - 0))": 5,
		"1_000ns * cbrt(ranks)":        4,
	} {
		assert.True(t, formula.Is(text), text)
		got, err := formula.Duration(text, sixtyFour)
		require.NoError(t, err)
		assert.Equal(t, microseconds*sim.Microsecond, got, text)
	}
	for _, plain := range []string{"1e-6s", "4 KiB", "-1", "1e+3"} {
		assert.False(t, formula.Is(plain), plain)
	}
}

func TestSizesRoundUpToWholeElements(t *testing.T) {
	for text, want := range map[string]sim.Bytes{"1MiB / sqrt(ranks)": 128 * sim.KiB, "1000 / ranks": 16, "8 * pow(ranks, 1/3)": 32, "1B / ranks": 8} {
		got, err := formula.Bytes(text, sixtyFour, 8)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"2 / ranks":          "no unit",
		"2s / rank":          `"ranks"`,
		"2s / ranks^2":       "pow(x, y)",
		"2s // ranks":        "expected numbers",
		"2s * 2s":            "only one factor",
		"2s + ranks":         "one side of +",
		"2s / (ranks - 64)":  "out of range",
		"1s - 1s * ranks":    "out of range",
		"2KiB / ranks":       "not a time",
		"1,5s / ranks":       "expected numbers",
		"1s * sqrt(ranks,2)": "sqrt takes 1",
		"1s * ln(ranks)":     "function",
		"1s % ranks":         "expected numbers",
	} {
		_, err := formula.Duration(text, sixtyFour)
		assert.ErrorContains(t, err, cause, text)
	}
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"10us + 2s / ranks", "pow(ranks, 2/3) * 1ns", "'1' * 1s", "x9 * 0x10"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := formula.Duration(text, sixtyFour); err == nil {
			assert.True(t, d >= 0 && d <= sim.Horizon)
		}
	})
}
