package run

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/sm"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim"
)

// onMark is the stopwatch. For a detailed result it also looks at coll/sm's
// segment when the last rank leaves a step.
func (s *simulation) onMark(world *ranks.World) func(rank, mark int, at sim.Time) {
	if !s.plan.options.Detail {
		return s.watch.mark
	}
	return func(rank, mark int, at sim.Time) {
		s.watch.mark(rank, mark, at)
		index := mark / markKinds
		step := &s.steps[index]
		if t := &s.watch.steps[index]; step.IsCompute || t.ranks+t.skippers < uint64(s.plan.Scenario.Ranks) {
			return
		}
		if segment := world.Mapped(step.Table.Group(), sm.SegmentName); segment != nil {
			if step.segmentBytes = segment.Bytes; s.hasData {
				step.segmentCRC32 = fmt.Sprintf("%08x", segment.DataCRC32())
			}
		}
	}
}
