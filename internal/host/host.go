// Package host asks what this computer lets the process use.
package host

import (
	"os"
	"runtime"
	"strconv"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/collsim/collsim/sim"
)

// Cores is how many this process may use. Slurm does not always enforce its share.
func Cores() int {
	cores := runtime.GOMAXPROCS(0)
	if share, err := strconv.Atoi(os.Getenv("SLURM_CPUS_ON_NODE")); err == nil && share > 0 {
		return min(cores, share)
	}
	return cores
}

// Memory is the least of the machine's memory and the limits on this process.
func Memory() sim.Bytes { return leastOf(allotted, addressSpace) }

// allotted is the memory of the machine, the container or the Slurm job.
func allotted() (uint64, error) {
	return uint64(leastOf(memlimit.FromSystem, memlimit.FromCgroup, slurmShare)), nil
}

// leastOf leaves out the limits that are not set, or cannot be read.
func leastOf(limits ...func() (uint64, error)) sim.Bytes {
	least := sim.MaxBytes
	for _, limit := range limits {
		if bytes, err := limit(); err == nil && bytes > 0 && bytes < uint64(least) {
			least = sim.Bytes(bytes)
		}
	}
	return least
}

// slurmShare is what a job asked for with --mem, or with --mem-per-cpu.
func slurmShare() (uint64, error) {
	if mebibytes, err := strconv.ParseUint(os.Getenv("SLURM_MEM_PER_NODE"), 10, 32); err == nil {
		return mebibytes << 20, nil
	}
	mebibytes, err := strconv.ParseUint(os.Getenv("SLURM_MEM_PER_CPU"), 10, 28)
	cpus, _ := strconv.ParseUint(os.Getenv("SLURM_CPUS_ON_NODE"), 10, 16)
	return max(cpus, 1) * mebibytes << 20, err
}
