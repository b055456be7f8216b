package scene

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// Span is a stretch of a row's time.
type Span struct {
	Kind  Kind      `json:"kind"`
	Start sim.Time  `json:"start"`
	End   sim.Time  `json:"end"`
	Bytes sim.Bytes `json:"bytes,omitempty"`
	// Transfer is the index of the message concerned, or trace.None.
	Transfer int32 `json:"transfer"`
	// Line is that of a script.
	Line int32 `json:"line,omitempty"`
}

func (x *excerpt) spans(transfers []Transfer) [][]Span {
	indexOf := make([]int32, len(x.Trace.Messages))
	for i, t := range transfers {
		if t.Medium == Message {
			indexOf[t.source] = int32(i)
		}
	}
	rows := make([][]Span, len(x.rows))
	for i := range rows {
		rows[i] = []Span{}
	}
	reached := make([]sim.Time, x.Trace.Ranks)
	for i := range x.Trace.Spans {
		s := &x.Trace.Spans[i]
		if !x.hasSpan(s) {
			continue
		}
		reached[s.Rank] = s.End
		span := Span{KindOf(s), x.local(s.Start), x.local(s.End), s.Bytes, trace.None, s.Line}
		if s.Message != trace.None && x.hasMessage(&x.Trace.Messages[s.Message]) {
			span.Transfer = indexOf[s.Message]
		}
		rows[x.rowOf[s.Rank]] = append(rows[x.rowOf[s.Rank]], span)
	}
	for rank := 0; x.failed() && rank < x.Trace.Ranks; rank++ {
		if call, row := &x.Calls[x.step], x.rowOf[rank]; call.Left[rank] == sim.Never {
			since := x.local(max(reached[rank], call.Entered[rank]))
			rows[row] = append(rows[row], Span{Kind: Unfinished, Start: since, End: x.local(x.end), Transfer: trace.None})
		}
	}
	return rows
}

// Mix is the time that a row spends on each Kind in some stretch.
type Mix [len(Styles)]float64

// Mixes cuts the scene's time into equal stretches, and says how a row spends each.
func (s *Scene) Mixes(row, stretches int) []Mix {
	mixes := make([]Mix, stretches)
	width := float64(max(s.Duration, 1)) / float64(stretches)
	for _, span := range s.Spans[row] {
		start, end := float64(span.Start), float64(span.End)
		for i := int(start / width); i < stretches && float64(i)*width < end; i++ {
			mixes[i][span.Kind] += (min(end, float64(i+1)*width) - max(start, float64(i)*width)) / float64(s.Rows[row].Ranks)
		}
	}
	return mixes
}

func kindsIn(rows [][]Span) []Kind {
	var seen [len(Styles)]bool
	for _, row := range rows {
		for _, span := range row {
			seen[span.Kind] = true
		}
	}
	kinds := []Kind{}
	for kind, occurs := range seen {
		if occurs {
			kinds = append(kinds, Kind(kind))
		}
	}
	return kinds
}

// Ticks are at most so many round times, evenly spaced from 0 to a duration.
func Ticks(duration sim.Duration, most int) []sim.Time {
	step := sim.Duration(1)
	for i := 0; duration/step > sim.Duration(most); i++ {
		step = step * [...]sim.Duration{4, 5, 4}[i%3] / 2 // 1, 2, 5, 10, …
	}
	var ticks []sim.Time
	for time := sim.Time(0); time <= duration; time += step {
		ticks = append(ticks, time)
	}
	return ticks
}
