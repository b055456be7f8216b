package scene

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
	"github.com/collsim/collsim/sim/trace/provenance"
)

// Medium is the way in which one rank gets something to another.
type Medium string

// The media.
const (
	Message  Medium = "message"
	Fragment Medium = "fragment" // data that one rank put into a shared segment, and another took
	Signal   Medium = "flag"     // a write to a word that is another rank's, or that it was spinning on
)

// Transfer is something passing from one row to another.
type Transfer struct {
	Medium Medium    `json:"medium"`
	From   int32     `json:"from"`
	To     int32     `json:"to"`
	Start  sim.Time  `json:"start"`
	End    sim.Time  `json:"end"`
	Bytes  sim.Bytes `json:"bytes"`
	// Tail and Head are the times of its arrow: the part that occupies neither rank.
	Tail sim.Time `json:"tail"`
	Head sim.Time `json:"head"`
	// Count is 1, except in a summary.
	Count int `json:"count"`
	// Round counts from 1. It is 0, and Link is trace.None, for a flag that only
	// goes with the data.
	Round int   `json:"round"`
	Link  int32 `json:"link"`
	// Network: it goes from one node to another.
	Network bool `json:"network,omitempty"`
	// Remark names the protocol and any queues that held it up.
	Remark string `json:"remark,omitempty"`

	source int // for a message, its index in the trace
}

// transfers lists them in order of start. Their ends are still ranks, not rows.
func (x *excerpt) transfers() []Transfer {
	all := append(x.messages(), x.fragments()...)
	all = append(all, x.signals(len(all) == 0)...)
	for i := range all {
		t := &all[i]
		t.Count, t.Start, t.End, t.Tail, t.Head = 1, x.local(t.Start), x.local(t.End), x.local(t.Tail), x.local(t.Head)
	}
	slices.SortStableFunc(all, byStart)
	return all
}

func byStart(a, b Transfer) int { return cmp.Compare(a.Start, b.Start) }

// startFragmentsWhenRead is for after the rounds are numbered, which goes by when
// fragments were written. One that lies waiting is not shown as under way.
func startFragmentsWhenRead(transfers []Transfer) {
	for i := range transfers {
		if t := &transfers[i]; t.Medium == Fragment {
			t.Start = t.Head
		}
	}
	slices.SortStableFunc(transfers, byStart)
}

func (x *excerpt) messages() []Transfer {
	found := make([]Transfer, 0, len(x.Trace.Messages)/len(x.Steps))
	for i := range x.Trace.Messages {
		m := &x.Trace.Messages[i]
		if !x.hasMessage(m) {
			continue
		}
		from, _ := x.Placement.Locate(int(m.Src))
		to, _ := x.Placement.Locate(int(m.Dst))
		t := Transfer{
			Medium: Message, From: m.Src, To: m.Dst, Bytes: m.Bytes, Network: from != to, Remark: remark(m), source: i,
			Start: m.Sent, End: max(m.Delivered, m.Completed),
		}
		if isFreeToReceive(m) {
			t.End = m.Arrived
		}
		t.Tail, t.Head = x.arrow(int32(i))
		if x.failed() && m.Completed == 0 {
			t.Head, t.End, t.Remark = m.Arrived, x.end, Join(", ", t.Remark, "never received")
		}
		found = append(found, t)
	}
	return found
}

// arrow ends where the receiver's CPU takes a message over or, if the transfer
// goes on in the background, where that ends.
func (x *excerpt) arrow(message int32) (tail, head sim.Time) {
	if x.receivedAt == nil {
		x.receivedAt = make([]sim.Time, len(x.Trace.Messages))
		for _, s := range x.Trace.Spans {
			if s.Activity == trace.Receive {
				x.receivedAt[s.Message] = s.End
			}
		}
	}
	m := &x.Trace.Messages[message]
	switch {
	case isFreeToReceive(m):
		return m.Left, m.Arrived
	case x.receivedAt[message] >= m.Delivered:
		return m.Left, m.Handled
	}
	return m.Left, m.Delivered
}

