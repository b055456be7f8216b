// Package traced runs scenarios for the tests of pictures.
package traced

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
)

// Hockney is a machine on which 1000 bytes take 2 µs, with the ranks in order.
const Hockney = "map_by: core\nmachine: {model: hockney, latency: 1us, bandwidth: 1GB/s}"

// Runs simulates each point of a scenario, with a trace and with detail. The
// scenario can name the shipped scripts, from the test of any package in results.
func Runs(t testing.TB, text string) []results.Run {
	t.Helper()
	file, err := scenarios.Parse("../../scenarios/examples/test.yaml", text, scenarios.Options{})
	require.NoError(t, err)
	options := sweep.Options{Run: run.Options{Trace: true, Detail: true, Log: func(string) {}}}
	document, err := sweep.Run(t.Context(), sweep.Files(file), options)
	require.NoError(t, err)
	return document.Runs
}
