package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/calibrate"
	"github.com/collsim/collsim/internal/host/progress"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results/plot"
	"github.com/collsim/collsim/results/table"
)

func validateCommand(a *app) *cobra.Command {
	var data measurementFlags
	var out outputFlags
	var resources sweepFlags
	var picture string
	c := &cobra.Command{
		Use:   "validate --machine MACHINE.yaml DATA...",
		Short: "Predict benchmark results, and report the error",
		Long: `Validate simulates each measured row inside its benchmark's loop. It reports the
error by collective and size, and how often the algorithm that it expects to be
best is within 10% of the best one measured. JSON has every row.` + dataHelp,
		Example: `  collsim validate --machine cluster.yaml collectives.csv --plot error.svg
  collsim validate --machine ib-edr osu_allreduce.txt --ranks 128 --nodes 2 --algorithm 0`,
		RunE: func(c *cobra.Command, arguments []string) error {
			e, err := data.load(a, arguments)
			if err != nil {
				return err
			}
			if err := cmp.Or(e.addKitToScore(), out.check(a)); err != nil {
				return err
			}
			if picture != "" {
				if err := cmp.Or(plot.CheckName(picture), a.outputs.Claim(picture)); err != nil {
					return err
				}
			}
			if e.options.Sweep, err = resources.options(); err != nil {
				return err
			}
			e.options.Sweep.Notice, e.options.Sweep.Progress = a.note, new(sweep.Progress)
			stop := a.stderr.Follow(func() progress.State { return stateOf(e.options.Sweep.Progress) })
			predictions, err := calibrate.Predict(c.Context(), &e.machine, e.Rows, e.options)
			if stop(); err != nil {
				return err
			}
			a.warn(calibrate.Warnings(&e.machine, predictions)...)
			err = out.write(a, func(w io.Writer, style table.Style) error {
				if out.format == "json" {
					return calibrate.WriteJSON(w, predictions)
				}
				calibrate.Summarize(predictions).Write(w, style)
				return nil
			})
			if err != nil || picture == "" {
				return err
			}
			return a.outputs.Write(picture, func(w io.Writer) error { return plot.Write(w, picture, calibrate.Chart(predictions)) })
		},
	}
	data.bind(c, "the preset or `FILE` to predict with")
	_ = c.MarkFlagRequired("machine")
	out.bind(c, "table", "json")
	c.Flags().StringVar(&picture, "plot", "", "draw predicted against measured times in `FILE`, an .svg or .png")
	resources.bindResources(c)
	return c
}
