package host

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strings"
	"syscall"
)

// addressSpace is what is left under `ulimit -v`. Go reserves much of it at start-up.
func addressSpace() (uint64, error) {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil || limit.Cur == math.MaxUint64 {
		return 0, err
	}
	mapped, _ := sumOf("/proc/self/status", "VmSize:")
	return limit.Cur - min(mapped, limit.Cur-1), nil
}

// obtainable is the memory that this process has, and what other processes have left.
func obtainable() (uint64, error) {
	own, ownErr := sumOf("/proc/self/status", "VmRSS:")
	left, err := sumOf("/proc/meminfo", "MemAvailable:", "SwapFree:")
	return own + left, cmp.Or(ownErr, err)
}

// sumOf adds up lines such as "VmSize: 1024 kB".
func sumOf(path string, labels ...string) (bytes uint64, _ error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	for _, label := range labels {
		var kibibytes uint64
		_, rest, _ := strings.Cut(string(text), label)
		if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
			return 0, err
		}
		bytes += kibibytes << 10
	}
	return bytes, nil
}
