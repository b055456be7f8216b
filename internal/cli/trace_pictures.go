package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/collsim/collsim/internal/files/output"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/html"
	"github.com/collsim/collsim/results/perfetto"
	"github.com/collsim/collsim/results/plot"
	"github.com/collsim/collsim/results/scene"
	"github.com/collsim/collsim/results/svg"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/results/timeline"
	"github.com/collsim/collsim/scenarios/run"
)

// This file has the pictures that are drawn from a trace.

// The limits on what one command traces. A message takes about 1.4 KB of memory.
const (
	maxTracedPoints   = 12
	maxTracedMessages = 2_500_000
	maxTracedRanks    = 131_072
)

func tracePictures() []picture {
	return []picture{
		{flag: "html", usage: "write a report that shows the run in motion, or a sweep's curves, to `FILE`", likesTrace: true, write: writeReport},
		{flag: "trace", usage: "write Trace Event JSON for Perfetto to `FILE`", needsTrace: true, write: writeTrace},
		{flag: "timeline-svg", usage: "draw the timeline of each step in `FILE`", needsTrace: true, write: svgWriter(svg.Timelines)},
		{flag: "pattern-svg", usage: "draw who sends to whom in each step in `FILE`", needsTrace: true, write: svgWriter(svg.Patterns)},
	}
}

// wantsTrace decides before anything runs, and refuses a trace that is too large.
func (f *reportFlags) wantsTrace(ctx context.Context, points sweep.Points) (bool, error) {
	needed := f.timeline || slices.ContainsFunc(f.pictures, func(p picture) bool { return p.needsTrace })
	if !needed && !slices.ContainsFunc(f.pictures, func(p picture) bool { return p.likesTrace }) {
		return false, nil
	}
	err := checkTraceSize(ctx, points)
	if err != nil && !needed && points.Len() > 1 {
		return false, nil // the report has the curves
	}
	return err == nil, err
}

func checkTraceSize(ctx context.Context, points sweep.Points) error {
	if points.Len() > maxTracedPoints {
		return fmt.Errorf("up to %d points can be traced, not %d; fix a swept key with --set", maxTracedPoints, points.Len())
	}
	var messages, ranks int64
	for i := range points.Len() {
		// A point that cannot start costs nothing, and says why when it runs.
		scenario, err := points.Scenario(i)
		if err != nil {
			continue
		}
		if ranks += int64(scenario.Ranks); ranks > maxTracedRanks {
			return fmt.Errorf("up to %s ranks can be traced, not %s", table.Count(maxTracedRanks), table.Count(ranks))
		}
		plan, err := run.Prepare(scenario, run.Options{})
		if err != nil {
			continue
		}
		effort, _ := plan.Estimate(ctx)
		if messages += effort.Messages; messages > maxTracedMessages {
			return fmt.Errorf("up to %s messages can be traced, and this has about %s; use fewer ranks or larger segments",
				table.Count(maxTracedMessages), table.Count(messages))
		}
	}
	return nil
}

func writeReport(out *output.Files, path string, document results.Document) error {
	report := html.Report{Runs: document.Runs}
	traced := len(scene.Subjects(document.Runs)) > 0
	if len(results.Sweeps(document.Runs)) < len(document.Runs) || !traced {
		var curves bytes.Buffer
		if err := plot.Write(&curves, "curves.svg", charts(document)...); err == nil {
			report.Curves = curves.Bytes()
		} else if !traced {
			report.Notes = append(report.Notes, fmt.Sprintf("There are no curves: %v.", err))
		}
	}
	if !traced {
		report.Notes = append(report.Notes, fmt.Sprintf(
			"Nothing here was traced. To watch a run, use collsim run and narrow the sweep with --set: up to %d points and %s messages are traced.",
			maxTracedPoints, table.Count(maxTracedMessages)))
	}
	return out.Write(path, func(w io.Writer) error { return html.Write(w, report) })
}

func writeTrace(out *output.Files, path string, document results.Document) error {
	return out.Write(path, func(w io.Writer) error { return perfetto.Write(w, document.Runs) })
}

func svgWriter(draw func(io.Writer, []*scene.Scene) error) func(*output.Files, string, results.Document) error {
	return func(out *output.Files, path string, document results.Document) error {
		return out.Write(path, func(w io.Writer) error { return draw(w, scene.All(document.Runs, svg.Limits)) })
	}
}

// writeTimeline follows the table. Where standard output is for a program, it keeps out of it.
func (f *reportFlags) writeTimeline(a *app, document results.Document) error {
	if !f.timeline {
		return nil
	}
	stream, style := os.Stdout, a.style()
	if f.format != "table" && (f.path == "" || f.path == "-") {
		stream, style = os.Stderr, table.Style{}
	}
	width, _, err := term.GetSize(int(stream.Fd()))
	if err != nil || width == 0 {
		width = 80
	}
	return output.Buffered(stream, func(w io.Writer) error {
		timeline.Write(w, scene.All(document.Runs, timeline.Limits), width, style)
		return nil
	})
}

// drawFailure shows how far a program got before it failed, as in a deadlock.
func (f *reportFlags) drawFailure(a *app, document results.Document) error {
	if len(scene.Subjects(document.Runs)) == 0 {
		return nil
	}
	var failures []error
	for _, p := range f.pictures {
		if p.needsTrace || p.likesTrace {
			failures = append(failures, p.write(a.outputs, p.path, document))
		}
	}
	return errors.Join(append(failures, f.writeTimeline(a, document))...)
}
