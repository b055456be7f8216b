package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/command/tune"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/export"
	"github.com/collsim/collsim/scenarios/run"
)

func tuneCommand(a *app) *cobra.Command {
	var (
		scenario     scenarioFlags
		sweeping     sweepFlags
		path, format string
		goal         tuneGoal
		search       *tune.Search
	)
	c := &cobra.Command{
		Use:   "tune FILE -o RULES",
		Short: "Find the best algorithms, and write a rules file for Open MPI",
		Long: `Tune tries every algorithm and segment size for each collective of a scenario, at
each point of its sweep. It finds the sizes at which the best one changes, writes
a rules file for mpirun, and reports the gain over Open MPI's defaults. Under the
hierarchical model it keeps only the rules that gain more than the model may be wrong by.
Where han serves a call, it may write han's rules too: my.han.rules beside my.rules.`,
		Example: `  collsim tune tuning.yaml -o my.rules
  collsim tune tuning.yaml -o my.rules --commutative --set ranks=128`,
		Args: needsOne("a scenario file"),
		PreRunE: func(c *cobra.Command, paths []string) error {
			options, err := goal.options()
			if err == nil {
				_, err = sweeping.options()
			}
			if err == nil && path == "" && sweeping.shard == "" {
				err = errors.New("name the rules file to write with -o")
			}
			if err != nil {
				return err
			}
			files, err := scenario.load(a, paths...)
			if err == nil {
				err = checkTuningOutput(a, path, format)
			}
			if err != nil {
				return err
			}
			if search, err = tune.New(c.Context(), sweep.Files(files...), options); err != nil {
				return err
			}
			a.warn(search.Warnings...)
			if search.MeetsHan() && sweeping.shard == "" {
				return claimHanFile(a, path)
			}
			return nil
		},
		RunE: func(c *cobra.Command, _ []string) error {
			return sweeping.run(a, c, search, run.Options{}, func(document results.Document) error {
				if document.Shard == nil && verdict(document.Runs) == nil {
					if err := search.Verify(c.Context(), tune.Collect(document)); err != nil {
						return err
					}
				}
				return deliverTuning(a, document, path, format)
			})
		},
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVarP(&path, "output", "o", "", "write the rules, or with --shard the shard, to `FILE`")
	flags.BoolVar(&goal.commutative, "commutative", false, commutativeUsage)
	flags.Float64Var(&goal.minGain, "min-gain", 100*tune.DefaultMinGain, "keep the default unless a rule saves this `PERCENT` of its time")
	flags.StringVar(&goal.minimise, "minimise", "max", "the `LATENCY` to minimise: max, the slowest rank's, or avg")
	flags.StringVar(&format, "format", "", "the report's `FORMAT` is table or json; by default table")
	scenario.bind(c)
	sweeping.bind(c)
	return c
}

type tuneGoal struct {
	commutative bool
	minGain     float64
	minimise    string
}

func (g tuneGoal) options() (tune.Options, error) {
	options := tune.Options{Commutative: g.commutative, MinGain: g.minGain / 100, Average: g.minimise == "avg"}
	if !(g.minGain >= 0 && g.minGain < 100) {
		return options, fmt.Errorf("--min-gain takes a percentage from 0 to below 100, not %v", g.minGain)
	}
	if g.minimise != "max" && !options.Average {
		return options, fmt.Errorf("--minimise takes max or avg, not %q", g.minimise)
	}
	return options, nil
}

func checkTuningOutput(a *app, path, format string) error {
	if !slices.Contains([]string{"", "table", "json"}, format) {
		return fmt.Errorf("the report on a tuning search is a table or json, not %q", format)
	}
	return a.outputs.Claim(path)
}

// claimHanFile makes sure that han's rules can go beside tuned's, if those go anywhere.
func claimHanFile(a *app, path string) error {
	if path == "" || path == os.DevNull {
		return nil
	}
	if info, err := os.Stat(path); path == "-" || err == nil && !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/") {
		return errors.New("han needs a second rules file, which goes beside the first; name an ordinary file with -o")
	}
	return a.outputs.Claim(tune.HanPath(path))
}

// deliverTuning writes a shard as it is. Of a whole search it writes the rules
// to path, unless that is "", and prints the report.
func deliverTuning(a *app, document results.Document, path, format string) error {
	asJSON := func(w io.Writer) error { return export.JSON(w, document) }
	if document.Shard != nil {
		return errors.Join(a.outputs.Write(path, asJSON), verdict(document.Runs))
	}
	// Rules with a collective missing would pass for the whole answer.
	if err := verdict(document.Runs); err != nil {
		return err
	}
	result := tune.Collect(document)
	if path != "" && path != os.DevNull && result.HasHanRules() {
		if err := a.outputs.Write(tune.HanPath(path), result.WriteHanRules); err != nil {
			return err
		}
	}
	if path != "" {
		if err := a.outputs.Write(path, result.WriteRules); err != nil || path == "-" {
			return err
		}
	}
	if format == "json" {
		return a.print(asJSON)
	}
	return a.print(func(w io.Writer) error {
		result.WriteReport(w, a.style(), path)
		return nil
	})
}
