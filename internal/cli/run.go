package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
)

func runCommand(a *app) *cobra.Command {
	var (
		scenario   scenarioFlags
		sweeping   sweepFlags
		report     reportFlags
		detail     bool
		bottleneck bool
		points     sweep.Points
		traced     bool
	)
	c := &cobra.Command{
		Use:   "run FILE...",
		Short: "Simulate scenarios",
		Long: `Run simulates each scenario, at every point of its sweep. For each step it
reports the algorithm that ran, its messages and bytes, its latency, and whether
the data came out right.`,
		Example: `  collsim run allreduce.yaml
  collsim run allreduce.yaml --set ranks=64 --mca coll basic,self,libnbc
  collsim run allreduce.yaml --set size=8..1MiB -o results.csv
  collsim run allreduce.yaml --html report.html`,
		Args: needs("a scenario file"),
		// All that can be refused without simulating is refused here, where submit finds it too.
		PreRunE: func(c *cobra.Command, paths []string) error {
			if bottleneck {
				scenario.set = append(scenario.set, "bottleneck=true")
			}
			files, err := scenario.load(a, paths...)
			if err != nil {
				return err
			}
			if _, err := sweeping.options(); err != nil {
				return err
			}
			if points = sweep.Files(files...); sweeping.shard != "" {
				report.formats = []string{"json", "csv", "table"}
			}
			if err := report.check(a, points.Len()); err != nil {
				return err
			}
			if sweeping.shard != "" && (len(report.pictures) > 0 || report.timeline) {
				return errors.New("a shard has too little to draw: ask collsim merge for the picture")
			}
			if c.Flags().Changed("shards") { // under submit
				if err := checkSomeCanStart(points); err != nil {
					return err
				}
			}
			traced, err = report.wantsTrace(c.Context(), points)
			return err
		},
		RunE: func(c *cobra.Command, _ []string) error {
			var runs []results.Run
			err := sweeping.run(a, c, points, run.Options{Detail: detail, Trace: traced}, func(document results.Document) error {
				runs = document.Runs
				return report.write(a, document)
			})
			if err != nil {
				return err
			}
			return verdict(runs)
		},
	}
	c.Flags().SortFlags = false
	scenario.bind(c)
	c.Flags().BoolVar(&detail, "detail", false, "add each rank's messages, checksum and output")
	c.Flags().BoolVar(&bottleneck, "bottleneck", false, "add the critical path, and what better latency or bandwidth would gain")
	report.bind(c, true)
	sweeping.bind(c)
	return c
}