// isFreeToReceive: the message is as good as delivered when it arrives, as on the textbook's machine.
func isFreeToReceive(m *trace.Message) bool { return m.Delivered == m.Handled && !m.Rendezvous }

func remark(m *trace.Message) string {
	var parts []string
	if m.Rendezvous {
		parts = append(parts, "rendezvous")
	}
	for _, delay := range slices.Concat(m.Flight.Queued, m.Transfer.Queued) {
		parts = append(parts, fmt.Sprintf("queued %v for the %s", delay.Time, delay.Resource))
	}
	return Join(", ", parts...)
}

func (x *excerpt) isShared(place trace.Place) bool {
	return x.Trace.Regions[place.Region].Owner == trace.None
}

// isLocal reports whether a move has both a source and a destination in memory.
func isLocal(m *trace.Move) bool { return m.Motion == trace.Copied || m.Motion == trace.Combined }

// rankTime names the end of something that a rank did.
type rankTime struct {
	rank int32
	at   sim.Time
}

// workStarts says when each copy or reduction began, given its end.
func (x *excerpt) workStarts() func(*trace.Move) sim.Time {
	lengths := map[rankTime]sim.Duration{}
	for _, s := range x.Trace.Spans {
		if s.Activity == trace.Copy || s.Activity == trace.Reduce {
			lengths[rankTime{s.Rank, s.End}] = s.End - s.Start
		}
	}
	return func(m *trace.Move) sim.Time { return m.At - lengths[rankTime{m.Rank, m.At}] }
}

func (x *excerpt) fragments() []Transfer {
	if len(x.Trace.Segments) == 0 {
		return nil
	}
	var found []Transfer
	memory, startOf := provenance.New(x.Trace), x.workStarts()
	for i := range x.Trace.Moves {
		move := &x.Trace.Moves[i]
		if !x.hasMove(move) {
			continue
		}
		if isLocal(move) && x.isShared(move.From) {
			for _, s := range memory.Read(move.From, move.Bytes) {
				if s.Value.Written() && s.Rank != move.Rank {
					found = append(found, Transfer{
						Medium: Fragment, From: s.Rank, To: move.Rank, Bytes: s.Bytes,
						Start: s.At, Tail: s.At, Head: startOf(move), End: move.At,
					})
				}
			}
		}
		memory.Apply(*move)
	}
	return found
}

// signals has each write to another rank's word, and each that a rank had to
// wait for. Where there is nothing else to show, it has each that a rank saw.
func (x *excerpt) signals(everySighting bool) []Transfer {
	type sighting struct{ write, rank int32 }
	var found []Transfer
	seen := map[sighting]bool{}
	signal := func(write, to int32, at sim.Time) {
		w := &x.Trace.Writes[write]
		if to != trace.None && to != w.Rank && !seen[sighting{write, to}] && x.has(w.Step, w.Rank, w.Issued) {
			seen[sighting{write, to}] = true
			found = append(found, Transfer{Medium: Signal, From: w.Rank, To: to, Start: w.Issued, Tail: w.Issued, Head: at, End: at})
		}
	}
	for i := range x.Trace.Spans {
		if s := &x.Trace.Spans[i]; s.Activity == trace.Spin && s.Write != trace.None && x.hasSpan(s) {
			if everySighting || x.Trace.Writes[s.Write].Visible > s.Start {
				signal(s.Write, s.Rank, s.End)
			}
		}
	}
	for i, w := range x.Trace.Writes {
		if area := x.areaAt(w.Word); area != nil {
			signal(int32(i), area.Owner, w.Visible)
		}
	}
	return found
}

// areaAt is the named area of a segment that holds a place, or nil.
func (x *excerpt) areaAt(place trace.Place) *trace.Area {
	for _, segment := range x.Trace.Segments {
		if segment.Region != place.Region {
			continue
		}
		i, _ := slices.BinarySearchFunc(segment.Areas, place.Offset+1, func(a trace.Area, end sim.Bytes) int {
			return cmp.Compare(a.Offset+a.Bytes, end)
		})
		if i < len(segment.Areas) && segment.Areas[i].Offset <= place.Offset {
			return &segment.Areas[i]
		}
	}
	return nil
}
