package algorithms_test

import (
	"flag"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

var (
	firstSeed = flag.Uint64("seed", 0, "draw other random cases")
	effort    = flag.Int("effort", 1, "draw this many times as many random cases")
)

var models = []machine.Model{machine.Hockney, machine.LogGOPS, machine.Hierarchical}

// useModel also lowers the eager limits and, where the component allows it,
// shrinks the nodes, so that small cases meet every protocol and the network.
func (s subject) useModel(c *scenarios.Scenario, model machine.Model) {
	c.Machine.Model = model
	if s.random.IntN(2) == 0 {
		c.Machine.EagerLimit = 16
		c.Machine.SetRendezvousFrom(16)
	}
	accepted := c.RanksPerNode
	if c.RanksPerNode = s.random.IntN(6); s.refuses(c) != nil {
		c.RanksPerNode = accepted
	}
}

func TestDataComesOutRight(t *testing.T) {
	runner := newRunner(t, run.Options{})
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		for i := range 30 * *effort {
			c := s.soundCall(t)
			s.useModel(c, models[i%len(models)])
			step := simulate(t, runner, c)
			if s.Collective != coll.Barrier {
				require.Equal(t, results.OK, step.Check, "%v: %s", caseText{c}, step.Fault)
			}
		}
	})
}

func TestFollowingTheContributionsAgreesWithRealData(t *testing.T) {
	withData, following := newRunner(t, run.Options{}), newRunner(t, run.Options{DataBudget: 1})
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		for i := range 12 * *effort {
			c := s.anyCall(t)
			if s.useModel(c, models[i%len(models)]); s.Commutative && i%2 == 0 {
				c.Steps[0].Op, c.Steps[0].Type = data.Affine, data.Uint64
			}
			want := simulate(t, withData, c)
			c.Data = scenarios.DataAuto
			got := simulate(t, following, c)
			require.Equal(t, results.ByContributions, got.CheckedBy)
			got.CheckedBy, got.Fault = want.CheckedBy, want.Fault
			require.Equal(t, want, got, "%v", caseText{c})
		}
	})
}

func TestAnAlgorithmListsTheCollectivesThatItCalls(t *testing.T) {
	runner := newRunner(t, run.Options{})
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		var called []string
		for i := 0; !s.Inter && i < 8; i++ {
			step := simulate(t, runner, s.anyCall(t))
			if step.Fallbacks != nil || step.Delegate != "" {
				continue // another algorithm ran
			}
			for _, call := range step.Nested {
				called = lists.AppendNew(called, strings.TrimPrefix(call.Collective, "i")) // blocking or not
			}
		}
		require.ElementsMatch(t, lists.Names(s.Calls), called)
	})
}

func TestNoRankLeavesABarrierBeforeTheLastHasEntered(t *testing.T) {
	const delay = sim.Second
	runner := newRunner(t, run.Options{})
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		for i := 0; s.Collective == coll.Barrier && i < 60**effort; i++ {
			c := s.soundCall(t)
			if c.Ranks == 1 {
				continue // MPI returns before it asks the component
			}
			late, delayed := s.random.IntN(c.Ranks), *s.Algorithm
			delayed.Run = func(comm coll.Comm, a coll.Args) {
				if comm.Group().WorldRank(comm.Rank()) == late {
					comm.Compute(delay)
				}
				if _, isOurs := comm.Group().RankOf(late); isOurs && s.Inter {
					defer comm.Compute(delay) // only the other side has to wait
				}
				s.Run(comm, a)
			}
			c.Steps[0].Custom, c.Steps[0].Component, c.Steps[0].Forcing.Algorithm = &delayed, "", ""
			require.GreaterOrEqual(t, simulate(t, runner, c).Latency.Min, results.Time(delay), "%v, rank %d late", caseText{c}, late)
		}
	})
}

