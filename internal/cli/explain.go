package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/command/explain"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results/export"
	"github.com/collsim/collsim/results/table"
)

func explainCommand(a *app) *cobra.Command {
	var (
		scenario scenarioFlags
		out      outputFlags
	)
	c := &cobra.Command{
		Use:   "explain FILE...",
		Short: "Say what would run, and why, without simulating",
		Long: `Explain shows, for each step, every component's bid or its reason for declining,
the winner, and the threshold, parameter or rule that picks the algorithm. It
answers at once for any number of ranks.`,
		Example: `  collsim explain allreduce.yaml
  collsim explain allreduce.yaml --set ranks=16384 --set size=8..1MiB`,
		Args: needs("a scenario file"),
		RunE: func(c *cobra.Command, paths []string) error {
			files, err := scenario.load(a, paths...)
			if err != nil {
				return err
			}
			if err := out.check(a); err != nil {
				return err
			}
			document, err := explain.Explain(c.Context(), sweep.Files(files...))
			if err != nil {
				return err
			}
			for _, r := range document.Runs {
				a.warn(r.Warnings...)
			}
			if slices.ContainsFunc(document.Runs, func(r explain.Run) bool { return len(r.Steps) > 0 }) {
				err = out.write(a, func(w io.Writer, style table.Style) error {
					if out.format == "json" {
						return export.Indented(w, document)
					}
					document.Write(w, style)
					return nil
				})
			}
			if err != nil {
				return err
			}
			return verdict(document.Results())
		},
	}
	c.Flags().SortFlags = false
	scenario.bind(c)
	out.bind(c, "table", "json")
	return c
}
