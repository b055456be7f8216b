package simtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// RunInOwnModule copies the test's folder, which must lie two below the repository's,
// into a module of another name. It runs the program there, and returns its output.
func RunInOwnModule(t *testing.T) string {
	t.Helper()
	const module = "github.com/collsim/collsim"
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(".")))
	// Starting from our own requirements keeps the build off the network.
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(root, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	goTool := func(arguments ...string) string {
		command := exec.CommandContext(t.Context(), "go", arguments...)
		command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	goTool("mod", "edit", "-module", "example.com/mine", "-require", module+"@v0.0.0", "-replace", module+"="+root)
	return goTool("run", ".")
}
