package cli

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/calibrate"
	"github.com/collsim/collsim/internal/host/progress"
	"github.com/collsim/collsim/results/table"
)

func calibrateCommand(a *app) *cobra.Command {
	var data measurementFlags
	var out outputFlags
	var keep []string
	c := &cobra.Command{
		Use:   "calibrate [--machine START.yaml] -o FITTED.yaml DATA...",
		Short: "Fit a machine to benchmark results",
		Long: `Calibrate fits a machine to point-to-point times, to times of collectives, or to
both. The machine to start from needs only the layout of its nodes. The file
that it writes says where each value came from, and what error remains.
The folder of a kit (see collsim measure) needs no machine, and no other flag.` + dataHelp,
		Example: `  collsim calibrate kit -o cluster.yaml
  collsim calibrate --machine node.yaml -o cluster.yaml p2p.csv collectives.csv
  collsim calibrate --machine node.yaml -o cluster.yaml osu_latency.txt:level=network \
      osu_bcast.txt:ranks=64:nodes=2:algorithm=binomial`,
		RunE: func(c *cobra.Command, arguments []string) error {
			e, err := data.load(a, arguments)
			if err != nil {
				return err
			}
			if err := a.outputs.Claim(out.path); err != nil {
				return err
			}
			e.addKitToFit()
			e.options.Keep = keep
			stop := followFit(a, &e.options)
			fit, err := calibrate.Fit(c.Context(), &e.machine, e.Rows, e.options)
			if stop(); err != nil {
				return err
			}
			e.creditKit(fit)
			a.warn(fit.Warnings...)
			if err := out.write(a, func(w io.Writer, _ table.Style) error { return fit.Write(w, e.Paths) }); err != nil {
				return err
			}
			a.note(fmt.Sprintf("error on what was fitted, %s: %v (at the start: %v)", table.Plural(fit.After.Rows, "row"), fit.After, fit.Before))
			return e.reportOnKept(c.Context(), a, &fit.Machine)
		},
	}
	data.bind(c, "the preset or `FILE` to start from")
	c.Flags().StringVarP(&out.path, "output", "o", "", "write the machine to `FILE` in place of standard output")
	c.Flags().StringSliceVar(&keep, "keep", nil, "leave a parameter or a section as it is, as in bandwidth or memory (`PATH`)")
	return c
}

// followFit shows a fit's progress until stop is called.
func followFit(a *app, options *calibrate.Options) (stop func()) {
	var latest atomic.Pointer[progress.State]
	latest.Store(new(progress.State))
	options.Progress = func(stage string, done float64) { latest.Store(&progress.State{Fraction: done, Note: stage}) }
	return a.stderr.Follow(func() progress.State { return *latest.Load() })
}
