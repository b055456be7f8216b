package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/host"
	"github.com/collsim/collsim/scenarios"
)

// scenarioFlags are those of every command that reads scenarios.
type scenarioFlags struct {
	set, mca, mcaFiles []string
}

func (f *scenarioFlags) bind(c *cobra.Command) {
	c.Flags().StringArrayVar(&f.set, "set", nil, "override a `KEY=VALUE` of the scenario, as in size=1MiB or machine.latency=2us; a list or a range is swept")
	c.Flags().StringArrayVar(&f.mca, "mca", nil, "set an MCA parameter, as for mpirun: --mca `NAME VALUE`")
	c.Flags().StringArrayVar(&f.mcaFiles, "mca-file", nil, "read MCA parameters from an openmpi-mca-params.conf `FILE`; --mca and the scenario's mca win over it")
	c.ValidArgsFunction = filesEndingIn("yaml", "yml", "json")
}

// joinMCA turns the two words after --mca into the one that a flag can take.
func joinMCA(args []string) []string {
	joined := make([]string, 0, len(args))
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		isPair := len(args) > 2 && !strings.Contains(args[1], "=") && !strings.HasPrefix(args[2], "--") && args[2] != "-o"
		if isPair && (args[0] == "--mca" || args[0] == "-mca") {
			joined, args = append(joined, "--mca="+args[1]+"="+args[2]), args[2:]
		} else {
			joined = append(joined, args[0])
		}
	}
	return append(joined, args...)
}

func splitMCA(text string) (name, value string, err error) {
	name, value, found := strings.Cut(text, "=")
	if !found {
		return "", "", fmt.Errorf("--mca takes NAME VALUE, but %q has no value", text)
	}
	return name, value, nil
}

func (f *scenarioFlags) options(a *app) (options scenarios.Options, err error) {
	options.MCAFiles, options.FS, options.Memory = f.mcaFiles, a.files, host.NewGuard(0).Check
	for _, text := range f.set {
		key, value, found := strings.Cut(text, "=")
		if !found {
			return options, fmt.Errorf("--set takes KEY=VALUE, but %q has no =", text)
		}
		options.Overrides = append(options.Overrides, scenarios.Override{Key: key, Value: value})
	}
	for _, text := range f.mca {
		name, value, err := splitMCA(text)
		if err != nil {
			return options, err
		}
		options.Overrides = append(options.Overrides, scenarios.Override{Key: "mca." + name, Value: value, Source: "--mca"})
	}
	return options, nil
}

// load reads scenario files, and shows their warnings.
func (f *scenarioFlags) load(a *app, paths ...string) ([]*scenarios.File, error) {
	options, err := f.options(a)
	if err != nil {
		return nil, err
	}
	files := make([]*scenarios.File, len(paths))
	for i, path := range paths {
		if files[i], err = scenarios.Load(path, options); err != nil {
			return nil, err
		}
		a.warn(files[i].Warnings...)
	}
	return files, nil
}
