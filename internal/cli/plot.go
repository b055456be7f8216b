package cli

import (
	"fmt"
	"io"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/files/output"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/plot"
)

func plotPicture() picture {
	return picture{
		flag: "plot", usage: "draw the sweep's curves, and its map of algorithms over ranks and size, into `FILE` (.svg or .png)",
		check: func(path string, _ int) error { return plot.CheckName(path) },
		write: func(out *output.Files, path string, document results.Document) error {
			return writePlot(out, path, charts(document))
		},
	}
}

func charts(document results.Document) []plot.Chart {
	return plot.Charts(document.Runs, algorithms.Default().Menus("")[0].Name)
}

func writePlot(out *output.Files, path string, charts []plot.Chart) error {
	if err := out.Write(path, func(w io.Writer) error { return plot.Write(w, path, charts...) }); err != nil {
		return fmt.Errorf("--plot: %w", err)
	}
	return nil
}
