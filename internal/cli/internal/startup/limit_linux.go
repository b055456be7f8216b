package startup

import "syscall"

// lowerAddressLimit makes Starlark's mapping fail where it would take over a quarter of the addresses.
func lowerAddressLimit() (restore func()) {
	const starlarkMaps = 4 << 30
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil || limit.Cur <= starlarkMaps || limit.Cur >= 4*starlarkMaps {
		return func() {}
	}
	_ = syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: starlarkMaps, Max: limit.Max}) // at worst, runs have less memory
	return func() { _ = syscall.Setrlimit(syscall.RLIMIT_AS, &limit) }
}
