package cost

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Shared prices the use of a shared segment. Its arrays are by the level
// between a rank and the one that holds the cache line.
type Shared struct {
	// Fetch is the time to get a line in order to read it, or to add to it.
	Fetch [machine.Network]sim.Duration
	// Claim is the time for which a plain store waits, in the background, for its line.
	Claim [machine.Network]sim.Duration
	// Access and Atomic are a load or store, and an addition, on a line at hand.
	Access, Atomic sim.Duration
	// FirstLine is the time before a copy's data starts to come.
	FirstLine [machine.Network]sim.Duration
	// Overlap is how many fetches in a row can be on their way at once, if no
	// more than RunAhead of work lies between them.
	Overlap  int
	RunAhead sim.Duration

	copyStart   sim.Duration
	read, write [machine.Network]sim.Pace
	// memory, if not nil, queues n bytes on the memory next to a rank, and returns their end.
	memory func(rank int32, n sim.Bytes, now sim.Time) sim.Time
}

// Misses counts the bytes of an access that lie in other ranks' caches.
type Misses [machine.Network]sim.Bytes

func (h *hockney) Shared() *Shared { return textbookShared(h.alpha, h.beta) }

func (l *logGOPS) Shared() *Shared { return textbookShared(l.latency, l.gapPerByte) }

// textbookShared is the rule of hockney and loggops: seeing or adding to a word
// that another rank wrote takes one latency, and reading its data takes the time
// per byte. So a fragment with its flag costs what a message does.
func textbookShared(latency sim.Duration, perByte sim.Pace) *Shared {
	s := new(Shared)
	for level := range machine.Network {
		s.Fetch[level], s.read[level] = latency, perByte
	}
	return s
}

// cacheAccess is a load or a store that hits the first-level cache.
const cacheAccess = sim.Nanosecond

// Shared prices every change of a line's holder. Copies queue on the same
// memory as messages do.
func (h *hierarchical) Shared() *Shared {
	c := &h.machine.Caches
	s := &Shared{Access: cacheAccess, Atomic: c.Atomic, Overlap: c.Overlap, RunAhead: c.RunAhead, copyStart: c.CopyStart}
	s.memory = func(rank int32, n sim.Bytes, now sim.Time) sim.Time {
		// Work has queued the part that misses the cache.
		need := h.memoryPace.Time(n).Scale(1 - float64(h.ranks[rank].uncached))
		return h.memoryAt(h.placement.Address(int(rank))).reserve(now, need, false)
	}
	for level, link := range c.Between {
		s.Fetch[level], s.Claim[level], s.FirstLine[level] = link.Latency, link.Latency, link.Latency
		s.read[level], s.write[level] = link.ReadRate.Pace(), link.WriteRate.Pace()
	}
	return s
}

// Transfer is the end of a copy or reduction that starts now, and would end at
// local if the rank held all its lines. The work and the streaming of lines
// overlap, but neither starts before the first line to be read has come, at ready.
func (s *Shared) Transfer(rank int32, read, written Misses, now, ready, local sim.Time) sim.Time {
	var streaming sim.Duration
	var fetched, claimed sim.Bytes
	for level := range machine.Network {
		streaming += s.read[level].Time(read[level]) + s.write[level].Time(written[level])
		fetched, claimed = fetched+read[level], claimed+written[level]
	}
	end := max(local, now+min(streaming, sim.Horizon)) + s.copyStart + ready - now
	if moved := max(fetched, claimed); s.memory != nil && moved > 0 {
		end = max(end, s.memory(rank, moved, now))
	}
	return end
}
