package host

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/quota"
)

func TestAGuardCountsWhatIsInUseButNotGarbage(t *testing.T) {
	t.Setenv("SLURM_MEM_PER_NODE", "200")
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	settings := debug.SetMemoryLimit(-1)
	guard := NewGuard(0)
	assert.NoError(t, guard.Check(100*sim.MiB))
	assert.ErrorIs(t, guard.Check(200*sim.MiB), quota.ErrExceeded)

	block := make([]byte, 100*sim.MiB)
	assert.ErrorContains(t, guard.Check(100*sim.MiB), "about 200 MiB")
	assert.NoError(t, NewGuard(sim.GiB).Check(100*sim.MiB))
	runtime.KeepAlive(block)
	assert.NoError(t, guard.Check(100*sim.MiB))
	assert.Equal(t, settings, debug.SetMemoryLimit(-1))
}
