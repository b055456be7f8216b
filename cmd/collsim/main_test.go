package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

// TestMain puts collsim on the PATH.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"collsim": main}) }

// TestScripts runs testdata/script. There, `exits N COMMAND…` demands an exit
// status, and $REPO is the repository.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../..")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "race" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			build, _ := debug.ReadBuildInfo()
			return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if status := statusOf(ts.Exec(args[1], args[2:]...)); strconv.Itoa(status) != args[0] {
					ts.Fatalf("the exit status is %d, not %s", status, args[0])
				}
			},
		},
	})
}

func statusOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// commandIn prepares a command that keeps its checkpoints in its folder.
func commandIn(t *testing.T, dir, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir, command.Env = dir, append(os.Environ(), "XDG_CACHE_HOME="+filepath.Join(dir, ".cache"))
	return command
}
