package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/command/info"
	"github.com/collsim/collsim/internal/suggest"
)

func infoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "info [COMPONENT]",
		Short: "List components, algorithms and parameters",
		Long: `Info lists the components with their algorithms and MCA parameters, as ompi_info
does. For one component it gives each algorithm's cost and restrictions, and for
tuned the tables of its default decisions.`,
		Example: "  collsim info\n  collsim info tuned",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return algorithms.Catalog().Names(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			catalog := algorithms.Catalog()
			write := func(w io.Writer) { info.WriteCatalog(w, a.style(), catalog) }
			if len(args) > 0 {
				i := slices.Index(catalog.Names(), strings.TrimPrefix(strings.ToLower(args[0]), "coll/"))
				if i < 0 {
					return suggest.Unknown("component", args[0], catalog.Names())
				}
				write = func(w io.Writer) { info.WriteComponent(w, a.style(), catalog[i]) }
			}
			return a.print(func(w io.Writer) error {
				write(w)
				return nil
			})
		},
	}
}
