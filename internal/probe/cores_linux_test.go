package probe

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim/machine"
)

func TestCoresAreReadFromSys(t *testing.T) {
	// Sixteen cores with two threads each, numbered as Linux does: 0 and 16 are one core.
	sys := fstest.MapFS{"cpufreq/boost": {}, "cpu32/online": {Data: []byte("0\n")}}
	for cpu := range 32 {
		core := cpu % 16
		for name, text := range map[string]any{
			"topology/physical_package_id":        core / 8,
			"topology/thread_siblings_list":       fmt.Sprintf("%d,%d", core, core+16),
			fmt.Sprintf("node%d/meminfo", core/4): "",
			"cache/index2/level":                  2,
			"cache/index2/shared_cpu_list":        core,
			"cache/index3/level":                  3,
			"cache/index3/shared_cpu_list":        fmt.Sprintf("%d-%d", core/2*2, core/2*2+1),
		} {
			sys[fmt.Sprintf("cpu%d/%s", cpu, name)] = &fstest.MapFile{Data: fmt.Appendln(nil, text)}
		}
	}

	node := layoutOf(readCores(sys, func(int) bool { return false }))
	assert.Equal(t, machine.Node{Sockets: 2, NumaPerSocket: 2, L3PerNuma: 2, CoresPerL3: 2}, node)

	first, partners := pairsOf(readCores(sys, func(int) bool { return true }))
	assert.Equal(t, 0, first)
	assert.Equal(t, map[machine.Level]int{machine.SameL3: 1, machine.SameNuma: 2, machine.SameSocket: 4, machine.SameNode: 8}, partners)

	first, partners = pairsOf(readCores(sys, func(cpu int) bool { return cpu == 3 || cpu == 19 || cpu == 20 }))
	assert.Equal(t, 3, first)
	assert.Equal(t, map[machine.Level]int{machine.SameSocket: 20}, partners, "two threads of one core are no pair")
}
