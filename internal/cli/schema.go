package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/results/export"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/machines"
)

func schemaCommand(a *app) *cobra.Command {
	var out outputFlags
	c := &cobra.Command{
		Use:   "schema [scenario|machine]",
		Short: "Print the JSON Schema of scenarios or machines, for editors",
		Long: `Schema prints a JSON Schema. An editor with YAML support then completes and
checks a file that starts with the line

  # yaml-language-server: $schema=scenario.schema.json`,
		Example:   "  collsim schema scenario -o scenario.schema.json",
		ValidArgs: []string{"scenario", "machine"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			schema := scenarios.Schema()
			if slices.Contains(args, "machine") {
				schema = machines.FileSchema()
				schema["$schema"], schema["title"] = document.Dialect, "collsim machine"
			}
			if err := out.check(a); err != nil {
				return err
			}
			return out.write(a, func(w io.Writer, _ table.Style) error {
				return export.Indented(w, schema)
			})
		},
	}
	out.bind(c, "json")
	return c
}
