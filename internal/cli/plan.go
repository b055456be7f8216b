package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/command/plan"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/compare"
	"github.com/collsim/collsim/results/export"
	"github.com/collsim/collsim/results/plot"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
)

type planFlags struct {
	scenario          scenarioFlags
	sweeping          sweepFlags
	output            outputFlags
	plot, most, least string
}

func planCommand(a *app) *cobra.Command {
	var f planFlags
	c := &cobra.Command{
		Use:   "plan FILE",
		Short: "Find the most ranks, or the least bandwidth, that meets a target",
		Long: `Plan simulates every point of a sweep, and finds the largest or smallest value of
one key that meets a target for time or efficiency. It does not assume that more
is always slower, and shows each value that it tried. A rate or a time is then
narrowed down to 1%. The target comes from the scenario's key plan, or from flags.

Under the hierarchical model each time has a range. A verdict is open if the target
is inside it, and plan also names the value that is safe and the one that might do.

The exit status is 1 if nothing meets the target.`,
		Example: `  collsim example budget
  collsim plan budget.yaml
  collsim plan budget.yaml --latency 50us --set 'ranks=64..512 step 64'`,
		Args: needsOne("a scenario file"),
		RunE: func(c *cobra.Command, paths []string) error { return f.run(a, c, paths[0]) },
	}
	c.Flags().SortFlags = false
	c.Flags().String("latency", "", "the target: the steps, or one iteration, take at most `TIME`")
	c.Flags().String("efficiency", "", "the target: parallel efficiency is at least `SHARE`, such as 80%")
	c.Flags().StringVar(&f.most, "most", "", "find the largest value of the swept `KEY`; by default, ranks, or else nodes")
	c.Flags().StringVar(&f.least, "least", "", "find the smallest value of the swept `KEY`, such as machine.bandwidth")
	c.Flags().String("percentile", "", "with noise, hold percentile `P` to the target: 50, 95 or 99")
	c.MarkFlagsMutuallyExclusive("most", "least")
	f.scenario.bind(c)
	f.output.bind(c, "table", "json", "csv")
	c.Flags().StringVar(&f.plot, "plot", "", "draw the evidence and the target into `FILE` (.svg or .png)")
	f.sweeping.bind(c)
	_ = c.Flags().MarkHidden("shard")
	return c
}

func (f *planFlags) load(a *app, c *cobra.Command, path string, more ...scenarios.Override) (*scenarios.File, error) {
	options, err := f.scenario.options(a)
	if err != nil {
		return nil, err
	}
	given := c.Flags().Changed
	for _, name := range []string{"latency", "efficiency", "percentile"} {
		if given(name) {
			more = append(more, scenarios.Override{Key: "plan." + name, Value: c.Flag(name).Value.String(), Source: "--" + name})
		}
	}
	options.Overrides = append(options.Overrides, more...)
	file, err := scenarios.Load(path, options)
	if err != nil || file.Goal == nil {
		return file, err
	}
	// A flag replaces the file's target, or what it seeks; it does not add to it.
	switch goal := file.Goal; {
	case given("latency") && !given("efficiency"):
		goal.Efficiency = 0
	case given("efficiency") && !given("latency"):
		goal.Latency = 0
	}
	if key := cmp.Or(f.most, f.least); key != "" {
		file.Seek(key, f.least != "")
	}
	return file, nil
}

func (f *planFlags) check(a *app, file *scenarios.File) error {
	if f.sweeping.shard != "" {
		return errors.New("plan needs the whole sweep, so it takes no --shard")
	}
	if f.plot != "" {
		if err := errors.Join(plot.CheckName(f.plot), a.outputs.Claim(f.plot)); err != nil {
			return fmt.Errorf("--plot: %w", err)
		}
	}
	return errors.Join(plan.Check(file), f.output.check(a))
}

func (f *planFlags) run(a *app, c *cobra.Command, path string) error {
	file, err := f.load(a, c, path)
	if err != nil {
		return err
	}
	a.warn(file.Warnings...)
	if err := f.check(a, file); err != nil {
		return err
	}
	var outcome error
	err = f.sweeping.run(a, c, sweep.Files(file), run.Options{}, func(document results.Document) error {
		compare.Annotate(document.Runs)
		report := plan.Decide(file.Goal, document.Runs)
		err := report.Refine(c.Context(), func(o scenarios.Override) (*scenarios.File, error) { return f.load(a, c, path, o) })
		if err != nil {
			return err
		}
		switch outcome = verdict(document.Runs); {
		case outcome != nil || report.Unmet() == 0:
		case len(report.Answers) == 1:
			outcome = fault("nothing meets the target")
		default:
			outcome = fault("nothing meets the target in %d of %d cases", report.Unmet(), len(report.Answers))
		}
		return f.write(a, report)
	})
	if err != nil {
		return err
	}
	return outcome
}

func (f *planFlags) write(a *app, report *plan.Report) error {
	var plotted error
	if f.plot != "" {
		plotted = writePlot(a.outputs, f.plot, report.Charts())
	}
	return errors.Join(plotted, f.output.write(a, func(w io.Writer, style table.Style) error {
		switch f.output.format {
		case "json":
			return export.Indented(w, report)
		case "csv":
			return report.WriteCSV(w)
		}
		report.WriteText(w, style)
		return nil
	}))
}
