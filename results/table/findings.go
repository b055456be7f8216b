package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/collsim/collsim/results"
)

// This file shows what answers a planner's questions: ratios, cliffs,
// applications, noise and bottlenecks.

func ratio(f *results.Findings) string {
	if f.Ratio == nil {
		return ""
	}
	return Times(*f.Ratio)
}

func (n *notes) cliffs(f *results.Findings) string {
	texts := make([]string, len(f.Cliffs))
	for i, cliff := range f.Cliffs {
		texts[i] = Times(cliff.Ratio) + n.refer("Cliff in "+cliff.Key+": "+strings.Join(cliff.Causes, "; ")+".")
	}
	return strings.Join(texts, ", ")
}

// subject is a time that has findings: a step's, or an application's.
type subject struct {
	run  *results.Run
	name string
	results.Timed
}

// subjects has only the iteration of an application in a sweep, to stay short.
func subjects(runs []results.Run) (all []subject) {
	for i := range runs {
		r := &runs[i]
		for s, timed := range r.Times() {
			switch {
			case s == len(r.Steps):
				all = append(all, subject{r, "iteration", timed})
			case len(r.Steps) == 1 && r.Application == nil:
				all = append(all, subject{r, "", timed})
			case r.Application == nil || len(runs) == 1:
				all = append(all, subject{r, fmt.Sprintf("%d %s", s+1, r.Steps[s].Collective), timed})
			}
		}
	}
	return all
}

// section is a grid under a title, whose rows start with the swept values.
type section struct {
	*Grid
	keys []string
}

func newSection(runs []results.Run, titles ...string) section {
	s := section{keyGrid(runs), results.SweptKeys(runs)}
	for _, title := range titles {
		s.Columns = append(s.Columns, Column{title, title != "step" && title != "scaling" && title != "cliff"})
	}
	return s
}

func (s section) add(r *results.Run, cells ...string) {
	var row []string
	for _, key := range s.keys {
		row = append(row, Coordinate(r, key))
	}
	s.Add(append(row, cells...)...)
}

func (s section) write(w io.Writer, style Style, title string) {
	if len(s.rows) > 0 {
		fmt.Fprintf(w, "\n%s\n\n", title)
		s.Write(w, style)
	}
}

func writeFindings(w io.Writer, runs []results.Run, style Style) {
	writeNoise(w, runs, style)
	limited := slices.DeleteFunc(subjects(runs), func(s subject) bool { return s.Bottleneck == nil })
	writeBottlenecks(w, runs, limited, style)
}

func writeApplications(w io.Writer, runs []results.Run, n *notes, style Style) {
	s := newSection(runs, "time", "range", "compute", "communication", "share", "efficiency", "scaling", "vs baseline", "cliff")
	for i := range runs {
		if a := runs[i].Application; a != nil {
			efficiency := ""
			if a.Efficiency > 0 {
				efficiency = Percent(a.Efficiency)
			}
			s.add(&runs[i], a.Iteration.String(), a.Range.Text(), a.Compute.String(), a.Communication.String(), Percent(a.CommunicationShare),
				efficiency, a.Scaling, ratio(&a.Findings), n.cliffs(&a.Findings))
		}
	}
	s.write(w, style, "Per iteration. Communication includes waiting, and efficiency is against one rank.")
}

func writeNoise(w io.Writer, runs []results.Run, style Style) {
	s, open := newSection(runs, "step", "repetitions", "no noise", "p50", "p95", "p99"), false
	for _, of := range subjects(runs) {
		if n := of.Noise; n != nil {
			s.add(of.run, of.name, Count(n.Repetitions), n.Quiet.String(), percentile(n.P50), percentile(n.P95), percentile(n.P99))
			open = open || n.P99.High == nil
		}
	}
	s.write(w, style, "With noise, and [95% confidence intervals]. Other figures are from the median repetition.")
	if open {
		fmt.Fprintln(w, "\n?: this bound needs more repetitions; 400 are enough for p99.")
	}
}

func percentile(p results.Percentile) string {
	bound := func(t *results.Time) string {
		if t == nil {
			return "?"
		}
		return t.String()
	}
	if p.Low != nil && p.High != nil && *p.Low == *p.High {
		return p.Value.String()
	}
	return fmt.Sprintf("%v [%s, %s]", p.Value, bound(p.Low), bound(p.High))
}

// writeBottlenecks gives each of a few times a list of its own, and otherwise a row.
func writeBottlenecks(w io.Writer, runs []results.Run, limited []subject, style Style) {
	if len(runs) == 1 {
		for _, of := range limited {
			writeBottleneck(w, of, style)
		}
		return
	}
	parts, changes := results.BottleneckNames(runs)
	paths := newSection(runs, slices.Concat([]string{"step", "total"}, parts)...)
	gains := newSection(runs, slices.Concat([]string{"step"}, changes)...)
	for _, of := range limited {
		path, gain := []string{of.name, of.Time.String()}, []string{of.name}
		for _, part := range parts {
			path = append(path, shareOf(of.Bottleneck.Part(part), of.Time))
		}
		for _, change := range changes {
			gain = append(gain, changeOf(of.Bottleneck.After(change), of.Time))
		}
		paths.add(of.run, path...)
		gains.add(of.run, gain...)
	}
	paths.write(w, style, "The critical path")
	gains.write(w, style, "The change in time with")
}

func writeBottleneck(w io.Writer, of subject, style Style) {
	title := "The critical path"
	if of.name == "iteration" {
		title += " of an iteration"
	} else if of.name != "" {
		title += " of step " + of.name
	}
	g := &Grid{Columns: []Column{{title, false}, {"time", true}, {"share", true}}}
	for _, share := range of.Bottleneck.Path {
		g.Add(share.Name(), share.Time.String(), shareOf(&share.Time, of.Time))
	}
	g.Add("total", of.Time.String())
	for _, better := range of.Bottleneck.WhatIf {
		g.Add("with "+better.Change, better.Time.String(), changeOf(&better.Time, of.Time))
	}
	fmt.Fprintln(w)
	g.Write(w, style)
}

func shareOf(part *results.Time, total results.Time) string {
	if part == nil || total == 0 {
		return ""
	}
	return Percent(float64(*part) / float64(total))
}

func changeOf(after *results.Time, before results.Time) string {
	if after == nil || before == 0 {
		return ""
	}
	text := fmt.Sprintf("%+.1f%%", 100*(float64(*after)/float64(before)-1))
	if text[1:] == "0.0%" {
		return text[1:]
	}
	return text
}
