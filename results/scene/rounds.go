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
	var byStart []*Transfer
	for i := range transfers {
		if onlyFlags || transfers[i].Medium != Signal {
			byStart = append(byStart, &transfers[i])
		}
	}
	byEnd := slices.Clone(byStart)
	slices.SortStableFunc(byEnd, func(a, b *Transfer) int { return cmp.Compare(a.End, b.End) })

	reached := make([]int, x.Trace.Ranks) // the latest round that each rank has had a part in
	lastSent := make([]*Transfer, x.Trace.Ranks)
	inboxes := inboxes{}
	ends, pending := []sim.Time{}, byEnd
	for _, t := range byStart {
		for ; len(pending) > 0 && pending[0].End <= t.Start && pending[0].Round > 0; pending = pending[1:] {
			reached[pending[0].To] = max(reached[pending[0].To], pending[0].Round)
		}
		earliest := reached[t.From] + 1
		if before := lastSent[t.From]; t.Medium != Message && before != nil && before.Start == t.Start {
			earliest = before.Round // one write, with many readers
		}
		t.Round = inboxes.take(t.To, earliest)
		reached[t.From], lastSent[t.From] = max(reached[t.From], t.Round), t
		for len(ends) < t.Round {
			ends = append(ends, 0)
		}
		ends[t.Round-1] = max(ends[t.Round-1], t.End)
	}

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

// inboxes maps each round in which a rank receives to a later one that may be free.
type inboxes map[rankRound]int32

type rankRound struct{ rank, round int32 }

// take claims a rank's first free round, from the earliest on.
func (in inboxes) take(rank int32, earliest int) int {
	free := int32(earliest)
	for in[rankRound{rank, free}] != 0 {
		free = in[rankRound{rank, free}]
	}
	in[rankRound{rank, int32(earliest)}], in[rankRound{rank, free}] = free+1, free+1
	return int(free)
}
