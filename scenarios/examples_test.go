package scenarios_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/batch"
	"github.com/collsim/collsim/scenarios/run"
)

// An example that is meant to go wrong says "exit status 1" in a comment.
func TestEveryExampleRuns(t *testing.T) {
	names, _ := filepath.Glob("examples/*.yaml")
	names = append(names, "allreduce.yaml")
	require.Len(t, scenarios.Examples(), len(names))
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			assert.True(t, strings.HasPrefix(string(text), "# "), "it starts by saying what it shows")

			document, err := batch.RunFile(t.Context(), name, run.Options{})
			var failure *run.Failure
			if err != nil {
				require.ErrorAs(t, err, &failure)
			}
			faulty := failure != nil
			require.NotEmpty(t, document.Runs)
			for _, r := range document.Runs {
				for _, step := range r.Steps {
					faulty = faulty || step.Check == results.Wrong
				}
			}
			assert.Equal(t, strings.Contains(string(text), "exit status 1"), faulty, "error: %v", err)
		})
	}
}
