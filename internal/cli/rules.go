package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/command/rulecheck"
	"github.com/collsim/collsim/results/export"
	"github.com/collsim/collsim/results/table"
)

func rulesCommand(a *app) *cobra.Command {
	var (
		out         outputFlags
		commutative bool
		library     libraryFlag
	)
	check := &cobra.Command{
		Use:   "check FILE",
		Short: "Say what Open MPI would make of a rules file",
		Long: `Check prints a rules file of tuned or han as a table. It names the line of anything
that Open MPI would drop, misread or abort on, and of any algorithm that is
wrong for a non-commutative operation. The exit status is 1 if there is any.`,
		Example: "  collsim rules check my.rules\n  collsim rules check my.rules --library openmpi-5.0",
		Args:    needsOne("a rules file"),
		RunE: func(_ *cobra.Command, paths []string) error {
			report, err := rulecheck.CheckFile(library.Library, a.files, paths[0], commutative)
			if err != nil {
				return err
			}
			if err := out.check(a); err != nil {
				return err
			}
			err = out.write(a, func(w io.Writer, style table.Style) error {
				if out.format == "json" {
					return export.Indented(w, report)
				}
				report.Write(w, style)
				return nil
			})
			if err == nil && report.Faults() > 0 {
				return fault("%s has %s", paths[0], table.Plural(report.Faults(), "fault"))
			}
			return err
		},
	}
	check.Flags().BoolVar(&commutative, "commutative", false, commutativeUsage)
	library.bind(check)
	out.bind(check, "table", "json")

	c := &cobra.Command{
		Use:     "rules",
		Short:   "Check a rules file of tuned or han",
		Example: check.Example,
		RunE:    func(*cobra.Command, []string) error { return fmt.Errorf("say what to do, as in:\n%s", check.Example) },
	}
	c.AddCommand(check)
	return c
}

const commutativeUsage = "promise that no program uses a non-commutative operation (all of MPI's own are commutative)"
