package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/files/output"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios"
)

func exampleCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "example [NAME]",
		Short: "List the built-in scenarios and lessons, or write one out",
		Long: `Example lists the built-in scenarios. Given a name, it writes NAME.yaml into the
working folder, with any script that it needs. It never replaces a file.`,
		Example: "  collsim example\n  collsim example bandwidth",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			var choices []cobra.Completion
			for _, e := range scenarios.Examples() {
				choices = append(choices, cobra.CompletionWithDesc(e.Name, e.Title))
			}
			return choices, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.print(func(w io.Writer) error { return listExamples(w, a.style()) })
			}
			return writeExample(a, strings.TrimSuffix(strings.ToLower(args[0]), ".yaml"))
		},
	}
}

func listExamples(w io.Writer, style table.Style) error {
	grid := table.Grid{Columns: []table.Column{{Title: "name"}, {Title: "shows"}}}
	for _, e := range scenarios.Examples() {
		grid.Add(e.Name, e.Title)
	}
	grid.Write(w, style)
	_, err := fmt.Fprintln(w, "\nWrite one out with: collsim example NAME")
	return err
}

func writeExample(a *app, name string) error {
	examples := scenarios.Examples()
	var names []string
	for _, e := range examples {
		names = append(names, e.Name)
	}
	index := slices.Index(names, name)
	if index < 0 {
		return suggest.Unknown("example", name, names)
	}

	files := examples[index].Files
	var report []string
	for i, shipped := range files {
		file, content := shipped.Name, shipped.Text
		outcome := "wrote " + file
		err := output.Create(file, content)
		if errors.Is(err, fs.ErrExist) {
			old, _ := os.ReadFile(file)
			switch outcome, err = file+" is already there", nil; {
			case bytes.Equal(old, content):
			case i == 0:
				err = fmt.Errorf("%s already exists, and is not this example; move it away first", file)
			default:
				a.warn(file + " is not the one that comes with the example, and was left as it is")
			}
		}
		if err != nil {
			return err
		}
		report = append(report, outcome)
	}
	return a.print(func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "%s\nRead it, then: collsim run %s\n", strings.Join(report, "\n"), files[0].Name)
		return err
	})
}
