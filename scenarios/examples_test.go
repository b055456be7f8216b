package scenarios_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/scenarios"
)

// cmd/collsim's tests run the examples, and pin what they print.
func TestEveryExampleIsShippedAndSaysWhatItShows(t *testing.T) {
	paths, err := filepath.Glob("examples/*.yaml")
	require.NoError(t, err)
	examples := scenarios.Examples()
	require.Len(t, examples, len(paths)+1, "those in examples/, and allreduce.yaml")
	for _, example := range examples {
		assert.Regexp(t, "^# ", string(example.Files[0].Text), "%s must start with a comment", example.Name)
	}
}
