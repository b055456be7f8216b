package algorithms_test

import (
	"math/bits"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// A byte takes a whole number of picoseconds, so that nothing is rounded.
var textbook = coll.AlphaBeta{Alpha: sim.Microsecond, Beta: sim.GBps.Pace()}

var treesOnBothLevels = []mca.Setting{
	setting("coll_tuned_use_dynamic_rules", 1),
	setting("coll_tuned_bcast_algorithm", "binomial"), setting("coll_libnbc_ibcast_algorithm", "binomial"),
	setting("coll_tuned_reduce_algorithm", "binomial"), setting("coll_libnbc_ireduce_algorithm", "binomial"),
	setting("coll_tuned_gather_algorithm", "binomial"), setting("coll_tuned_scatter_algorithm", "binomial"),
	setting("coll_tuned_barrier_algorithm", "bruck"), setting("coll_tuned_allgather_algorithm", "bruck"),
	setting("coll_tuned_allreduce_algorithm", "recursive_doubling"),
}

// textbookCall is a call as the formulas assume it: equal blocks, root 0, equal
// sides on an intercommunicator, and a ring for neighbours.
func (s subject) textbookCall(t *testing.T) *scenarios.Scenario {
	c := s.draw(t, func() *scenarios.Scenario {
		r := s.random
		most := min(64**effort, 1024)
		power := 1 << r.IntN(bits.Len(uint(most)))
		p := max(1, pick(r, power, power, power-1, power+1, 1+r.IntN(12), 1+r.IntN(most)))
		c := s.call(p)
		switch {
		case s.Inter:
			c.Ranks = 2 * p
			members := make([]int32, c.Ranks)
			for i := range members {
				members[i] = int32(i)
			}
			runOn(c, scenarios.Communicator{Inter: [][]int32{members[:p], members[p:]}})
		case s.inTwoLevels():
			c.RanksPerNode = 2 + r.IntN(7)
			c.Ranks = c.RanksPerNode * (2 + p/c.RanksPerNode)
		case s.Collective.Neighbourly():
			c.Ranks = p + 2
			runOn(c, scenarios.Communicator{Cart: &ranks.Grid{Dims: []int{c.Ranks}, Periods: []bool{true}}})
		}
		c.Data, c.Machine.Node.CoresPerL3 = scenarios.DataNone, c.Ranks
		c.Machine.Model, c.Machine.Latency, c.Machine.Bandwidth = machine.Hockney, textbook.Alpha, sim.GBps

		step := &c.Steps[0]
		step.Count = pick(r, 1+r.Int64N(100), 1+r.Int64N(1<<18), int64(p)<<r.IntN(14))
		s.turnKnobs(c)
		if size := step.Forcing.SegmentSize; size != nil && *size > 0 {
			*size = max(*size, sim.Bytes(step.Count)/16) // not too many segments
		}
		return c
	})

	if s.inTwoLevels() {
		c.MCA = append(c.MCA, treesOnBothLevels...)
		return c
	}
	// A formula that depends on nested calls says whether it takes them for
	// binomial trees or for linear. basic has both.
	crossover := c.Ranks
	if strings.Contains(s.Cost.Formula, "binomial") {
		crossover = 0
	}
	c.MCA = append(c.MCA, setting("coll", "^tuned,inter"), setting("coll_basic_crossover", crossover))

	return c
}

func TestHockneyTimeIsTheTextbookCost(t *testing.T) {
	runner := newRunner(t, run.Options{})
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		if s.Run == nil {
			return // another component's algorithm runs in its place
		}
		compared := 0
		for range 50 * *effort {
			c := s.textbookCall(t)
			plan, err := run.Prepare(c, run.Options{})
			require.NoError(t, err)
			shape, choice := plan.Steps[0].Shape, plan.Steps[0].Choice
			if choice == nil { // MPI returns at once on one rank
				choice = &coll.Choice{}
			}
			if choice.Fallbacks != nil {
				continue
			}
			if s.Collective.Varies() && shape.Count == 0 { // no rank knows all the counts
				shape.Count = c.Steps[0].Count
			}

			compared++
			m := textbook
			m.Node = &coll.Node{Ranks: c.RanksPerNode, AlphaBeta: textbook}
			want := s.Cost.Time(m, shape, choice.Tuning)
			got := sim.Duration(simulate(t, runner, c).Latency.Max)
			if s.Cost.Exact == nil || s.Cost.Exact(shape, choice.Tuning) {
				require.Equal(t, want, got, "%v for %s = %v: %v", got, s.Cost.Formula, want, caseText{c})
			} else if want != got {
				ratio := float64(max(want, got)) / float64(min(want, got))
				require.LessOrEqual(t, ratio, s.Cost.Within, "%v for %s = %v: %v", got, s.Cost.Formula, want, caseText{c})
			}
		}
		require.Positive(t, compared)
	})
}
