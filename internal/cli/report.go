package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/files/output"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/compare"
	"github.com/collsim/collsim/results/export"
	"github.com/collsim/collsim/results/table"
)

// reportFlags say how run and merge show their results.
type reportFlags struct {
	outputFlags
	pictures []picture
	timeline bool
}

// picture is a file that a flag asks for beside the results.
type picture struct {
	flag, usage string
	// needsTrace: it is drawn from Run.Recording, which merge does not have.
	needsTrace bool
	// likesTrace: it shows more if there is one.
	likesTrace bool
	// check, if not nil, can refuse a path or a number of points before they run.
	check func(path string, points int) error
	write func(out *output.Files, path string, document results.Document) error

	path string
}

// pictures lists the kinds of picture.
func pictures() []picture {
	return append(tracePictures(), plotPicture())
}

func (f *reportFlags) bind(c *cobra.Command, canTrace bool) {
	f.outputFlags.bind(c, "table", "json", "csv")
	f.pictures = slices.DeleteFunc(pictures(), func(p picture) bool { return p.needsTrace && !canTrace })
	for i, p := range f.pictures {
		c.Flags().StringVar(&f.pictures[i].path, p.flag, "", p.usage)
	}
	if canTrace {
		c.Flags().BoolVar(&f.timeline, "timeline", false, "draw the timeline of each step in the terminal")
	}
}

func (f *reportFlags) check(a *app, points int) error {
	f.pictures = slices.DeleteFunc(f.pictures, func(p picture) bool { return p.path == "" })
	for _, p := range f.pictures {
		err := a.outputs.Claim(p.path)
		if err == nil && p.check != nil {
			err = p.check(p.path, points)
		}
		if err != nil {
			return fmt.Errorf("--%s: %w", p.flag, err)
		}
	}
	return f.outputFlags.check(a)
}

// write writes nothing if every point of a whole run failed: an earlier result
// is worth more than a list of errors.
func (f *reportFlags) write(a *app, document results.Document) error {
	if document.Shard == nil && !slices.ContainsFunc(document.Runs, func(r results.Run) bool { return r.Error == "" }) {
		return f.drawFailure(a, document)
	}
	if document.Shard == nil {
		compare.Annotate(document.Runs)
	}
	// Pictures come first, as a closed pipe ends the process.
	var failures []error
	for _, p := range f.pictures {
		failures = append(failures, p.write(a.outputs, p.path, document))
	}
	return errors.Join(append(failures, f.outputFlags.write(a, func(w io.Writer, style table.Style) error {
		switch f.format {
		case "json":
			return export.JSON(w, document)
		case "csv":
			return export.CSV(w, document)
		}
		table.Write(w, document, style)
		return nil
	}), f.writeTimeline(a, document))...)
}
