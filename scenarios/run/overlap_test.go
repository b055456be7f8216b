package run_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// On this machine, the allreduce below is three rounds of 2 µs, and a barrier three of 1 µs.
const (
	eightRanks  = "ranks: 8\n" + textbookMachine
	threeRounds = "collective: iallreduce, size: 1000, algorithm: recursive_doubling"
)

func overlapped(t *testing.T, text string) results.Run {
	t.Helper()
	result := resultOf(t, text)
	for _, step := range result.Steps {
		if step.IsCall() {
			assert.Equal(t, results.OK, step.Check)
		}
	}
	return result
}

func TestOverlapAgreesWithArithmetic(t *testing.T) {
	const start, a, b = "{" + threeRounds + "}", "{name: a, " + threeRounds + "}", "{name: b, " + threeRounds + "}"
	for name, c := range map[string]struct {
		progress, steps    string
		iteration, exposed sim.Duration // in µs
		latencies          []sim.Duration
	}{
		"only the first round is hidden": {"calls", "{collective: ibarrier}, {compute: 10us}, {wait: all}", 12, 2, []sim.Duration{12, 10, 2}},
		"a first round that only copies": {"calls", start + ", {compute: 10us}, {wait: all}", 16, 6, []sim.Duration{16, 10, 6}},
		"all is hidden":                  {"background", start + ", {compute: 10us}, {wait: all}", 10, 0, []sim.Duration{6, 10, 0}},
		"the rest is exposed":            {"background", start + ", {compute: 5us}, {wait: all}", 6, 1, []sim.Duration{6, 5, 1}},
		"the end waits":                  {"background", start + ", {compute: 5us}", 6, 1, []sim.Duration{6, 5}},
		"a wait by name":                 {"background", a + ", {compute: 7us}, " + b + ", {wait: a}, {compute: 2us}, {wait: b}", 13, 4, []sim.Duration{6, 7, 6, 0, 2, 4}},
	} {
		for _, more := range []string{"", "iterations: 3\n"} {
			r := overlapped(t, eightRanks+more+"progress: "+c.progress+"\nsteps: ["+c.steps+"]")
			assert.EqualValues(t, c.iteration*sim.Microsecond, r.Application.Iteration, name)
			assert.EqualValues(t, c.exposed*sim.Microsecond, r.Application.Communication, name)
			for i, want := range c.latencies {
				assert.EqualValues(t, want*sim.Microsecond, r.Steps[i].Latency.Max, "%s, step %d", name, i+1)
			}
		}
	}
}

func TestCallsOnSeveralCommunicatorsAreInFlightTogether(t *testing.T) {
	for _, progress := range []string{"calls", "background"} {
		r := overlapped(t, `ranks: 6
ranks_per_node: 3
progress: `+progress+`
communicators: {halves: {split: [0, 1, 0, 1, 0, 1]}, sides: {inter: [[0, 1], [2, 3, 4]]}}
steps:
  - {collective: ibcast, size: 1MiB, comm: halves}
  - {collective: iallgather, size: 64KiB, comm: sides}
  - {collective: iallreduce, size: 1MiB}
  - {collective: alltoall, size: 1KiB}
  - {collective: iallreduce, size: 1MiB}
  - compute: 100us
  - {collective: ibarrier}`)
		assert.Equal(t, r.Steps[2].Messages, r.Steps[4].Messages)
		assert.EqualValues(t, 100*sim.Microsecond, r.Steps[5].Latency.Max)
	}
}

func TestATraceKeepsTheStepOfEachCall(t *testing.T) {
	text := "ranks: 4\nsteps: [{collective: iallreduce, size: 64KiB}, {collective: ialltoall, size: 64KiB}, {collective: allgather, size: 8}]"
	r, err := run.Run(t.Context(), simtest.Scenario(t, text), run.Options{Trace: true})
	require.NoError(t, err)
	record := r.Recording.Trace
	for _, span := range record.Spans {
		if span.Activity == trace.Receive || span.Cause == trace.Arrival {
			assert.Equal(t, record.Messages[span.Message].Step, span.Step)
		}
	}
	for _, move := range record.Moves {
		if move.Motion == trace.Unpacked {
			assert.Equal(t, record.Messages[move.Message].Step, move.Step)
		}
	}
}

func TestHiddenCommunicationStillWidensTheRange(t *testing.T) {
	r := overlapped(t, "ranks: 8\nprogress: background\nsteps: [{collective: iallreduce, size: 1MiB}, {compute: 10ms}, {wait: all}]")
	call, wait, a := r.Steps[0], r.Steps[2], r.Application
	require.EqualValues(t, 10*sim.Millisecond, a.Iteration)
	assert.Equal(t, a.Iteration, a.Range.Low)
	assert.InEpsilon(t, float64(call.Range.High-call.Latency.Max), float64(a.Range.High-a.Iteration), 0.2)
	assert.Equal(t, a.Range.High-a.Iteration, wait.Range.High)
}
