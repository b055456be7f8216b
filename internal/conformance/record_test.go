package conformance

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/conformance/openmpi"
)

// The stored cases of 5.0 are from jobs whose nodes talked by TCP, so this also tests how nodes are pretended.
func TestTheRecorderRepeatsStoredCases(t *testing.T) {
	for file, find := range map[string]func(context.Context) (openmpi.Installation, error){
		"in_flight.jsonl.gz": openmpi.System,
		"ompi5_han.jsonl.gz": openmpi.Five,
	} {
		t.Run(file, func(t *testing.T) {
			library, err := find(t.Context())
			if err != nil {
				t.Skip(err)
			}
			cases, err := ReadFile("testdata/" + file)
			require.NoError(t, err)
			stored := slices.MaxFunc(cases, func(a, b *Case) int { return len(a.Expect.Steps) - len(b.Expect.Steps) })

			again, err := Recorder{OpenMPI: library, Log: t.Output()}.Replay(t.Context(), stored)
			require.NoError(t, err)
			assert.Equal(t, stored.Expect, again.Expect, again.Fault)
		})
	}
}
