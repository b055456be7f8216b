package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestItRunsInAnotherModule(t *testing.T) {
	const module = "github.com/collsim/collsim"
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir := t.TempDir()
	// Starting from our own requirements keeps the build off the network.
	for _, path := range []string{"main.go", "../../go.mod", "../../go.sum"} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, filepath.Base(path)), text, 0o644))
	}
	goTool := func(arguments ...string) string {
		command := exec.CommandContext(t.Context(), "go", arguments...)
		command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	goTool("mod", "edit", "-module", "example.com/mine", "-require", module+"@v0.0.0", "-replace", module+"="+root)
	assert.Regexp(t, `^custom relay: 7 messages, data ok, [\d.]+ µs\ntuned \w+: 7 messages, data ok, `, goTool("run", "."))
}
