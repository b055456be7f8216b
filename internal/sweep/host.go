package sweep

import (
	"os"
	"strconv"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/collsim/collsim/sim"
)

// availableMemory is the least of the machine's memory and the limits on this process.
func availableMemory() sim.Bytes {
	least := sim.MaxBytes
	for _, limit := range []func() (uint64, error){memlimit.FromSystem, memlimit.FromCgroup, addressSpace, slurmShare} {
		if bytes, err := limit(); err == nil && bytes > 0 && bytes < uint64(least) {
			least = sim.Bytes(bytes)
		}
	}
	return least
}

func slurmShare() (uint64, error) {
	mebibytes, err := strconv.ParseUint(os.Getenv("SLURM_MEM_PER_NODE"), 10, 32)
	return mebibytes << 20, err
}
