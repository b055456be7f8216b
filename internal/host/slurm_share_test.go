package host

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
)

func TestMemoryIsASlurmJobsShare(t *testing.T) {
	t.Setenv("SLURM_MEM_PER_NODE", "")
	t.Setenv("SLURM_MEM_PER_CPU", "10")
	t.Setenv("SLURM_CPUS_ON_NODE", "3")
	assert.Equal(t, 30*sim.MiB, Memory())
	t.Setenv("SLURM_MEM_PER_NODE", "50")
	assert.Equal(t, 50*sim.MiB, Memory())
}
