package openmpi

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withPrograms is an installation's folder, whose shell scripts are all that is on the PATH.
func withPrograms(t *testing.T, scripts map[string]string) string {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	folder := t.TempDir()
	bin := filepath.Join(folder, "bin")
	require.NoError(t, os.Mkdir(bin, 0o700))
	for name, text := range scripts {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+text), 0o700))
	}
	t.Setenv("PATH", bin)
	t.Setenv(Variable, folder)
	return folder
}

const onlyRuns = `shift 6; exec "$@"` // in place of unshare

func TestEachLibraryIsToldFromTheOther(t *testing.T) {
	folder := withPrograms(t, map[string]string{"unshare": onlyRuns, "mpicc": "", "mpirun": "echo 'mpirun (Open MPI) 5.0.10'; echo more"})
	five, err := Five(t.Context())
	require.NoError(t, err)
	assert.Equal(t, Installation{Folder: folder, Version: "5.0.10"}, five)
	_, err = System(t.Context())
	assert.ErrorContains(t, err, "needs Open MPI 4.1 on the PATH: found version 5.0.10")
}

func TestTheErrorSaysWhyToSkip(t *testing.T) {
	for want, scripts := range map[string]map[string]string{
		Variable:                       {"unshare": onlyRuns},
		"is not Open MPI's":            {"unshare": onlyRuns, "mpirun": "echo HYDRA build details"},
		"private network: exit status": {"unshare": "echo not permitted >&2; exit 1", "mpirun": "echo 'mpirun (Open MPI) 5.0.10'"},
	} {
		withPrograms(t, scripts)
		_, err := Five(t.Context())
		assert.ErrorContains(t, err, want)
	}
}

func TestAProgramIsOutsideTheHostsNetwork(t *testing.T) {
	system, err := System(t.Context())
	if err != nil {
		t.Skip(err)
	}
	ours, err := os.Readlink("/proc/self/ns/net")
	require.NoError(t, err)
	theirs, err := system.Command(t.Context(), "readlink", "/proc/self/ns/net").Output()
	require.NoError(t, err)
	assert.NotEqual(t, ours, strings.TrimSpace(string(theirs)))
}
