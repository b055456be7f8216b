package ranks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/sim/cost"
)

// DeadlockError says who waits for what when no rank can go on.
type DeadlockError struct {
	Blocked []Blocked // in order of rank
	Cycle   []int     // ranks that each wait for the next, if there are any
}

// Blocked is one rank of a deadlock.
type Blocked struct {
	Rank, Step, Line int
	Script           string
	Peer             int    // whom it waits for, or AnySource
	For              string // continues "waits …"
}

// maxListed keeps the message for a large deadlock readable.
const maxListed = 32

func (e *DeadlockError) Error() string {
	var text strings.Builder
	text.WriteString("deadlock")
	if e.Cycle != nil {
		text.WriteString(": ranks wait in a cycle, ")
		for _, rank := range e.Cycle[:min(len(e.Cycle), maxListed)] {
			fmt.Fprintf(&text, "%d → ", rank)
		}
		if len(e.Cycle) > maxListed {
			text.WriteString("… → ")
		}
		fmt.Fprint(&text, e.Cycle[0])
	}
	for _, b := range e.Blocked[:min(len(e.Blocked), maxListed)] {
		fmt.Fprintf(&text, "\n  rank %d%s waits %s", b.Rank, atLine(b.Script, b.Line), b.For)
	}
	if more := len(e.Blocked) - maxListed; more > 0 {
		fmt.Fprintf(&text, "\n  and %d more ranks wait", more)
	}
	return text.String()
}

// leftovers explains a run whose events are over while ranks or messages remain.
func (w *World) leftovers() error {
	env := &w.env
	if env.running > 0 {
		return w.deadlock()
	}
	for id := noMessage + 1; env.liveMessages > 0 && id <= env.lastMessage; id++ {
		if m := env.messages.at(id); m.state == underway {
			return &RankError{
				Rank: int(m.Src), Step: int(w.statusOf(m.Src).step), Line: int(m.line),
				Text: fmt.Sprintf("sends %d bytes to rank %d that are never received", m.Bytes, m.Dst),
			}
		}
	}
	return nil
}

func (w *World) statusOf(rank int32) status {
	var answer status
	w.actors.tell(rank, &answer)
	return answer
}

func (w *World) deadlock() error {
	type request struct{ rank, slot int32 }
	env, open := &w.env, map[request]*message{}
	for id := noMessage + 1; id <= env.lastMessage; id++ {
		switch m := env.messages.at(id); {
		case m.state == postedReceive:
			open[request{m.Dst, m.recvSlot}] = m
		case m.state == underway && m.awaited:
			open[request{m.Src, m.sendSlot}] = m
		}
	}

	report, spinning := new(DeadlockError), env.spinning()
	for id := range int32(env.simulated) {
		status := w.statusOf(id)
		if status.finished {
			continue
		}
		if status.receive.open {
			open[request{id, status.awaiting}] = &message{Message: cost.Message{Src: status.receive.source}}
		}
		b, spins := spinning[id]
		if !spins {
			b = w.describeWait(open[request{id, status.awaiting}])
		}
		b.Rank, b.Step, b.Line = int(id), int(status.step), int(status.line)
		report.Blocked = append(report.Blocked, b)
	}
	report.Cycle = findCycle(report.Blocked)
	return report
}

func (w *World) describeWait(m *message) Blocked {
	if m.Src == AnySource {
		return Blocked{Peer: AnySource, For: "for a message from any rank"}
	}
	b := Blocked{Peer: int(m.Src), For: fmt.Sprintf("for a message from rank %d", m.Src)}
	if m.state == underway {
		b = Blocked{Peer: int(m.Dst), For: fmt.Sprintf("for rank %d to receive its %d bytes", m.Dst, m.Bytes)}
	}
	if w.statusOf(int32(b.Peer)).finished {
		b.For += fmt.Sprintf(", but rank %d has finished", b.Peer)
	}
	return b
}

func findCycle(blocked []Blocked) []int {
	waitsFor := make(map[int]int, len(blocked))
	for _, b := range blocked {
		waitsFor[b.Rank] = b.Peer
	}
	for _, b := range blocked {
		var path []int
		rank := b.Rank
		for next, unvisited := waitsFor[rank]; unvisited; next, unvisited = waitsFor[rank] {
			delete(waitsFor, rank)
			path, rank = append(path, rank), next
		}
		if start := slices.Index(path, rank); start >= 0 {
			return path[start:]
		}
	}
	return nil
}
