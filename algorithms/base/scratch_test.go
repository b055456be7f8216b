package base_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// faults is how many bytes of a rank pay page faults, if buffers from a size on have no pages.
func faults(t *testing.T, ranks, step string, rank int32, mapFrom sim.Bytes) sim.Bytes {
	t.Helper()
	copied := func(mapFrom sim.Bytes) (total sim.Bytes) {
		s := simtest.Scenario(t, "ranks: "+ranks+"\nsteps: [{"+step+"}]")
		s.Machine.Memory.MapFrom = mapFrom
		result, err := run.Run(t.Context(), s, run.Options{Trace: true})
		require.NoError(t, err)
		require.Equal(t, results.OK, result.Steps[0].Check)
		for _, span := range result.Recording.Trace.Spans {
			if span.Rank == rank && span.Activity == trace.Copy { // as which faults count
				total += span.Bytes
			}
		}
		return total
	}
	return copied(mapFrom) - copied(0)
}

// The size is what Open MPI 4.1.4 asks of malloc. All of a rank's buffers of that size count as written.
func TestScratchIsAsLargeAsOpenMPIs(t *testing.T) {
	for _, test := range []struct {
		ranks, step   string
		rank          int32
		size, written sim.Bytes
	}{
		{"8", "collective: allreduce, algorithm: rabenseifner, size: 800", 3, 800, 400},
		{"6", "collective: allreduce, algorithm: rabenseifner, size: 800", 0, 800, 400},
		{"6", "collective: allreduce, algorithm: rabenseifner, size: 800", 2, 800, 800}, // one half in the fold, then the other
		{"8", "collective: allreduce, algorithm: recursive_doubling, size: 800", 3, 800, 800},
		{"8", "collective: allreduce, algorithm: ring, size: 1600", 3, 200, 2 * 200},
		{"8", "collective: reduce, algorithm: rabenseifner, size: 800", 0, 800, 400},
		{"8", "collective: reduce, algorithm: rabenseifner, size: 800", 3, 800, 800 + 400},
		{"8", "collective: gather, algorithm: binomial, size: 100", 2, 800, 200},
		{"8", "collective: gather, algorithm: binomial, size: 100", 4, 800, 400},
		{"8", "collective: gather, algorithm: binomial, size: 100, root: 3", 3, 800, 800},
		{"8", "collective: scatter, algorithm: binomial, size: 100", 4, 400, 400},
		{"8", "collective: allgather, algorithm: bruck, size: 100", 3, 500, 500},
		{"8", "collective: reduce_scatter_block, algorithm: recursive_halving, size: 1600", 3, 1600, 1600 + 800},
		{"6", "collective: reduce_scatter_block, algorithm: recursive_halving, size: 1200", 1, 1200, 1200 + 1200},
		{"3", "collective: alltoallv, in_place: true, datatype: byte, counts: [[1, 10, 90], [10, 1, 5], [90, 5, 1]]", 0, 90, 10},
		{"4", "collective: alltoall, in_place: true, size: 100", 0, 100, 100},
	} {
		t.Run(test.step, func(t *testing.T) {
			assert.Equal(t, test.written, faults(t, test.ranks, test.step, test.rank, test.size))
			assert.Zero(t, faults(t, test.ranks, test.step, test.rank, test.size+1))
		})
	}
}

func TestBrucksAllgathervHasNoScratch(t *testing.T) {
	assert.Zero(t, faults(t, "6", "collective: allgatherv, algorithm: bruck, size: 100", 5, 1))
}
