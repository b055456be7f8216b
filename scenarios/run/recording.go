package run

import (
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim/trace"
)

// maxRecordedElements is the longest input whose values pictures can show.
const maxRecordedElements = 64

func (s *simulation) recording() *results.Recording {
	r := &results.Recording{Trace: s.trace, Placement: s.plan.Placement}
	for i := range s.steps {
		step, timing := &s.steps[i], &s.watch.steps[i]
		r.Steps = append(r.Steps, timing.Interval)
		r.Calls = append(r.Calls, results.RecordedCall{Entered: timing.entered, Type: step.Type, Op: step.Op, Inputs: map[int32][]byte{}})
	}
	for _, move := range s.trace.Moves {
		step := &s.steps[move.Step]
		if move.Motion == trace.Input && step.judge != nil && move.Bytes <= maxRecordedElements*step.Type.Size() {
			input := make([]byte, move.Bytes)
			step.judge.filler(int(move.Rank))(input)
			r.Calls[move.Step].Inputs[move.Rank] = input
		}
	}
	return r
}
