// Package timeline draws the timelines of small runs in a terminal.
package timeline

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/results/scene"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// Limits are the sizes past which the terminal summarises a step.
var Limits = scene.Limits{Rows: 32, Transfers: 100_000}

// glyphs are by scene.Kind. Each kind has its own, so colour only adds to them.
var glyphs = [len(scene.Styles)]struct {
	letter rune
	colour int // as ANSI numbers it
}{
	trace.Send:       {'S', 94},
	trace.Receive:    {'R', 32},
	trace.Copy:       {'c', 36},
	trace.Reduce:     {'+', 33},
	trace.Compute:    {'#', 90},
	trace.Wait:       {'.', 90},
	trace.Spin:       {'~', 90},
	trace.Flag:       {'F', 35},
	scene.OwnSend:    {'-', 94},
	scene.Unfinished: {'!', 31},
}

// cell is one character of a row. The zero cell is blank.
type cell struct {
	letter rune
	kind   scene.Kind
	marks  bool // the start of a send or the end of a receive, which nothing may cover
}

// Write draws the scenes one below another, on one time scale, in lines of the
// given width. Errors are left for w to report.
func Write(w io.Writer, scenes []*scene.Scene, width int, style table.Style) {
	var longest sim.Duration = 1
	var gutter int
	var kinds []scene.Kind
	for _, s := range scenes {
		longest, kinds = max(longest, s.Duration), append(kinds, s.Kinds...)
		for _, row := range s.Rows {
			gutter = max(gutter, len([]rune(name(row))))
		}
	}
	columns := max(width-gutter-3, 20)
	for _, s := range scenes {
		fmt.Fprintf(w, "\n%s: %v (%s)\n", table.Plain(s.Name()), s.Outcome(), table.Plain(s.Setting))
		for _, note := range s.Notes {
			fmt.Fprintln(w, note)
		}
		used := max(1, int(float64(columns)*float64(s.Duration)/float64(longest)+0.5))
		for i, row := range s.Rows {
			fmt.Fprintf(w, "%*s |%s\n", gutter, name(row), render(cells(s, i, used), style))
		}
		fmt.Fprintf(w, "%*s %s\n", gutter, "", axis(longest, columns))
	}

	slices.Sort(kinds)
	kinds = slices.Compact(kinds)
	var legend []string
	for _, kind := range kinds {
		legend = append(legend, render([]cell{{letter: glyphs[kind].letter, kind: kind}}, style)+" "+scene.Styles[kind].Name)
	}
	if slices.Contains(kinds, scene.Kind(trace.Send)) {
		legend[len(legend)-1] += "\nS3 is a send to rank 3, and 3R a receive from it."
	}
	fmt.Fprintf(w, "\n%s\n", strings.Join(legend, "   "))
}

func name(row scene.Row) string { return scene.Join(" ", row.Seat, row.Label) }

// cells gives each column the activity that fills most of it. Work that is
// too short for that would vanish, so it counts for more than waiting.
func cells(s *scene.Scene, row, columns int) []cell {
	const idleWeight = 0.25
	line := make([]cell, columns)
	for i, mix := range s.Mixes(row, columns) {
		for kind, style := range scene.Styles {
			if style.Idle {
				mix[kind] *= idleWeight
			}
		}
		if most := slices.Max(mix[:]); most > 0 {
			kind := slices.Index(mix[:], most)
			line[i] = cell{letter: glyphs[kind].letter, kind: scene.Kind(kind)}
		}
	}
	if s.Grain == 0 {
		markMessages(line, s, row)
	}
	return line
}

// markMessages shows each send and receive, and its peer where there is room.
func markMessages(line []cell, s *scene.Scene, row int) {
	type mark struct {
		column int
		scene.Span
	}
	var marks []mark
	column := func(t sim.Time) int { return int(float64(t)/float64(max(s.Duration, 1))*float64(len(line)) + 0.5) }
	for _, span := range s.Spans[row] {
		switch {
		case span.Transfer == trace.None:
		case span.Kind == scene.Kind(trace.Send):
			marks = append(marks, mark{min(column(span.Start), len(line)-1), span})
		case span.Kind == scene.Kind(trace.Receive):
			marks = append(marks, mark{max(column(span.End)-1, 0), span})
		}
	}
	for _, m := range marks {
		line[m.column] = cell{glyphs[m.Kind].letter, m.Kind, true}
	}
	for i, m := range marks {
		transfer := s.Transfers[m.Transfer]
		peer, first := s.Rows[transfer.To].Label, m.column+1
		if m.Kind == scene.Kind(trace.Receive) {
			peer = s.Rows[transfer.From].Label
			first = m.column - len(peer)
		}
		crowded := i > 0 && marks[i-1].column == m.column || i+1 < len(marks) && marks[i+1].column == m.column
		if crowded || first < 0 || first+len(peer) > len(line) || slices.ContainsFunc(line[max(first-1, 0):min(first+len(peer)+1, len(line))], isPeer) ||
			slices.ContainsFunc(line[first:first+len(peer)], func(c cell) bool { return c.marks }) {
			continue
		}
		for j, digit := range peer {
			line[first+j] = cell{digit, m.Kind, true}
		}
	}
}

func isPeer(c cell) bool {
	_, err := strconv.Atoi(string(c.letter))
	return err == nil
}

func render(line []cell, style table.Style) string {
	for len(line) > 0 && line[len(line)-1].letter == 0 {
		line = line[:len(line)-1]
	}
	var out strings.Builder
	for len(line) > 0 {
		var run []rune
		kind := line[0].kind
		for ; len(line) > 0 && line[0].kind == kind; line = line[1:] {
			run = append(run, max(line[0].letter, ' '))
		}
		if style.Colour {
			fmt.Fprintf(&out, "\x1b[%dm%s\x1b[0m", glyphs[kind].colour, string(run))
		} else {
			out.WriteString(string(run))
		}
	}
	return out.String()
}

func axis(duration sim.Duration, columns int) string {
	line := []rune(strings.Repeat(" ", columns+1))
	for _, time := range scene.Ticks(duration, max(columns/11, 1)) {
		at, label := int(float64(time)/float64(duration)*float64(columns)+0.5), []rune("^"+time.String())
		if at+len(label) <= len(line) {
			copy(line[at:], label)
		}
	}
	return strings.TrimRight(string(line), " ")
}
