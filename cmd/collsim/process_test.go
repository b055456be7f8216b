//go:build unix

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func folderWith(t *testing.T, name, scenario string) string {
	dir := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "s.yaml"), []byte(scenario), 0o600))
	return dir
}

func hasSavedAPoint(dir string) bool {
	found, _ := filepath.Glob(filepath.Join(dir, "kept", "*"))
	for _, path := range found {
		text, _ := os.ReadFile(path)
		return bytes.Contains(text, []byte("}\n"))
	}
	return false
}

func TestASweepKeepsItsPointsWhenStopped(t *testing.T) {
	// The second point has 64 million messages, so the signal always finds it running.
	const scenario = "data: none\nfold: off\nsteps: [{collective: allgather, algorithm: ring}]\nsweep: {ranks: [4, 8000]}"
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
		dir := folderWith(t, "work", scenario)
		for _, resumes := range []bool{false, true} {
			command := commandIn(t, dir, "collsim", "run", "s.yaml", "--checkpoints", "kept", "--memory", "8GiB", "-o", "out.json")
			log, err := os.Create(filepath.Join(dir, "log"))
			require.NoError(t, err)
			said := func() string {
				text, _ := os.ReadFile(log.Name())
				return string(text)
			}
			command.Stderr = log
			require.NoError(t, command.Start())
			require.Eventually(t, func() bool { return hasSavedAPoint(dir) && (!resumes || said() != "") }, time.Minute, 10*time.Millisecond)
			require.NoError(t, command.Process.Signal(signal))
			assert.Equal(t, status, statusOf(command.Wait()))
			require.NoError(t, log.Close())

			assert.NoFileExists(t, filepath.Join(dir, "out.json"))
			if resumes {
				assert.Contains(t, said(), "resuming: 1 of 2 points")
			} else if signal != syscall.SIGKILL {
				assert.Equal(t, "note: 1 of 2 points are kept; the same command resumes from them\ncollsim: interrupted\n", said())
			}
		}
	}
}
