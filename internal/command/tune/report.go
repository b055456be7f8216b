package tune

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/collsim/collsim/internal/host/slurm"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/table"
)

// WriteReport compares the rules with the defaults. Path is where the rules are, if anywhere.
func (r Result) WriteReport(w io.Writer, style table.Style, path string) {
	var gains, furtherGains []float64
	var effort results.TuningEffort
	for _, t := range r {
		heading := fmt.Sprintf("%s on %s", t.Collective, table.Plural(t.Ranks, "rank"))
		writePoints(w, style, heading, t.Points)
		unchanged := func(p results.TunedPoint) bool { return p.Tuned == p.Default }
		writePoints(w, style, heading+", where han calls it", slices.DeleteFunc(slices.Clone(t.Parts), unchanged))
		effort.Finished, effort.CutOff = effort.Finished+t.Effort.Finished, effort.CutOff+t.Effort.CutOff
		for _, p := range t.Points {
			if gains = append(gains, speedUp(p.Default, p.Tuned)); p.IfCommutative != nil {
				furtherGains = append(furtherGains, speedUp(p.Tuned, *p.IfCommutative))
			}
		}
	}
	who := map[string]string{"max": "the slowest rank", "avg": "the average rank"}[r[0].Objective]
	fmt.Fprintf(w, "Against Open MPI's defaults, %s is %s.\n", who, summarise(gains, "point"))
	r.writeHanVerdict(w)
	r.writeMargins(w)
	if len(furtherGains) > 0 && slices.Max(furtherGains) > 1 {
		fmt.Fprintf(w, "If all your operations are commutative, as MPI's own are, --commutative makes it a further %s.\n", summarise(furtherGains, "reduction"))
	} else if len(furtherGains) > 0 {
		fmt.Fprintln(w, "The rules are safe for non-commutative operations, and --commutative would gain nothing.")
	}
	fmt.Fprintf(w, "The search took %s, and cut off %s of them once they could not win.\n\n",
		table.Plural(effort.Finished+effort.CutOff, "simulation"), table.Count(effort.CutOff))
	for _, line := range r.conditions() {
		fmt.Fprintln(w, table.Plain(line))
	}
	if path == "" {
		fmt.Fprintln(w, "\nNo rules file was written: name one with -o.")
		return
	}
	// Each rank opens the file for itself, and says nothing if it is not there.
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	files := "the file"
	if r.HasHanRules() {
		files = "both files"
	}
	fmt.Fprintf(w, "\nTo use the rules, with %s readable on every node:\n", files)
	for _, line := range r.mpirunLines(Paths{Tuned: slurm.Quote(path), Han: slurm.Quote(HanPath(path))}, " ...") {
		fmt.Fprintln(w, " ", line)
	}
}

// writeMargins says nothing under the textbook models, which need no margin.
func (r Result) writeMargins(w io.Writer) {
	var margins []float64
	tooClose := 0
	for _, t := range r {
		for _, p := range t.Points {
			if p.Margin > 0 {
				margins = append(margins, p.Margin)
			}
			if p.TooClose != nil {
				tooClose++
			}
		}
	}
	if margins == nil {
		return
	}
	needed := table.Times(slices.Min(margins))
	if most := table.Times(slices.Max(margins)); most != needed {
		needed += " to " + most
	}
	fmt.Fprintf(w, "A rule had to be over %s as fast as the default, because a smaller gain may be an error of the model.\n", needed)
	if slices.ContainsFunc(r, func(t *results.Tuning) bool { return t.Parts != nil && choosesAnything(t) }) {
		fmt.Fprintln(w, "A rule for a call that han makes is judged on that call, so han's whole call may gain less.")
	}
	if tooClose == 0 {
		fmt.Fprintln(w, "No faster candidate was left out as too close to call.")
		return
	}
	fmt.Fprintf(w, "At %s of %s, marked %s, a faster candidate was left out as too close to call.\n",
		table.Count(tooClose), table.Plural(len(margins), "point"), tooCloseMark)
}

const tooCloseMark = "*"

func speedUp(from, to results.Contender) float64 {
	return float64(max(from.Latency, 1)) / float64(max(to.Latency, 1))
}

func summarise(gains []float64, what string) string {
	return fmt.Sprintf("%s as fast (geometric mean of %s; at best %s)",
		table.Times(stat.GeometricMean(gains, nil)), table.Plural(len(gains), what), table.Times(slices.Max(gains)))
}

func writePoints(w io.Writer, style table.Style, heading string, points []results.TunedPoint) {
	if len(points) == 0 {
		return
	}
	fmt.Fprintln(w, heading)
	grid := table.Grid{Columns: []table.Column{
		{Title: "size", Right: true}, {Title: "at"}, {Title: "default"}, {Title: "latency", Right: true}, {Title: "han off", Right: true},
		{Title: "tuned"}, {Title: "latency", Right: true}, {Title: "gain", Right: true},
		{Title: "with --commutative"}, {Title: "gain", Right: true},
	}}
	keys := distinguishingKeys(points)
	for _, p := range points {
		cells := []string{p.Size.String(), cmp.Or(p.Level, p.Point.Only(keys...).String()), name(p.Default), p.Default.Latency.String(), ""}
		if p.HanOff != nil {
			cells[len(cells)-1] = p.HanOff.Latency.String()
		}
		mark := ""
		if p.TooClose != nil {
			mark = " " + tooCloseMark
		}
		if p.Tuned == p.Default {
			cells = append(cells, "(default)"+mark, "", "")
		} else {
			cells = append(cells, name(p.Tuned)+mark, p.Tuned.Latency.String(), gain(p.Default, p.Tuned))
		}
		if p.IfCommutative != nil && p.IfCommutative.Latency < p.Tuned.Latency {
			cells = append(cells, name(*p.IfCommutative), gain(p.Default, *p.IfCommutative))
		}
		grid.Add(cells...)
	}
	grid.Write(w, style)
	fmt.Fprintln(w)
}

// distinguishingKeys lists the swept keys that vary within a series, besides the size.
func distinguishingKeys(points []results.TunedPoint) (keys []string) {
	for _, c := range points[0].Point {
		varies := slices.ContainsFunc(points, func(p results.TunedPoint) bool { return fmt.Sprint(p.Point.Get(c.Key)) != fmt.Sprint(c.Value) })
		if varies && !strings.HasSuffix(c.Key, "size") && !strings.HasSuffix(c.Key, "count") {
			keys = append(keys, c.Key)
		}
	}
	return keys
}

func gain(from, to results.Contender) string {
	return table.Times(speedUp(from, to))
}

func name(t results.Contender) string {
	text := strings.TrimSpace(t.Component + " " + t.Algorithm)
	if t.Fanout > 0 {
		text += fmt.Sprintf(", fan-out %d", t.Fanout)
	}
	if t.SegmentSize > 0 {
		text += fmt.Sprintf(", %v segments", t.SegmentSize)
	}
	return text
}
