package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite testdata/examples, and the output that the docs show")

const howToUpdate = "if that is meant, run `go test ./cmd/collsim -update` and read the diff"

// compareOrUpdate demands that a file, whose text is old, needs no change. Under -update it makes the change.
func compareOrUpdate(t *testing.T, path, old, fresh string) {
	t.Helper()
	switch {
	case old == fresh:
	case *update:
		require.NoError(t, os.WriteFile(path, []byte(fresh), 0o644))
	default:
		t.Errorf("the output has changed; %s\n%s", howToUpdate, diff.Diff(path, []byte(old), "printed", []byte(fresh)))
	}
}

// emptyFolder is a temporary folder, by the name that a command finds for it.
func emptyFolder(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return dir
}

var progressLine = regexp.MustCompile(`(?m)^progress: .*\n`)

// portable calls a command's folder /path/to, and drops the lines of progress that only a slow host prints.
func portable(output, dir string) string {
	output = strings.ReplaceAll(output, dir+string(filepath.Separator), "/path/to/")
	return progressLine.ReplaceAllString(output, "")
}
