//go:build unix

package output

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/files/input"
)

// spellings enters a new folder, and returns other paths to its a/file.
func spellings(t *testing.T) []string {
	dir := t.TempDir()
	t.Chdir(dir)
	require.NoError(t, os.MkdirAll("a/b", 0o700))
	for link, target := range map[string]string{"link": "a/file", "chain": "link", "a/b/up": "../file", "folder": "a", "deep": "a/b"} {
		require.NoError(t, os.Symlink(target, link))
	}
	return []string{"./a//file", filepath.Join(dir, "a/file"), "link", "chain", "deep/up", "folder/file", "deep/../file"}
}

func TestAnInputIsSparedHoweverItIsSpelt(t *testing.T) {
	paths := append(spellings(t), "a/file", "hard")
	require.NoError(t, os.WriteFile("a/file", []byte("input"), 0o600))
	require.NoError(t, os.Link("a/file", "hard"))
	for _, read := range paths {
		inputs := input.From(nil)
		out := Sparing(inputs)
		_, err := inputs.Briefly().Text(read, input.MaxSize)
		require.NoError(t, err)
		for _, written := range paths {
			assert.ErrorContains(t, out.Claim(written), "an input of this command")
			assert.ErrorContains(t, put(out, written, "output"), "an input of this command")
		}
	}
	assert.Equal(t, "input", content(t, "a/file"))
}

func TestAnInputIsSparedIfItIsReadLateAndSavedAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("file", []byte("input"), 0o600))
	inputs := input.From(nil)
	out := Sparing(inputs)
	require.NoError(t, out.Claim("file"))
	_, err := inputs.Text("file", input.MaxSize)
	require.NoError(t, err)
	require.NoError(t, put(outputs(), "file", "edited"))
	assert.ErrorContains(t, put(out, "file", "output"), "an input of this command")
	assert.Equal(t, "edited", content(t, "file"))
}

func TestTwoOutputsAreNotOneFile(t *testing.T) {
	paths := append(spellings(t), "a/file")
	for range 2 { // before the file is there, and after
		for _, second := range paths {
			out := outputs()
			require.NoError(t, out.Claim("a/file"))
			assert.ErrorContains(t, out.Claim(second), "one output would replace the other", second)
			assert.NoError(t, out.Claim("file"))
			assert.NoError(t, out.Claim(os.DevNull))
			assert.NoError(t, out.Claim(os.DevNull))
		}
		require.NoError(t, put(outputs(), "chain", "output"))
		assert.Equal(t, "output", content(t, "a/file"))
	}
}
