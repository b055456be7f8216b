// Package cli is the collsim command. Each subcommand has a file, and a line in commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/cli/internal/heap"
	"github.com/collsim/collsim/internal/host"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim/quota"
)

// commands lists the subcommands, in the order of the help.
func commands(a *app) []*cobra.Command {
	return []*cobra.Command{
		exampleCommand(a),
		runCommand(a),
		explainCommand(a),
		infoCommand(a),
		rulesCommand(a),
		tuneCommand(a),
		machinesCommand(a),
		probeCommand(a),
		measureCommand(a),
		calibrateCommand(a),
		validateCommand(a),
		checkCommand(a),
		planCommand(a),
		mergeCommand(a),
		submitCommand(a),
		schemaCommand(a),
	}
}

// The exit statuses.
const (
	exitOK          = 0
	exitFault       = 1 // the simulated program failed, or a check found a fault
	exitBadInput    = 2
	exitInterrupted = 130
)

// fault marks an error that ends the command with exitFault.
func fault(format string, args ...any) error { return &run.Failure{Err: fmt.Errorf(format, args...)} }

// Main runs a command line, and returns its exit status.
func Main(args []string) int {
	heap.Start()
	ctx := quota.With(untilInterrupted(), host.NewGuard(0).Check)
	a := newApp()
	root := rootCommand(a)
	root.SetArgs(joinMCA(args))
	err := root.ExecuteContext(ctx)
	_, isFault := errors.AsType[*run.Failure](err)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, context.Canceled):
		a.say("collsim", "interrupted")
		return exitInterrupted
	}
	if a.say("collsim", err.Error()); isFault {
		return exitFault
	}
	return exitBadInput
}

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "collsim",
		Short: "Simulate MPI collectives as Open MPI runs them",
		Long: `Collsim simulates MPI collectives as Open MPI 4.1.4 runs them: which algorithm
is selected, every message that it sends, how long it takes, and whether the
data comes out right.

Exit status: 0 for success, 1 if the simulated program failed or a check found a
fault, 2 for bad input.`,
		Example:       "  collsim example allreduce\n  collsim run allreduce.yaml",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cobra.EnableCommandSorting = false
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, c.CommandPath())
	})
	root.AddCommand(commands(a)...)
	addBuiltIns(root)
	return root
}

// addBuiltIns gives cobra's own commands their examples.
func addBuiltIns(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, c := range root.Commands() {
		switch c.Name() {
		case "help":
			c.Example = "  collsim help run"
		case "completion":
			c.Example = "  source <(collsim completion bash)"
			for _, shell := range c.Commands() {
				shell.Example = "  collsim completion " + shell.Name()
			}
		}
	}
}

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

// needs is the rule for a command that takes one or more files.
func needs(what string) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name %s, as in:\n%s", what, c.Example)
		}
		return nil
	}
}

// needsOne is the rule for a command that takes one file.
func needsOne(what string) cobra.PositionalArgs {
	return cobra.MatchAll(needs(what), cobra.MaximumNArgs(1))
}

// filesEndingIn completes a command's arguments.
func filesEndingIn(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}
