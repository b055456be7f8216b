package cost

import "github.com/collsim/collsim/sim"

// outbox is what a sender remembers so that its messages stay in order.
type outbox struct {
	lastArrival   sim.Time // of its last message
	othersArrival sim.Time // the latest among those it has put in the inFlight table
	lastPeer      int32    // plus one, so that zero is none
}

// inFlight holds the arrival times of messages that are still on their way,
// other than each sender's last. It is a hash table of small sets, in which an
// entry that has arrived counts as free.
type inFlight struct {
	sets [][8]flight
}

type flight struct {
	pair    uint64
	arrival sim.Time
}

func pairOf(src, dst int32) uint64 { return uint64(src)<<32 | uint64(dst) }

// keepOrder delays an arrival until the pair's earlier messages have arrived.
func (f *inFlight) keepOrder(box *outbox, m *Message, now, arrival sim.Time) sim.Time {
	if box.lastPeer == m.Dst+1 {
		box.lastArrival = max(box.lastArrival, arrival)
		return box.lastArrival
	}
	if arrival < box.othersArrival {
		arrival = max(arrival, f.latest(pairOf(m.Src, m.Dst)))
	}
	if box.lastArrival > now {
		f.add(flight{pairOf(m.Src, box.lastPeer-1), box.lastArrival}, now)
		box.othersArrival = max(box.othersArrival, box.lastArrival)
	}
	box.lastPeer, box.lastArrival = m.Dst+1, arrival
	return arrival
}

func (f *inFlight) set(pair uint64) *[8]flight {
	const golden = 0x9E3779B97F4A7C15
	hash := pair * golden
	hash = (hash ^ hash>>32) * golden
	return &f.sets[hash>>32&uint64(len(f.sets)-1)]
}

func (f *inFlight) latest(pair uint64) (arrival sim.Time) {
	for _, entry := range f.set(pair) {
		if entry.pair == pair {
			arrival = max(arrival, entry.arrival)
		}
	}
	return arrival
}

func (f *inFlight) add(message flight, now sim.Time) {
	for {
		set := f.set(message.pair)
		for i := range set {
			if set[i].arrival <= now {
				set[i] = message
				return
			}
			if set[i].pair == message.pair {
				set[i].arrival = max(set[i].arrival, message.arrival)
				return
			}
		}
		f.grow(now)
	}
}

func (f *inFlight) grow(now sim.Time) {
	old := f.sets
	f.sets = make([][8]flight, 2*len(old))
	for i := range old {
		for _, entry := range &old[i] {
			if entry.arrival > now {
				f.add(entry, now)
			}
		}
	}
}
