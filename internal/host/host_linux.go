package host

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// addressSpace is what is left under `ulimit -v`. Go reserves much of it at start-up.
func addressSpace() (uint64, error) {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil || limit.Cur == math.MaxUint64 {
		return 0, err
	}
	var pages uint64
	if status, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(status), &pages)
	}
	return limit.Cur - min(pages*uint64(os.Getpagesize()), limit.Cur-1), nil
}
