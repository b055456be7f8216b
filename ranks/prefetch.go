package ranks

import (
	"github.com/collsim/collsim/sim"
)

// prefetchFrom is the size of world whose state no longer fits a core's cache.
const prefetchFrom = 2048

// prefetch reads what a batch of events is about to need. Handling an event
// follows pointers from one cache miss to the next; these loops have no such
// chains, so the processor fetches for many events at once. It changes nothing.
func (w *World) prefetch(batch []sim.Event) {
	var sum uint64
	for _, e := range batch {
		r := w.actors.actors.at(e.Target)
		sum += uint64(r.clock) + uint64(r.id)
		if kind, subject := decodeEvent(e.What); kind == messageArrives || kind == legEnds {
			m := w.env.messages.at(subject)
			sum += uint64(m.Src) + uint64(m.state)
		}
	}
	for _, e := range batch {
		r := w.actors.actors.at(e.Target)
		if last := len(r.ops) - 1; last >= 0 {
			sum += uint64(r.ops[0] + r.ops[min(last, 3)])
		}
		if len(r.slots) > 0 {
			sum += uint64(r.slots[0])
		}
		if r.posted != noMessage {
			m := w.env.messages.at(r.posted)
			sum += uint64(m.Src) + uint64(m.state)
		}
	}
	w.prefetched = sum // or the compiler would drop the reads
}
