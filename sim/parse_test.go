package sim

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func checkParse[V any](t *testing.T, parse func(string) (V, error), good map[string]V, bad map[string]string) {
	for text, want := range good {
		got, err := parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for text, cause := range bad {
		_, err := parse(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestParseBytes(t *testing.T) {
	checkParse(t, ParseBytes, map[string]Bytes{
		"0": 0, "4096": 4096, "4K": 4096, "4k": 4096, "4KiB": 4096, "4 KiB": 4096, "4\u00a0kib": 4096, "4Ki": 4096, "4kB": 4000,
		"1.5KiB": 1536, "2M": 2 << 20, "2MB": 2e6, "1e6": 1e6, "1_000": 1000, "8 bytes": 8, "8B": 8, "010": 10, "1E": 1 << 60,
		"9007199254740993": 9007199254740993,
	}, map[string]string{
		"1,5KiB": "ambiguous", "1,024": "ambiguous", "4KB": "ambiguous", "4Mb": "bits", "1.024": "whole", "-8": "negative",
		"": "not a number", "KiB": "not a number", "4 KiBs": "unknown unit", "2EiB": "largest", "1e9999": "range", "1/2": "unknown unit",
	})
}

func TestParseDuration(t *testing.T) {
	checkParse(t, ParseDuration, map[string]Duration{
		"0": 0, "2us": 2e6, "2µs": 2e6, "2 μs": 2e6, "2US": 2e6, "1.5 ms": 15e8, "0.1ns": 100, "1e-6s": 1e6, "0.4ps": 0, "2min": 120e12,
	}, map[string]string{"2": "no unit", "1,5us": "ambiguous", "5m": "unknown unit", "-1us": "negative", "400h": "end of virtual time"})
}

func TestParseRate(t *testing.T) {
	checkParse(t, ParseRate, map[string]Rate{
		"12.5GB/s": 12.5e9, "100Gb/s": 12.5e9, "100 Gbit/s": 12.5e9, "100Gbps": 12.5e9, "100gbps": 12.5e9, "1GiB/s": 1 << 30, "2 MBps": 2e6, "8b/s": 1,
	}, map[string]string{"100": "needs a unit", "100G": "needs a unit", "100GB": "needs a unit", "100gb/s": "bits or bytes", "0GB/s": "range"})
}

func TestParsePace(t *testing.T) {
	checkParse(t, ParsePace, map[string]Pace{"6ns": 6000, "0.0005 ns/B": 0.5, "1ps/byte": 1, "0": 0}, map[string]string{"6": "no unit", "1ns/KiB": "unknown unit"})
}

func FuzzQuantities(f *testing.F) {
	for _, seed := range []string{"4 KiB", "1.5e3µs", "100Gb/s", "0.08ns/B", "1,5", "-_.e+"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if size, err := ParseBytes(text); err == nil {
			assert.True(t, 0 <= size && size <= MaxBytes)
		}
		if time, err := ParseDuration(text); err == nil {
			assert.True(t, 0 <= time && time < Horizon)
		}
		if rate, err := ParseRate(text); err == nil {
			assert.Positive(t, rate.Pace())
		}
		if pace, err := ParsePace(text); err == nil {
			assert.GreaterOrEqual(t, pace.Time(MaxBytes), Duration(0))
		}
	})
}
