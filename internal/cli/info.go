package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/command/info"
	"github.com/collsim/collsim/internal/suggest"
)

func infoCommand(a *app) *cobra.Command {
	var library libraryFlag
	c := &cobra.Command{
		Use:   "info [COMPONENT]",
		Short: "List components, algorithms and parameters",
		Long: `Info lists the components with their algorithms and MCA parameters, as ompi_info
does. For one component it gives each algorithm's cost and restrictions, and for
tuned the tables of its default decisions.`,
		Example: "  collsim info\n  collsim info tuned --library openmpi-4.1.8",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return library.ComponentNames(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			write := func(w io.Writer) { info.WriteLibrary(w, a.style(), library.Library) }
			if len(args) > 0 {
				component := library.Component(strings.TrimPrefix(strings.ToLower(args[0]), "coll/"))
				if component == nil {
					return suggest.Unknown("component", args[0], library.ComponentNames())
				}
				write = func(w io.Writer) { info.WriteComponent(w, a.style(), component) }
			}
			return a.print(func(w io.Writer) error {
				write(w)
				return nil
			})
		},
	}
	library.bind(c)
	return c
}
