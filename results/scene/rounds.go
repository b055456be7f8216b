package scene

import (
	"cmp"
	"slices"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// numberRounds gives transfers their rounds as a textbook would, and returns
// when each round ends. A transfer comes a round after all that its sender has
// sent or received before it, and a rank receives one transfer in a round.
//
// Flags count only where no data moves, as in a barrier.
func (x *excerpt) numberRounds(transfers []Transfer) []sim.Time {
	onlyFlags := !slices.ContainsFunc(transfers, func(t Transfer) bool { return t.Medium != Signal })
	var counted []*Transfer
	for i := range transfers {
		if onlyFlags || transfers[i].Medium != Signal {
			counted = append(counted, &transfers[i])
		}
	}
	byEnd := slices.Clone(counted)
	slices.SortStableFunc(byEnd, func(a, b *Transfer) int { return cmp.Compare(a.End, b.End) })

	// By rank: its last transfer out, and the round of its last transfer in.
	sent, received := make([]*Transfer, x.Trace.Ranks), make([]int, x.Trace.Ranks)
	ends, pending := []sim.Time{}, byEnd
	receiveUntil := func(now sim.Time) {
		for ; len(pending) > 0 && pending[0].End <= now && pending[0].Round > 0; pending = pending[1:] {
			t := pending[0]
			t.Round = max(t.Round, received[t.To]+1)
			for received[t.To] = t.Round; len(ends) < t.Round; {
				ends = append(ends, 0)
			}
			ends[t.Round-1] = t.End
		}
	}
	for _, t := range counted {
		receiveUntil(t.Start)
		t.Round = received[t.From] + 1
		if before := sent[t.From]; before != nil && goesWith(t, before) {
			t.Round = max(t.Round, before.Round)
		} else if before != nil {
			t.Round = max(t.Round, before.Round+1)
		}
		sent[t.From] = t
	}
	receiveUntil(sim.Never)

	x.addLocalWork(ends, byEnd)
	for i := 1; i < len(ends); i++ {
		ends[i] = max(ends[i], ends[i-1])
	}
	if len(ends) > 0 {
		ends[len(ends)-1] = x.local(x.end)
	}
	return ends
}

// addLocalWork lets a round last until its messages have been reduced or copied into place.
func (x *excerpt) addLocalWork(ends []sim.Time, byEnd []*Transfer) {
	incoming := make([][]*Transfer, x.Trace.Ranks)
	for _, t := range byEnd {
		if t.Medium == Message {
			incoming[t.To] = append(incoming[t.To], t)
		}
	}
	for i := range x.Trace.Spans {
		s := &x.Trace.Spans[i]
		if s.Activity != trace.Copy && s.Activity != trace.Reduce || !x.hasSpan(s) {
			continue
		}
		queue, start := incoming[s.Rank], x.local(s.Start)
		for len(queue) > 1 && queue[1].End <= start {
			queue = queue[1:]
		}
		if incoming[s.Rank] = queue; len(queue) > 0 && queue[0].End <= start {
			ends[queue[0].Round-1] = max(ends[queue[0].Round-1], x.local(s.End))
		}
	}
}

// goesWith reports whether a transfer takes its sender no more time than the one
// before: a fragment has many readers, and flags are set all but at once.
func goesWith(t, before *Transfer) bool {
	return t.Medium == Signal || t.Medium == Fragment && t.Start == before.Start
}
