// The tests of this package hold for every algorithm of every component, so
// listing an algorithm in a library is all it takes to have it tested.
package algorithms_test

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// The newest library has every algorithm.
var (
	newest  = algorithms.Libraries()[len(algorithms.Libraries())-1]
	catalog = newest.Components
)

// variants are the forms that algorithms have in other versions, under the first that has each.
func variants() (all []*coll.Component) {
	seen := map[*coll.Algorithm]bool{}
	for _, library := range algorithms.Libraries() {
		own := &coll.Component{Name: library.Name}
		for _, a := range library.Variants {
			if !seen[a] {
				seen[a], own.Algorithms = true, append(own.Algorithms, a)
			}
		}
		all = append(all, own)
	}
	return all
}

// subject is an algorithm under test, with a source of cases of its own.
type subject struct {
	*coll.Algorithm
	component string
	random    *rand.Rand
}

func forEachAlgorithm(t *testing.T, test func(*testing.T, subject)) {
	for _, component := range slices.Concat(catalog, variants()) {
		for _, a := range component.Algorithms {
			name := fmt.Sprintf("%s/%v/%s", component.Name, a.CallName(), a.Name)
			if a.Inter {
				name += "/inter"
			}
			t.Run(name, func(t *testing.T) {
				seed := uint64(crc32.ChecksumIEEE([]byte(t.Name())))
				owner := component.Name
				if !slices.Contains(catalog, component) {
					owner = "tuned" // a variant is for the communicators that tuned takes
				}
				test(t, subject{a, owner, rand.New(rand.NewPCG(seed, *firstSeed))})
			})
		}
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// draw makes cases until one is a call that the component would serve and the
// algorithm can carry out.
func (s subject) draw(t *testing.T, newCase func() *scenarios.Scenario) *scenarios.Scenario {
	var refusal error
	for range 1000 {
		c := newCase()
		if refusal = s.refuses(c); refusal == nil {
			return c
		}
	}
	require.FailNow(t, "found no case that the algorithm accepts", "%v", refusal)
	return nil
}

func (s subject) refuses(c *scenarios.Scenario) error {
	preferred := *c
	preferred.MCA = append(slices.Clone(c.MCA), setting("coll_"+s.component+"_priority", 100))
	plan, err := run.Prepare(&preferred, run.Options{})
	if err != nil {
		return err
	}
	step := plan.Steps[0]
	for _, standing := range step.Table.Standings {
		if standing.Component == s.component && standing.Declined != "" {
			return fmt.Errorf("%s declines: %s", s.component, standing.Declined)
		}
	}
	if step.Choice != nil && step.Choice.Delegate != "" && s.Run != nil {
		return fmt.Errorf("%s passes the call on: %s", s.component, step.Choice.Reason)
	}
	if step.Choice != nil {
		return step.Choice.Err
	}
	return nil
}

// anyCall is a call with random ranks, communicator, root, counts, datatype,
// operation and knobs.
func (s subject) anyCall(t *testing.T) *scenarios.Scenario {
	return s.draw(t, func() *scenarios.Scenario {
		r, k := s.random, s.Collective
		c := s.call(pick(r, 1+r.IntN(4), 1+r.IntN(18), 1+r.IntN(36)))
		step := &c.Steps[0]
		// One node unless the component needs more, since sm serves no more, but with every level inside it.
		c.Machine.Node = machine.Node{Sockets: 2, NumaPerSocket: 2, L3PerNuma: 2, CoresPerL3: 5}
		c.MapBy = pick(r, machine.ByCore, machine.BySocket, machine.ByNuma)
		if s.inTwoLevels() {
			c.RanksPerNode, c.MapBy = 2+r.IntN(8), pick(r, c.MapBy, machine.ByNode)
		}

		step.Op = pick(r, append(data.Ops(), data.Sum, data.Affine, data.Affine, data.Affine)...)
		step.Root = pick(r, 0, r.IntN(c.Ranks), r.IntN(c.Ranks), r.IntN(c.Ranks))
		step.InPlace = r.IntN(3) == 0 || s.onlyInPlace()
		if step.IsReorderedBy(s.Algorithm) {
			step.Op = data.Sum
		}
		step.Type = pick(r, slices.DeleteFunc(data.Types(), func(t data.Type) bool { return !step.Op.Accepts(t) })...)
		step.Count = pick(r, r.Int64N(4), 1+r.Int64N(2*int64(c.Ranks)), 1+r.Int64N(100))
		if k.Flow() == coll.Whole || c.Ranks < 6 {
			step.Count = pick(r, step.Count, step.Count, 1+r.Int64N(400), 1+r.Int64N(6000))
		}
		s.turnKnobs(c)
		if s.component == "sm" {
			c.MCA = append(c.MCA, setting("coll_sm_comm_num_segments", 4+r.IntN(6)), setting("coll_sm_comm_in_use_flags", 2+r.IntN(3)))
		}

		switch {
		case s.Inter:
			members, cut := shuffled(r, c.Ranks), r.IntN(c.Ranks)
			if k.Flow() == coll.Scattering && k.Reduces() {
				cut = c.Ranks / 2 // the sides must receive equal totals
			}
			runOn(c, scenarios.Communicator{Inter: [][]int32{members[:cut], members[cut:]}})
		case k.Neighbourly():
			runOn(c, anyTopology(r, c.Ranks))
		}
		if k.Varies() && r.IntN(4) > 0 {
			s.varyBlocks(c)
		}
		return c
	})
}

// soundCall is anyCall, but none that Open MPI itself is known to get wrong.
func (s subject) soundCall(t *testing.T) *scenarios.Scenario {
	for {
		c := s.anyCall(t)
		plan, err := run.Prepare(c, run.Options{})
		require.NoError(t, err)
		step := plan.Steps[0]
		if step.Choice == nil {
			return c
		}
		if a := step.Choice.Algorithm; !step.IsReorderedBy(a) && !a.IsFlawed(step.Table.Group(), step.Shape) {
			return c
		}
	}
}

// call is the algorithm alone in a scenario.
func (s subject) call(size int) *scenarios.Scenario {
	c := &scenarios.Scenario{
		Ranks: size, Machine: machine.Default(), Data: scenarios.DataReal,
		Steps: []scenarios.Step{{Collective: s.Collective, Nonblocking: s.Nonblocking, Custom: s.Algorithm, Type: data.Int32, InPlace: s.onlyInPlace()}},
	}
	if step := &c.Steps[0]; s.inTwoLevels() { // only the component can set up the parts
		c.Library, c.RanksPerNode = newest, min(size/2, 64)
		step.Custom, step.Component, step.Forcing.Algorithm = nil, s.component, s.Name
	}
	return c
}

func (s subject) inTwoLevels() bool { return s.component == han.ComponentName }

func (s subject) onlyInPlace() bool { return strings.HasSuffix(s.Name, "inplace") }

func runOn(c *scenarios.Scenario, comm scenarios.Communicator) {
	c.Communicators, c.Steps[0].Comm = map[string]scenarios.Communicator{"comm": comm}, "comm"
}

func setting(name string, value any) mca.Setting {
	return mca.Setting{Name: name, Value: fmt.Sprint(value)}
}

// turnKnobs sets the knobs that the algorithm declares.
func (s subject) turnKnobs(c *scenarios.Scenario) {
	r, step := s.random, &c.Steps[0]
	if s.component == "sm" { // its knobs shape the segment, so only the component can set them
		step.Custom, step.Component = nil, "sm"
		c.MCA = append(c.MCA, setting("coll_sm_control_size", pick(r, 512, 4096)),
			setting("coll_sm_fragment_size", pick(r, 4096, 8192, 16384)), setting("coll_sm_tree_degree", 1+r.IntN(8)))
		return
	}
	f, message := &step.Forcing, sim.Bytes(step.Count)*step.Type.Size()
	if s.Knobs&coll.SegmentSize != 0 {
		f.SegmentSize = new(pick(r, 0, message/2, message/8, message/64, sim.Bytes(r.Int64N(int64(message)+20))))
	}
	if s.Knobs&coll.Fanout != 0 {
		f.Fanout = new(pick(r, r.Int32N(5), r.Int32N(40)))
	}
	if s.Knobs&coll.Radix != 0 {
		f.Radix = new(pick(r, r.Int32N(6), r.Int32N(40)))
	}
	if s.Knobs&coll.MaxRequests != 0 {
		f.MaxRequests = new(r.Int32N(5))
	}
}

func shuffled(r *rand.Rand, size int) []int32 {
	members := make([]int32, size)
	for i, rank := range r.Perm(size) {
		members[i] = int32(rank)
	}
	return members
}

func anyTopology(r *rand.Rand, size int) scenarios.Communicator {
	if r.IntN(2) == 0 {
		rows := 1 + r.IntN(size)
		for size%rows != 0 {
			rows--
		}
		return scenarios.Communicator{Cart: &ranks.Grid{Dims: []int{rows, size / rows}, Periods: []bool{r.IntN(2) == 0, r.IntN(2) == 0}}}
	}
	graph := make(ranks.Graph, size)
	for range r.IntN(2 * size) {
		a, b := r.IntN(size), r.IntN(size)
		if graph[a] = append(graph[a], b); a != b {
			graph[b] = append(graph[b], a)
		}
	}
	return scenarios.Communicator{Graph: graph}
}

// varyBlocks gives every block a length of its own, and leaves some empty.
func (s subject) varyBlocks(c *scenarios.Scenario) {
	step, comm := &c.Steps[0], c.Communicators["comm"]
	length := func() int64 { return pick(s.random, 0, step.Count, s.random.Int64N(step.Count+1)) }
	if s.Collective.Flow() != coll.Exchanging {
		step.Counts = make([]int64, c.Ranks)
		for rank := range step.Counts {
			step.Counts[rank] = length()
		}
		if s.Inter && s.Collective.Reduces() { // the sides must receive equal totals
			for i, rank := range comm.Inter[0] {
				step.Counts[rank] = step.Counts[comm.Inter[1][len(comm.Inter[1])-1-i]]
			}
		}
		return
	}

	step.Matrix = make([][]int64, c.Ranks)
	for from := range step.Matrix {
		step.Matrix[from] = make([]int64, c.Ranks)
		for to := range c.Ranks {
			if step.InPlace && to < from {
				step.Matrix[from][to] = step.Matrix[to][from]
			} else if talk(comm, from, to) {
				step.Matrix[from][to] = length()
			}
		}
	}
}

func talk(comm scenarios.Communicator, from, to int) bool {
	switch {
	case comm.Inter != nil:
		return slices.Contains(comm.Inter[0], int32(from)) != slices.Contains(comm.Inter[0], int32(to))
	case comm.Cart != nil:
		return slices.Contains(comm.Cart.Neighbours(from), to)
	case comm.Graph != nil:
		return slices.Contains(comm.Graph[from], to)
	}
	return true
}

// caseText describes a case in the message of a test that fails.
type caseText struct{ *scenarios.Scenario }

func (c caseText) String() string {
	step := c.Steps[0]
	return fmt.Sprintf("%d ranks, %d on a node by %v %v, %s, root %d, %v of %d %v, counts %v %v, in place %t, %+v %v",
		c.Ranks, c.RanksPerNode, c.MapBy, c.Communicators, c.Machine.Model, step.Root, step.Op, step.Count, step.Type,
		step.Counts, step.Matrix, step.InPlace, step.Forcing.Apply(coll.Tuning{}), c.MCA)
}

func newRunner(t *testing.T, options run.Options) *run.Runner {
	runner := run.NewRunner(options)
	t.Cleanup(runner.Close)
	return runner
}

func simulate(t *testing.T, runner *run.Runner, c *scenarios.Scenario) results.Step {
	t.Helper()
	result, err := runner.Run(t.Context(), c)
	require.NoError(t, err, "%v", caseText{c})
	return result.Steps[0]
}
