package run

import (
	"fmt"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
)

// onMark is the stopwatch. For a detailed result it also looks at the components'
// shared segment when the last rank leaves a step.
func (s *simulation) onMark(world *ranks.World) func(rank, mark int, at sim.Time) {
	if !s.plan.options.Detail {
		return s.watch.mark
	}
	return func(rank, mark int, at sim.Time) {
		s.watch.mark(rank, mark, at)
		index := mark / markKinds
		step := &s.steps[index]
		if t := &s.watch.steps[index]; !step.IsCall() || t.ranks+t.skippers < uint64(s.plan.Scenario.Ranks) {
			return
		}
		for _, component := range s.plan.Library.Components {
			if component.Segment != "" {
				s.noteSegment(step, world.Mapped(step.Table.Group(), component.Segment))
			}
		}
	}
}

func (s *simulation) noteSegment(step *stepState, segment *shmmodel.Segment) {
	if segment == nil {
		return
	}
	step.segmentBytes = segment.Bytes
	if s.hasData() {
		step.segmentCRC32 = fmt.Sprintf("%08x", segment.DataCRC32())
	}
}
