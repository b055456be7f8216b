package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/files/input"
)

func outputs() *Files { return Sparing(input.From(nil)) }

func put(out *Files, path, text string) error {
	return out.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func content(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestAFailureLeavesTheOldFileAndNoDraft(t *testing.T) {
	path, broken := filepath.Join(t.TempDir(), "out"), errors.New("broken")
	require.NoError(t, outputs().Claim(path))
	require.NoError(t, put(outputs(), path, "old"))
	err := outputs().Write(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, strings.Repeat("new", 1<<16))
		return broken
	})
	assert.ErrorIs(t, err, broken)
	assert.Equal(t, "old", content(t, path))
	left, _ := os.ReadDir(filepath.Dir(path))
	assert.Len(t, left, 1)
}

func TestAbandonLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	assert.Error(t, outputs().Write(filepath.Join(dir, "out"), func(io.Writer) error {
		Abandon()
		left, _ := os.ReadDir(dir)
		assert.Empty(t, left)
		return nil
	}))
}

func TestClaimRefusesWhatWriteWould(t *testing.T) {
	dir := t.TempDir()
	assert.ErrorContains(t, outputs().Claim(dir), "it is a folder")
	assert.ErrorIs(t, outputs().Claim(filepath.Join(dir, "no", "out")), os.ErrNotExist)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "locked"), nil, 0o400))
	assert.ErrorContains(t, outputs().Claim(filepath.Join(dir, "locked")), "read-only")
}

func TestLinksAndModesSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links and modes are Unix's")
	}
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.WriteFile(target, nil, 0o600))
	require.NoError(t, os.Symlink(target, link))
	require.NoError(t, put(outputs(), link, "new"))
	assert.Equal(t, "new", content(t, target))
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	assert.NoError(t, put(outputs(), os.DevNull, "new"))
}
