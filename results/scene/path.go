package scene

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// Leg is a straight part of the critical path: along a row, or between two.
type Leg struct {
	From  int32    `json:"from"`
	To    int32    `json:"to"`
	Start sim.Time `json:"start"`
	End   sim.Time `json:"end"`
}

// Share is what the critical path spends on one thing.
type Share struct {
	Name string       `json:"name"`
	Time sim.Duration `json:"time"`
}

func (x *excerpt) criticalPath() ([]Leg, []Share) {
	legs, shares := []Leg{}, []Share{}
	add := func(from, to int32, start, end sim.Time) {
		leg := Leg{x.rowOf[from], x.rowOf[to], x.local(start), x.local(end)}
		last := len(legs) - 1
		switch {
		case last >= 0 && legs[last] == leg:
		case last >= 0 && leg.From == leg.To && legs[last].From == leg.From && legs[last].To == leg.To && legs[last].End >= leg.Start:
			legs[last].End = max(legs[last].End, leg.End)
		default:
			legs = append(legs, leg)
		}
	}

	// Time between two ranks that is no message's is a flag's way from one to the other.
	at, since := int32(trace.None), sim.Time(0)
	for _, piece := range x.path.Pieces {
		if piece.Message != trace.None {
			m := &x.Trace.Messages[piece.Message]
			if tail, head := x.arrow(piece.Message); piece.Rank == trace.None || piece.Rank == m.Dst && piece.Start >= m.Handled && piece.End <= head {
				add(m.Src, m.Dst, tail, head)
				at = trace.None
				continue
			}
		}
		if piece.Rank == trace.None {
			continue
		}
		if at != trace.None && (at != piece.Rank || since < piece.Start) {
			add(at, piece.Rank, since, piece.Start)
		}
		add(piece.Rank, piece.Rank, piece.Start, piece.End)
		at, since = piece.Rank, piece.End
	}
	for _, share := range x.path.Shares() {
		shares = append(shares, Share{share.String(), share.Time})
	}
	return legs, shares
}
