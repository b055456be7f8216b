package host

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/quota"
)

const (
	// Past collectAt percent of the limit, the guard collects garbage. It refuses if
	// more than refuseAt percent is still in use, so collections stay far apart.
	collectAt, refuseAt = 90, 80
	// alwaysFits is so little that a process which could start has it.
	alwaysFits = 32 * sim.MiB
	// A reading of the heap holds for this long, and one of the limits until the heap has grown by this much.
	readingLasts = 200 * time.Microsecond
	limitsLast   = 16 * sim.MiB
	// A block is taken to fit among pieces of memory if it is no more than this part of their sum.
	smallPart = 8
	// mappingSlack is address space for what Go maps next: 64 MiB of heap, and threads' stacks.
	mappingSlack = 128 * sim.MiB
)

// Guard tells runs when the process is about to use up its memory. It changes none of Go's settings.
type Guard struct {
	granted sim.Bytes
	started time.Time
	// The last reading, which most calls of Check need go no further than.
	spare, readAt atomic.Int64

	lock          sync.Mutex
	samples       [3]metrics.Sample
	askedAt       sim.Bytes // how much was mapped when the limits were read; 0 before that
	memory        sim.Bytes // the most that may be in use
	addressesUpTo sim.Bytes // the most that Go may map
	// overran: Go has had to map more than that, so what is idle is in pieces too small to use.
	overran bool
}

// NewGuard makes a guard. The process may use the granted memory even if the machine seems to have less.
func NewGuard(granted sim.Bytes) *Guard {
	return &Guard{granted: granted, started: time.Now(), samples: [3]metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}}
}

// Check is a quota.Check.
func (g *Guard) Check(more sim.Bytes) error {
	if int64(more) < g.spare.Load()/smallPart && time.Since(g.started) < time.Duration(g.readAt.Load())+readingLasts {
		return nil
	}
	g.lock.Lock()
	defer g.lock.Unlock()
	if g.fits(more, collectAt) {
		return nil
	}
	if !g.overran {
		runtime.GC()
		if g.fits(more, refuseAt) {
			return nil
		}
	}
	g.overran = false
	return fmt.Errorf("%w, which is about %v", quota.ErrExceeded, g.limit()/sim.MiB*sim.MiB)
}

// Limit is how much memory the process may use in all.
func (g *Guard) Limit() sim.Bytes {
	g.lock.Lock()
	defer g.lock.Unlock()
	mapped, _ := g.readHeap()
	g.readLimits(mapped)
	return g.limit()
}

func (g *Guard) limit() sim.Bytes { return min(g.memory, g.addressesUpTo) }

func (g *Guard) fits(more, percent sim.Bytes) bool {
	mapped, idle := g.readHeap()
	inUse := mapped - idle
	g.readLimits(mapped)
	// Go never unmaps its heap, and what is idle may be in pieces.
	largestBlock := max(g.addressesUpTo-mapped, idle/smallPart)
	spare := max(min(g.limit()/100*percent-inUse, largestBlock), alwaysFits-inUse)
	if g.overran {
		spare = -1
	}
	g.spare.Store(int64(spare - more))
	g.readAt.Store(int64(time.Since(g.started)))
	return more <= spare
}

func (g *Guard) readHeap() (mapped, idle sim.Bytes) {
	metrics.Read(g.samples[:])
	return sim.Bytes(g.samples[0].Value.Uint64()), sim.Bytes(g.samples[1].Value.Uint64() + g.samples[2].Value.Uint64())
}

// readLimits asks again as the heap grows, because threads and other processes take their share too.
func (g *Guard) readLimits(mapped sim.Bytes) {
	if g.askedAt > 0 && mapped < g.askedAt+limitsLast {
		return
	}
	g.overran = g.askedAt > 0 && g.addressesUpTo == g.askedAt
	g.askedAt = mapped
	g.memory = max(leastOf(allotted, obtainable), g.granted)
	g.addressesUpTo = mapped + max(leastOf(addressSpace)-mappingSlack, 0)
}
