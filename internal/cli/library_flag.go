package cli

import (
	"github.com/spf13/cobra"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/lists"
)

// libraryFlag is --library, for the commands that read no scenario.
type libraryFlag struct{ *coll.Library }

func (f *libraryFlag) bind(c *cobra.Command) {
	f.Library = algorithms.Default()
	c.Flags().Var(f, "library", "the `NAME` of the MPI library, as in a scenario")
	_ = c.RegisterFlagCompletionFunc("library", cobra.FixedCompletions(lists.Names(algorithms.Libraries()), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (f *libraryFlag) Set(name string) error {
	library, err := algorithms.Recognize(name)
	if err == nil {
		f.Library = library
	}
	return err
}

func (*libraryFlag) Type() string { return "string" }
