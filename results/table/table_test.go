package table

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/results"
)

func TestASweepSaysOnceWhatNeverChanges(t *testing.T) {
	at := func(size, algorithm string, steps ...results.Step) results.Run {
		return results.Run{
			Name: "Two\x1b[2J\nlines", Ranks: 2048, Nodes: 1, Model: "hockney", Steps: steps,
			Point: results.Point{{Key: "size", Value: json.Number(size)}, {Key: "algorithm", Value: algorithm}},
		}
	}
	step := results.Step{
		Collective: "bcast", Size: 4096, Choice: results.Choice{Component: "tuned", Algorithm: "chain"},
		Messages: 2047, Bytes: 2047 * 4096, Latency: results.Latency{Avg: 1500, Max: 2e6}, Check: results.Skipped,
	}
	runs := []results.Run{at("4096", "chain", step), at("3", "ring")}
	runs[0].Unchecked, runs[1].Error = "data is none", "no such\nthing"

	var text strings.Builder
	Write(&text, results.Document{Runs: runs}, Style{})
	assert.Equal(t, `Two [2J lines
2 points, 2,048 ranks, 1 node, hockney model, bcast

 size  algorithm  component  messages      bytes  avg latency  max latency  check
4 KiB  chain      tuned         2,047  7.996 MiB       1.5 ns         2 µs  skipped
  3 B  ring       error: no such

No data was checked at 1 of 2 points. At the first of them, data is none.
`, text.String())
}

func TestColourLeavesTheColumnsInPlace(t *testing.T) {
	g := Grid{Columns: []Column{{"check", false}, {"empty", false}, {"n", true}}}
	g.Add("ok", "", Count(-123456))
	var text strings.Builder
	g.Write(&text, Style{Colour: true})
	assert.Equal(t, "\x1b[1mcheck         n\x1b[0m\n\x1b[32mok\x1b[0m     -123,456\n", text.String())
}

func TestRangesStandBesideTheirTimes(t *testing.T) {
	ranged := func(low, high results.Time) results.Findings {
		return results.Findings{Range: &results.Range{Low: low, High: high}}
	}
	r := results.Run{Application: &results.Application{Iteration: 110e6, Findings: ranged(90e6, 150e6)}, Steps: []results.Step{
		{Collective: results.Compute, Latency: results.Latency{Max: 70e6}, Findings: ranged(70e6, 70e6)},
		{Collective: "bcast", Latency: results.Latency{Max: 40e6}, Findings: ranged(20e6, 80e6)},
	}}
	var text strings.Builder
	Write(&text, results.Document{Runs: []results.Run{r}}, Style{})
	assert.Regexp(t, `(?s)max latency +range\n.* 70 µs\n.* 40 µs  20–80 µs\n.*\n110 µs  90–150 µs .*\nrange: where`, text.String())
}

func TestASmallRatioKeepsItsDigits(t *testing.T) {
	for ratio, want := range map[float64]string{12.345: "12.35×", 0.3: "0.30×", 0.0456: "0.046×", 0.0004: "0.00040×", 0: "0×"} {
		assert.Equal(t, want, Times(ratio))
	}
}
