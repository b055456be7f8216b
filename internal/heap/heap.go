// Package heap tunes Go's memory for a large run. Its settings hold for the
// whole process, so they are for a command to make, not for a library.
package heap

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/collsim/collsim/sim"
)

const (
	// firstCollection is the heap at which Go first collects, at GOGC=100.
	firstCollection = 4 * sim.MiB
	smallRun        = 12 * sim.MiB
	// worthwhile is the least memory for which tuning pays.
	worthwhile = 8 * sim.MiB
	// mostExpected keeps a wild estimate from switching the collector off.
	mostExpected = 2 * sim.GiB
)

var tuned atomic.Bool

// Expect says that about n bytes are going to be allocated and to stay in use.
// Collecting on the way there would find nothing, so the next collection waits
// until then; and the memory comes in huge pages where the system has them,
// which saves most page faults and misses of the TLB. Only the first large
// call counts: after it the heap has grown.
func Expect(n sim.Bytes) {
	if n < worthwhile || tuned.Swap(true) {
		return
	}
	n = min(max(n, smallRun), mostExpected)
	suspend()
	reserveHugePages(int(n))
	postpone(n)
}

// Start lets a small run finish without a collection, which would double its time.
func Start() { postpone(smallRun) }

// usual is the user's GOGC. The first call switches the collector off.
var usual = sync.OnceValue(func() int { return debug.SetGCPercent(-1) })

func suspend() {
	usual()
	debug.SetGCPercent(-1)
}

// postpone makes the next collection, and only that, wait for a heap of n bytes.
func postpone(n sim.Bytes) {
	debug.SetGCPercent(max(usual(), int(100*n/firstCollection)))
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual())
}
