package scene

import (
	"slices"

	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// A summary cuts time into so many parts, and has at most so many rows.
const summaryStretches, summaryRows = 120, 128

// summarise keeps, of each short stretch of a row, only how much went on each
// activity; and of the transfers between two rows, only their totals.
func (s *Scene) summarise() {
	s.Grain = max(s.Duration/summaryStretches, 1)
	s.note("This is too large to draw in full. The timeline is a summary: each activity's share of the time.")
	if band := s.Rows[0].Ranks; band > 1 {
		s.note("A row stands for up to %s.", table.Plural(band, "rank"))
	}
	for row := range s.Spans {
		spans := []Span{}
		for i, mix := range s.Mixes(row, summaryStretches) {
			start := s.Duration.Scale(float64(i) / summaryStretches)
			for kind, share := range mix {
				end := min(start+sim.Time(share), s.Duration)
				if last := len(spans) - 1; last >= 0 && spans[last].Kind == Kind(kind) && share > 0 && start-spans[last].End <= 2 {
					spans[last].End = end
				} else if end > start {
					spans = append(spans, Span{Kind: Kind(kind), Start: start, End: end, Transfer: trace.None})
				}
				start = end
			}
		}
		s.Spans[row] = spans
	}

	totals := make([]Transfer, len(s.Pattern.Links))
	for _, t := range s.Transfers {
		if t.Link == trace.None {
			continue
		}
		if total := &totals[t.Link]; total.Count == 0 {
			*total = t
		} else {
			total.Count++
			total.Bytes += t.Bytes
			total.End = max(total.End, t.End)
		}
	}
	s.Transfers = slices.Clip(totals)
}