func TestWhatIsDeclaredCommutativeGetsTheOrderWrong(t *testing.T) {
	runner := newRunner(t, run.Options{})
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		if !s.Commutative {
			return // TestDataComesOutRight gives it affine
		}
		// A run that is too large to check relies on this, wherever each side has three ranks.
		for found := 0; found < 10**effort; {
			c := s.anyCall(t)
			c.Steps[0].Op, c.Steps[0].Type = data.Affine, data.Uint64
			sides := c.Communicators["comm"].Inter
			if c.Ranks < 3 || !c.Steps[0].IsReorderedBy(s.Algorithm) || slices.Contains(c.Steps[0].Counts, 0) || s.Inter && min(len(sides[0]), len(sides[1])) < 3 {
				continue
			}
			if step := simulate(t, runner, c); step.Algorithm == s.Name {
				require.Equal(t, results.Wrong, step.Check, "%v", caseText{c})
				found++
			}
		}
	})
}

func TestKnobsThatAreNotDeclaredChangeNothing(t *testing.T) {
	runner := newRunner(t, run.Options{Detail: true})
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		for range 3 * *effort {
			c := s.anyCall(t)
			want := simulate(t, runner, c)
			knobs := &c.Steps[0].Forcing
			all := knobs.Apply(coll.Tuning{SegmentSize: 16, Fanout: 3, Radix: 3, MaxRequests: 1})
			*knobs = coll.Forcing{Algorithm: knobs.Algorithm, SegmentSize: &all.SegmentSize, Fanout: &all.Fanout, Radix: &all.Radix, MaxRequests: &all.MaxRequests}
			got := simulate(t, runner, c)
			require.Equal(t, want.Latency, got.Latency, "%v", caseText{c})
			require.Equal(t, want.Sends, got.Sends, "%v", caseText{c})
		}
	})
}

func TestNeitherDataNorATraceChangesTimesOrMessages(t *testing.T) {
	plain, traced := newRunner(t, run.Options{Detail: true}), newRunner(t, run.Options{Detail: true, Trace: true})
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		for i := range 2 * len(models) * *effort {
			c := s.anyCall(t)
			s.useModel(c, models[i%len(models)])
			c.Data = scenarios.DataNone
			want := simulate(t, plain, c)
			others := map[string]results.Step{"a trace": simulate(t, traced, c)}
			c.Data = scenarios.DataReal
			others["data"], others["data and a trace"] = simulate(t, plain, c), simulate(t, traced, c)
			for with, got := range others {
				require.Equal(t, want.Latency, got.Latency, "with %s: %v", with, caseText{c})
				require.Equal(t, want.ByLevel, got.ByLevel, "with %s: %v", with, caseText{c})
				require.Equal(t, want.Sends, got.Sends, "with %s: %v", with, caseText{c})
				require.Equal(t, want.Recvs, got.Recvs, "with %s: %v", with, caseText{c})
			}
		}
	})
}

// A call that is waited for at once takes a short cut. A wait step makes it a real call in flight.
func TestACallInFlightByItselfRunsAsIfWaitedForAtOnce(t *testing.T) {
	runner := newRunner(t, run.Options{Detail: true})
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		for i := 0; s.Nonblocking && i < 2*len(models)**effort; i++ {
			c := s.anyCall(t)
			s.useModel(c, models[i%len(models)])
			c.Measure, c.Progress = scenarios.Flow, pick(s.random, scenarios.InCalls, scenarios.Background)
			want := simulate(t, runner, c)
			c.Steps = append(c.Steps, scenarios.Step{Wait: scenarios.WaitAll})
			require.Equal(t, want, simulate(t, runner, c), "%v", caseText{c})
		}
	})
}

// One result comes from actors that have run all the cases before, on one
// thread; the other from new actors, on four.
func TestRunsRepeatExactly(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	options := run.Options{Detail: true}
	reused := newRunner(t, options)
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		for i := range len(models) * *effort {
			c := s.anyCall(t)
			s.useModel(c, models[i%len(models)])
			runtime.GOMAXPROCS(1)
			want := simulate(t, reused, c)
			runtime.GOMAXPROCS(4)
			require.Equal(t, want, simulate(t, newRunner(t, options), c), "%v", caseText{c})
		}
	})
}
