package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
	"github.com/collsim/collsim/sim/trace/provenance"
)

// maxRetraced is the most messages for which a wrong run is repeated with a
// trace, to find out how the wrong element came about.
const maxRetraced = 1 << 20

// explainFaults says what is wrong with each wrong step.
func (r *Runner) explainFaults(ctx context.Context, s *simulation, result *results.Run) {
	var messages int64
	for _, step := range result.Steps {
		if messages += step.Messages; step.Shared != nil {
			messages += step.Fragments + step.FlagWrites
		}
	}
	recording := s.trace
	for i := range s.steps {
		j := s.steps[i].judge
		if j == nil || j.mismatch == nil {
			continue
		}
		if recording == nil && messages <= maxRetraced {
			recording = r.retrace(ctx, *s.plan.Scenario)
		}
		result.Steps[i].Fault = j.explain(recording, s.plan.script(i))
	}
}

func (r *Runner) retrace(ctx context.Context, s scenarios.Scenario) *trace.Trace {
	s.Data = scenarios.DataNone
	if _, result, err := r.once(ctx, &s, Options{Trace: true}); err == nil {
		return result.Recording.Trace
	}
	return nil
}

func (j *judge) explain(recording *trace.Trace, script string) string {
	m, t := j.mismatch, j.input.Type
	text := fmt.Sprintf("element %d of rank %d does not hold what it should", m.Element, j.wrongRank)
	if m.Got != nil {
		text = fmt.Sprintf("element %d of rank %d is %s, not %s", m.Element, j.wrongRank, t.Format(m.Got), t.Format(m.Want))
	}
	if j.wrongRanks > 1 {
		text += fmt.Sprintf(" (%d ranks are wrong)", j.wrongRanks)
	}
	if recording == nil {
		return text
	}
	held, found := provenance.Result(recording, j.input.Step, j.wrongRank, sim.Bytes(m.Element)*t.Size())
	if !found {
		return text
	}
	text += ": " + diagnose(held.Value, m.WorldRanks(), sim.Bytes(m.From+m.Element-m.At)*t.Size(), t.Size())
	if held.Line != 0 {
		text += fmt.Sprintf("; it was last written at %s", ranks.Line(script, int(held.Line)))
	}
	return text
}

// diagnose compares what went into an element with the ranks whose input, at
// the given offset, should have.
func diagnose(v provenance.Value, want []int, offset, elementSize sim.Bytes) string {
	if !v.Written() {
		return fmt.Sprintf("it was never written, so the %s missing", contributionsOf(want))
	}
	var got []int
	times := map[int]int{}
	for c := range v.Contributions() {
		if c.Rank == trace.None {
			return "it was combined with memory that was never written"
		}
		if c.Offset != offset {
			return fmt.Sprintf("it holds element %d of rank %d's input, where element %d of %s belongs",
				c.Offset/elementSize, c.Rank, offset/elementSize, listRanks(want))
		}
		times[int(c.Rank)]++
		if got = append(got, int(c.Rank)); len(got) > 64*len(want) {
			return "the same contributions were combined many times over"
		}
	}

	var missing, doubled []int
	for _, rank := range want {
		if times[rank] == 0 {
			missing = append(missing, rank)
		} else if times[rank] > 1 {
			doubled = append(doubled, rank)
		}
		delete(times, rank)
	}
	var faults []string
	for _, fault := range []struct {
		ranks []int
		how   string
	}{{missing, "missing"}, {doubled, "doubled"}, {slices.Sorted(maps.Keys(times)), "there by mistake"}} {
		if len(fault.ranks) > 0 {
			faults = append(faults, fmt.Sprintf("the %s %s", contributionsOf(fault.ranks), fault.how))
		}
	}
	switch {
	case faults != nil:
		return strings.Join(faults, ", and ")
	case !slices.Equal(got, want):
		return fmt.Sprintf("the operands are out of order: %s were combined in that order, and the operation is not commutative", listRanks(got))
	}
	return "the right contributions were combined with another operation"
}

func contributionsOf(ranks []int) string {
	if len(ranks) == 1 {
		return "contribution of " + listRanks(ranks) + " is"
	}
	return "contributions of " + listRanks(ranks) + " are"
}

// listRanks shortens long runs, so that the place where the order breaks stays in view.
func listRanks(ranks []int) string {
	const most, longRun = 32, 8
	if len(ranks) == 1 {
		return fmt.Sprintf("rank %d", ranks[0])
	}
	var items []string
	for len(ranks) > 0 && len(items) < most {
		run := 1
		for run < len(ranks) && ranks[run] == ranks[0]+run {
			run++
		}
		if run >= longRun {
			items, ranks = append(items, fmt.Sprintf("%d to %d", ranks[0], ranks[run-1])), ranks[run:]
		} else {
			items, ranks = append(items, strconv.Itoa(ranks[0])), ranks[1:]
		}
	}
	if len(ranks) > 0 {
		items = append(items, "…")
	}
	return "ranks " + strings.Join(items, ", ")
}
