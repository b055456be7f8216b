package heap

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// reserveHugePages grows the heap by n untouched bytes, asks for huge pages
// there, and frees them for the allocations that follow.
func reserveHugePages(n int) {
	_ = unix.Madvise(make([]byte, n), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
