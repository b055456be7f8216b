package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/results/table"
)

// outputFlags are --format and -o.
type outputFlags struct {
	format, path string
	formats      []string
}

// bind offers formats, of which the first is the default.
func (f *outputFlags) bind(c *cobra.Command, formats ...string) {
	f.formats = formats
	c.Flags().StringVar(&f.format, "format", "", fmt.Sprintf("`FORMAT` is %s; by default %s, or what the name after -o ends in", strings.Join(formats, ", "), formats[0]))
	c.Flags().StringVarP(&f.path, "output", "o", "", "write to `FILE` in place of standard output")
	_ = c.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
}

// check settles the format, and finds out before any work whether the file can be written.
func (f *outputFlags) check(a *app) error {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(f.path), "."))
	switch f.format = strings.ToLower(f.format); {
	case f.format == "" && slices.Contains(f.formats, extension):
		f.format = extension
	case f.format == "":
		f.format = f.formats[0]
	case !slices.Contains(f.formats, f.format):
		return suggest.Unknown("format", f.format, f.formats)
	}
	return a.outputs.Claim(f.path)
}

// write sends the command's result where the flags say.
func (f *outputFlags) write(a *app, write func(io.Writer, table.Style) error) error {
	if f.path == "" {
		return a.print(func(w io.Writer) error { return write(w, a.style()) })
	}
	return a.outputs.Write(f.path, func(w io.Writer) error { return write(w, table.Style{}) })
}
