package ranks

import "github.com/collsim/collsim/sim"

// prefetchFrom is the size of world whose state no longer fits a core's cache.
const prefetchFrom = 2048

// prefetcher reads what a batch of events is about to need. Handling an event
// follows pointers from one cache miss to the next. These short loops have no such
// chains, so the processor fetches for many events at once. It changes nothing.
type prefetcher struct {
	ranks []*rank
	sum   uint64 // or the compiler would drop the reads
}

func (p *prefetcher) prefetch(s *actorSystem, events []sim.Event) {
	env, ranks, sum := s.env, p.ranks[:0], uint64(0)
	for _, e := range events {
		r := &s.actors.at(e.Target).rank
		ranks = append(ranks, r)
		sum += uint64(r.clock) + uint64(r.next) + uint64(r.line)
		if kind, subject := decodeEvent(e.What); kind == messageArrives || kind == legEnds {
			sum += env.messages.at(subject).prefetch()
		}
	}
	for _, r := range ranks {
		if next := r.ops[r.next:]; len(next) > 0 {
			sum += uint64(next[0] + next[min(len(next)-1, lookAhead)])
		}
		if len(r.slots) > 0 {
			sum += uint64(r.slots[0])
		}
		if r.posted != noMessage {
			sum += env.messages.at(r.posted).prefetch()
		}
	}
	if env.simulated > largeWorld && env.config.Orbit == nil {
		for _, r := range ranks {
			if peer, sends := r.nextReceiver(); sends {
				sum += env.post.prefetch(peer)
			}
		}
	}
	p.ranks, p.sum = ranks, sum
}

// lookAhead is about how many operations an event lets a rank carry out.
const lookAhead = 3

func (m *message) prefetch() uint64 { return uint64(m.Src) + uint64(m.state) }

// nextReceiver is the peer of the rank's next send, if that is near.
func (r *rank) nextReceiver() (peer int32, sends bool) {
	next := r.ops[r.next:]
	for _, o := range next[:min(len(next), lookAhead)] {
		if o&kindMask == opSend {
			return o.peer(), true
		}
		if o&wide != 0 { // the next word is no operation
			break
		}
	}
	return 0, false
}
