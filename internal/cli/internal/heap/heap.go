// Package heap tunes Go's memory for simulations. Its settings hold for the
// whole process, so only the command can import it.
package heap

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/collsim/collsim/sim"
)

const (
	// smallRun is memory that is not worth a collection.
	smallRun = 12 * sim.MiB
	// mostExpected keeps a wild estimate from switching the collector off.
	mostExpected = 2 * sim.GiB
)

var (
	// ballast is never touched, so it takes no memory; but the collector, which
	// lets the heap double between collections, counts it.
	ballast  []byte
	expected atomic.Bool
)

// Start is for the beginning of a process. It spares small runs most collections.
func Start() {
	ballast = make([]byte, smallRun)
	runtime.KeepAlive(ballast)
}

// Tuner is the sweep.Heap of the command.
type Tuner struct{}

// Limit has Go collect more often as the heap nears n bytes, unless GOMEMLIMIT is lower.
func (Tuner) Limit(n sim.Bytes) {
	debug.SetMemoryLimit(min(int64(n)/100*95, debug.SetMemoryLimit(-1)))
}

// Collect frees memory at once.
func (Tuner) Collect() { runtime.GC() }

// Expect says that about n bytes are going to be allocated and to stay in use.
// Collecting on the way there would find nothing, so the next collection waits
// until then; and the memory comes in huge pages where the system has them,
// which saves most page faults and misses of the TLB. Only the first large
// call counts: after it the heap has grown.
func (Tuner) Expect(n sim.Bytes) {
	if n < smallRun || expected.Swap(true) {
		return
	}
	n = min(n, mostExpected, sim.Bytes(debug.SetMemoryLimit(-1)/2))
	usual := debug.SetGCPercent(-1)
	adviseHugePages(make([]byte, n))
	runtime.GC() // frees that block for what follows, and leaves little but the ballast

	// Go starts to collect from 70% of its goal, so the goal is half as much again.
	debug.SetGCPercent(max(usual, int(150*n/smallRun)))
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
