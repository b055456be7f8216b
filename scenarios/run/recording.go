package run

import (
	"errors"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim/trace"
)

// maxRecordedElements is the longest input whose values pictures can show.
const maxRecordedElements = 64

// failedRecording shows how far the program got, so that a deadlock can be watched.
// It is nil if there is no trace, or if the error is not the program's.
func (s *simulation) failedRecording(err error) *results.Recording {
	if _, failed := errors.AsType[*Failure](err); !failed || s == nil || s.trace == nil {
		return nil
	}
	r := s.recording()
	for i := range s.steps {
		r.Attempted = append(r.Attempted, s.steps[i].Describe())
	}
	return r
}

func (s *simulation) recording() *results.Recording {
	r := &results.Recording{Trace: s.trace, Placement: s.plan.Placement}
	for i := range s.steps {
		step, timing := &s.steps[i], &s.watch.steps[i]
		r.Steps = append(r.Steps, timing.Interval)
		r.Calls = append(r.Calls, results.RecordedCall{Entered: timing.entered, Left: timing.left, Type: step.Type, Op: step.Op, Inputs: map[int32][]byte{}})
	}
	for _, move := range s.trace.Moves {
		step := &s.steps[move.Step]
		if move.Motion == trace.Input && s.hasData() && move.Bytes <= maxRecordedElements*step.Type.Size() {
			input := make([]byte, move.Bytes)
			step.judge.filler(int(move.Rank))(input)
			r.Calls[move.Step].Inputs[move.Rank] = input
		}
	}
	return r
}
