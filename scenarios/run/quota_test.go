package run_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/quota"
)

func TestARunAsksBeforeItTakesALargeBlock(t *testing.T) {
	ctx := quota.With(t.Context(), func(more sim.Bytes) error {
		if more > sim.MiB {
			return quota.ErrExceeded
		}
		return nil
	})
	const segments = "ranks: 2\ndata: none\nsteps: [{collective: bcast, size: 100000, algorithm: pipeline, segment_size: 1}]"
	runner := run.NewRunner(run.Options{})
	defer runner.Close()
	for name, c := range map[string]struct {
		text    string
		options run.Options
	}{
		"queued messages": {text: "ranks: 64\ndata: none\niterations: 5000\nsteps: [{collective: gather, size: 8, algorithm: basic_linear}]"},
		"real data":       {text: "ranks: 2\nsteps: [{collective: bcast, size: 2MiB}]"},
		"a segment":       {text: "ranks: 2\nmca: {coll_sm_fragment_size: 1M}\nsteps: [{collective: bcast, component: sm}]"},
		"actors":          {text: "ranks: 100000\ndata: none\nsteps: [{collective: bcast}]"},
		"a trace":         {segments, run.Options{Trace: true}},
		"detail":          {segments, run.Options{Detail: true}},
	} {
		_, err := run.Run(ctx, simtest.Scenario(t, c.text), c.options)
		assert.ErrorIs(t, err, quota.ErrExceeded, name)
		assert.NotErrorAs(t, err, new(*run.Failure), name)
		assert.Equal(t, !strings.Contains(c.text, "data: none"), strings.HasSuffix(fmt.Sprint(err), "try data: none"), name)

		// A runner is as good as new after a refusal.
		_, _ = runner.Run(ctx, simtest.Scenario(t, c.text))
		_, err = runner.Run(ctx, simtest.Scenario(t, segments))
		assert.NoError(t, err, name)
	}
}
