package cost_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim"
)

// fetches is a rank that receives one message from each of the ranks from 1 on.
func fetches(sizes ...int64) ranks.Program {
	return func(c ranks.Comm) {
		var requests []ranks.Request
		for i, n := range sizes {
			requests = append(requests, c.Irecv(buffer(c, n), i+1))
		}
		c.WaitAll(requests...)
	}
}

func TestAShorterTransferGetsHalfOfABusyLink(t *testing.T) {
	const huge = 1000 * long
	alone := ends(t, round(), 3, 1, fetches(huge, long), after(sim.Second, sends(huge, 0)), after(10*us, sends(long, 0)))
	shared := ends(t, round(), 3, 1, fetches(huge, long), sends(huge, 0), after(10*us, sends(long, 0)))
	assert.Equal(t, alone[2]+long*ns, shared[2], "its bytes take twice as long")

	hugeAlone := ends(t, round(), 3, 1, fetches(huge), sends(huge, 0))[0]
	assert.Equal(t, hugeAlone+long*ns, shared[0], "and the longer one ends later by as much")
}

func TestATransferWaitsForWhatPassedItsLastChunk(t *testing.T) {
	m := round()
	alone := ends(t, m, 3, 1, fetches(long), sends(long, 0))[0]
	assert.Equal(t, alone+1000*ns, ends(t, m, 3, 1, fetches(long, 1000), sends(long, 0), after(35*us, sends(1000, 0)))[0])
}

func TestAMessagePassesLocalWork(t *testing.T) {
	m := round()
	m.Memory.CachePerCore, m.Memory.DRAMBandwidth = 0, nsPerByte(1)
	copies := func(c ranks.Comm) { write(c, buffer(c, 1e6), 0, 1e6) }
	all := ends(t, m, 3, 0, fetches(8), after(us, sends(8, 0)), copies)
	assert.Less(t, all[0], 2*us)
	assert.Equal(t, 2*sim.Millisecond, all[2])
}

// A byte takes 1 ns on the NIC and in the memory.
func TestPassingNeverBeatsTheRate(t *testing.T) {
	m := round()
	m.Memory.Bandwidth = nsPerByte(1)
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 200 {
		sizes, programs := []int64{10 * long}, []ranks.Program{nil, sends(10*long, 0)}
		total := sizes[0]
		for range random.IntN(7) {
			n := 1 + random.Int64N(2*long)
			sizes, total = append(sizes, n), total+n
			programs = append(programs, after(sim.Duration(random.IntN(10*long))*ns, sends(n, 0)))
		}
		programs[0] = fetches(sizes...)
		perNode := []int{1, 8}[trial%2]
		assert.GreaterOrEqual(t, slices.Max(ends(t, m, 8, perNode, programs...)), sim.Duration(total)*ns, "%v", sizes)
	}
}

func TestAShortMessagePassesASingleCopy(t *testing.T) {
	m := round()
	m.Memory.Bandwidth = nsPerByte(4)
	const huge = 100 * long // its last chunk takes from 12 to 16 ms
	alone := ends(t, m, 4, 0, fetches(huge), sends(huge, 0))[0]
	all := ends(t, m, 4, 0, fetches(huge), sends(huge, 0), after(13*sim.Millisecond, sends(1000, 3)), receives(1000, 2))
	assert.Less(t, all[3], 13*sim.Millisecond+10*us)
	assert.Equal(t, alone+4*1000*ns, all[0], "which ends later by as much")
}
