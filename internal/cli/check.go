package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/script"
	"github.com/collsim/collsim/internal/command/check"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/sim/quota"
)

func checkCommand(a *app) *cobra.Command {
	var rankCounts []int
	var library libraryFlag
	c := &cobra.Command{
		Use:   "check FILE...",
		Short: "Try your own algorithm on many calls, and show the smallest failure",
		Long: `Check runs each collective of a Starlark script over many rank counts, roots and
lengths; in place; with an operation that is not commutative; and with sends that
are never buffered. It stops at the smallest call that fails, explains the
mistake, and prints a scenario that repeats it.`,
		Example:           "  collsim example scripts\n  collsim check binomial.star\n  collsim check binomial.star --ranks 48,100",
		Args:              needs("a script"),
		ValidArgsFunction: filesEndingIn("star"),
		RunE: func(c *cobra.Command, paths []string) error {
			if len(rankCounts) == 0 || slices.Min(rankCounts) < 1 || slices.Max(rankCounts) > check.MaxRanks {
				return fmt.Errorf("--ranks takes numbers from 1 to %d", check.MaxRanks)
			}
			algorithms, err := loadScripts(a.files, paths, quota.Of(c.Context()))
			if err != nil {
				return err
			}
			var failed []string
			for _, algorithm := range algorithms {
				report, err := check.Run(c.Context(), library.Library, algorithm, rankCounts)
				if err == nil {
					err = a.print(func(w io.Writer) error { return writeCheck(w, algorithm, report) })
				}
				if err != nil {
					return err
				}
				if report.Failure != nil || report.Passed == 0 {
					failed = append(failed, fmt.Sprintf("%v in %s", algorithm.Collective, algorithm.File))
				}
			}
			if failed != nil {
				return fault("%s did not pass", strings.Join(failed, " and "))
			}
			return nil
		},
	}
	c.Flags().IntSliceVar(&rankCounts, "ranks", check.UsualRanks(), "the rank `COUNTS` to try")
	library.bind(c)
	return c
}

func loadScripts(files *input.Files, paths []string, memory quota.Check) (all []*coll.Algorithm, _ error) {
	for _, path := range paths {
		if strings.HasSuffix(path, ".yaml") || strings.HasSuffix(path, ".yml") {
			return nil, fmt.Errorf("%s: check takes a Starlark script, such as binomial.star; collsim run checks a scenario's data", path)
		}
		text, err := files.Text(path, script.MaxSize)
		if err != nil {
			return nil, err
		}
		parsed, err := script.Parse(path, text, memory)
		if err != nil {
			return nil, err
		}
		all = append(all, parsed.Algorithms...)
	}
	return all, nil
}

func writeCheck(w io.Writer, a *coll.Algorithm, r check.Report) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %v ", a.File, a.Collective)
	if f := r.Failure; f == nil {
		fmt.Fprintf(&text, "is right in %s.\n", table.Plural(r.Passed, "case"))
	} else {
		fmt.Fprintf(&text, "fails on %s, after %s that it got right.\n\n%s\n\n", table.Plural(f.Ranks, "rank"), table.Plural(r.Passed, "case"), f.Text)
		if hint := f.Hint(); hint != "" {
			fmt.Fprintf(&text, "%s\n\n", hint)
		}
		fmt.Fprintf(&text, "This scenario is that call; run it with --html or --timeline to watch it:\n\n%s\n", f.Scenario(a))
	}
	if r.Declined > 0 {
		fmt.Fprintf(&text, "It declined %s, because it requires %s.\n", table.Plural(r.Declined, "case"), strings.Join(r.Requirements, ", and "))
	}
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(w, table.Plain(strings.TrimSuffix(line, "\n"))); err != nil {
			return err
		}
	}
	return nil
}
