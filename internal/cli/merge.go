package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/command/tune"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results/export"
)

func mergeCommand(a *app) *cobra.Command {
	var report reportFlags
	c := &cobra.Command{
		Use:   "merge SHARD.json...",
		Short: "Join shards into what one run would have given",
		Long: `Merge joins the files that --shard wrote, in any order. It refuses shards that
are missing, repeated or from another scenario. Given one whole result in JSON,
it shows that in another format. For shards of collsim tune, -o names the rules file.`,
		Example: `  collsim run sweep.yaml --shard 0/2 -o 0.json
  collsim run sweep.yaml --shard 1/2 -o 1.json
  collsim merge 0.json 1.json -o results.csv`,
		Args:              needs("the files of the shards"),
		ValidArgsFunction: filesEndingIn("json"),
		RunE: func(_ *cobra.Command, paths []string) (err error) {
			parts := make([]sweep.Part, len(paths))
			for i, path := range paths {
				parts[i].Path = path
				if parts[i].Document, err = export.ReadFile(a.files.Briefly(), path); err != nil {
					return err
				}
			}
			document, err := sweep.Merge(parts)
			if err != nil {
				return err
			}
			for _, r := range document.Runs {
				a.warn(r.Warnings...)
			}
			if tuning := tune.Collect(document); tuning != nil {
				if slices.ContainsFunc(report.pictures, func(p picture) bool { return p.path != "" }) {
					return errors.New("a tuning search has nothing to draw: run the scenario with its rules for that")
				}
				if err := checkTuningOutput(a, report.path, report.format); err != nil {
					return err
				}
				if tuning.HasHanRules() {
					if err := claimHanFile(a, report.path); err != nil {
						return err
					}
				}
				return deliverTuning(a, document, report.path, report.format)
			}
			if err := report.check(a, len(document.Runs)); err != nil {
				return err
			}
			if err := report.write(a, document); err != nil {
				return err
			}
			return verdict(document.Runs)
		},
	}
	report.bind(c, false)
	return c
}
