// Package perfetto writes traces in the Trace Event Format, which Perfetto and
// chrome://tracing open: a process for each node, a thread for each rank, a
// slice for each span and a flow for each message.
package perfetto

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/scene"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// event is one entry of traceEvents. Its times are in microseconds.
type event struct {
	Phase    string  `json:"ph"`
	Name     string  `json:"name"`
	Category string  `json:"cat,omitempty"`
	Time     float64 `json:"ts"`
	Duration float64 `json:"dur,omitempty"`
	track
	Flow    int       `json:"id,omitempty"`
	Binding string    `json:"bp,omitempty"`
	Args    arguments `json:"args,omitzero"`
}

// track counts from 1, as Perfetto takes a thread 0 to be its process's main thread.
type track struct {
	Process int `json:"pid"`
	Thread  int `json:"tid"`
}

type arguments struct {
	Name  string    `json:"name,omitempty"`
	Order *int      `json:"sort_index,omitempty"`
	Step  int32     `json:"step,omitempty"`
	Peer  *int32    `json:"peer,omitempty"`
	Bytes sim.Bytes `json:"bytes,omitempty"`
	Line  int32     `json:"line,omitempty"`
}

// Write writes the runs that have a recording. They all start at time 0, one
// below another.
func Write(w io.Writer, runs []results.Run) error {
	out := writer{w: w, encoder: json.NewEncoder(w)}
	out.print(`{"displayTimeUnit":"ns","traceEvents":[` + "\n")
	for i := range runs {
		if runs[i].Recording != nil {
			out.run(&runs[i], scene.Label(runs, i, scene.WholeRun))
		}
	}
	out.print("]}\n")
	return out.err
}

type writer struct {
	w       io.Writer
	encoder *json.Encoder
	err     error
	started bool
	// The numbers that earlier runs have used.
	last  track
	flows int
}

func (out *writer) print(text string) {
	if out.err == nil {
		_, out.err = io.WriteString(out.w, text)
	}
}

func (out *writer) emit(e event) {
	if out.started {
		out.print(",")
	}
	if out.started = true; out.err == nil {
		out.err = out.encoder.Encode(e)
	}
}

func (out *writer) run(run *results.Run, label string) {
	t, placement := run.Recording.Trace, run.Recording.Placement
	name := func(kind string, on track, name string, order int) {
		out.emit(event{Phase: "M", Name: kind + "_name", track: on, Args: arguments{Name: name}})
		out.emit(event{Phase: "M", Name: kind + "_sort_index", track: on, Args: arguments{Order: &order}})
	}
	named := make([]bool, placement.Nodes())
	for rank, spans := range spansByRank(run.Recording) {
		node, _ := placement.Locate(rank)
		on := track{out.last.Process + node + 1, out.last.Thread + rank + 1}
		if !named[node] {
			named[node] = true
			name("process", on, scene.Join(": ", label, fmt.Sprintf("node %d", node)), on.Process)
		}
		name("thread", on, fmt.Sprintf("rank %d", rank), rank)
		out.slices(run, on, spans)
	}
	out.last, out.flows = track{out.last.Process + placement.Nodes(), out.last.Thread + t.Ranks}, out.flows+len(t.Messages)
}

// spansByRank adds an empty receive for each message that came in the
// background, as a flow has to end in a slice.
func spansByRank(r *results.Recording) [][]trace.Span {
	t := r.Trace
	byRank, received := make([][]trace.Span, t.Ranks), make([]bool, len(t.Messages))
	for _, s := range t.Spans {
		if byRank[s.Rank] = append(byRank[s.Rank], s); s.Activity == trace.Receive {
			received[s.Message] = true
		}
	}
	for i, m := range t.Messages {
		if lost := r.Attempted != nil && m.Completed == 0; !received[i] && !lost {
			byRank[m.Dst] = append(byRank[m.Dst], trace.Span{
				Activity: trace.Receive, Message: int32(i), Step: m.Step, Start: m.Handled, End: m.Handled, Bytes: m.Bytes,
			})
		}
	}
	for _, spans := range byRank {
		slices.SortStableFunc(spans, func(a, b trace.Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	}
	return byRank
}

// slices writes one rank's spans. Perfetto counts in nanoseconds, and binds a flow
// to whatever slice is open at its time. So a send or receive gets at least one
// nanosecond to itself, which is taken from what follows it.
func (out *writer) slices(run *results.Run, on track, spans []trace.Span) {
	nanoseconds := func(t sim.Time) int64 { return int64((t + sim.Nanosecond/2) / sim.Nanosecond) }
	var free int64
	for i := range spans {
		s := &spans[i]
		start, end := max(nanoseconds(s.Start), free), nanoseconds(s.End)
		slice := event{
			Phase: "X", Name: scene.Styles[scene.KindOf(s)].Name, Category: run.RecordedSteps()[s.Step].Collective, Time: float64(start) / 1000, track: on,
			Args: arguments{Step: s.Step + 1, Bytes: s.Bytes, Line: s.Line},
		}
		flow := event{Name: "message", Category: "message", Time: slice.Time, track: on, Flow: out.flows + int(s.Message) + 1}
		switch messages := run.Recording.Trace.Messages; s.Activity {
		case trace.Send:
			flow.Phase, slice.Args.Peer, end = "s", &messages[s.Message].Dst, max(end, start+1)
		case trace.Receive:
			flow.Phase, flow.Binding, slice.Args.Peer, end = "f", "e", &messages[s.Message].Src, max(end, start+1)
		default:
		}
		if end <= start {
			continue
		}
		slice.Duration, free = float64(end-start)/1000, end
		if out.emit(slice); flow.Phase != "" {
			out.emit(flow)
		}
	}
}
