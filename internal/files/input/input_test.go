package input

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryWayToSaveGivesTheSameText(t *testing.T) {
	for _, raw := range []string{"µ\nb", "\xef\xbb\xbfµ\r\nb", "µ\rb", "\xff\xfe\xb5\x00\r\x00\n\x00b\x00", "\xfe\xff\x00\xb5\x00\n\x00b"} {
		text, err := Decode("f", []byte(raw))
		require.NoError(t, err)
		assert.Equal(t, "µ\nb", text, "%q", raw)
	}
}

func TestRefusals(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	_, err := From(nil).Text(path, MaxSize)
	assert.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, os.WriteFile(path, []byte("ab\x00c"), 0o600))
	_, err = From(nil).Text(path, 3)
	assert.EqualError(t, err, path+": the file is larger than the limit of 3 B")
	_, err = From(nil).Text(path, 4)
	assert.ErrorContains(t, err, "not a text file")
}
