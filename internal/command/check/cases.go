package check

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Case is one call to try.
type Case struct {
	Library *coll.Library
	Ranks   int
	Count   int64
	Root    int
	Op      data.Op
	InPlace bool
	// Uneven: the blocks have from 0 to Count elements.
	Uneven bool
	// Unbuffered: every send waits for its receive, as MPI allows and as long ones do.
	Unbuffered bool
	Knob       Knob
}

// Knob is a step's key and its value. The zero Knob leaves the algorithm's defaults.
type Knob struct {
	Key   string
	Value int32
}

// fewRanks is the most for which every root, long vectors and knobs are tried.
const fewRanks = 9

// cases goes from few ranks to many, from short to long, and from plain to special.
func cases(a *coll.Algorithm, rankCounts []int) iter.Seq[Case] {
	return func(yield func(Case) bool) {
		for _, p := range slices.Compact(slices.Sorted(slices.Values(rankCounts))) {
			for _, count := range countsFor(a.Collective, p) {
				for _, c := range variants(a, Case{Ranks: p, Count: count}) {
					if !yield(c) {
						return
					}
				}
			}
		}
	}
}

func countsFor(k coll.Collective, ranks int) []int64 {
	if k == coll.Barrier {
		return []int64{0}
	}
	p := int64(ranks)
	counts := []int64{1, 2, 3}
	if k.Flow() == coll.Whole || ranks <= fewRanks { // a vector may be shared out among the ranks
		counts = append(counts, max(p-1, 1), p, p+1, 3*p+2)
	}
	if ranks <= fewRanks {
		counts = append(counts, 2500) // longer than the usual segment sizes
	}
	slices.Sort(counts)
	return slices.Compact(counts)
}

func variants(a *coll.Algorithm, plain Case) []Case {
	k, p, all := a.Collective, plain.Ranks, []Case{plain}
	// cross adds a changed copy of each case so far, for each of n values.
	cross := func(when bool, n int, change func(c *Case, i int)) {
		for i, before := 0, len(all); when && i < n*before; i++ {
			c := all[i%before]
			change(&c, i/before)
			all = append(all, c)
		}
	}
	cross(k.Rooted() && p <= fewRanks, p-1, func(c *Case, i int) { c.Root = i + 1 })
	cross(k.Rooted() && p > fewRanks, 2, func(c *Case, i int) { c.Root = []int{p / 3, p - 1}[i] })
	cross(k.Varies(), 1, func(c *Case, _ int) { c.Uneven = true })
	cross(k.Reduces(), 1, func(c *Case, _ int) { c.Op = data.Affine })
	cross(scenarios.AllowsInPlace(k), 1, func(c *Case, _ int) { c.InPlace = true })
	knobs := knobsOf(a)
	cross(p <= fewRanks && plain.Count < 100, len(knobs), func(c *Case, i int) { c.Knob = knobs[i] })
	cross(true, 1, func(c *Case, _ int) { c.Unbuffered = true })
	return all
}

func knobsOf(a *coll.Algorithm) (all []Knob) {
	for _, knob := range []struct {
		heeded coll.Knobs
		key    string
		values []int32
	}{
		{coll.SegmentSize, "segment_size", []int32{8, 24}},
		{coll.Fanout, "fanout", []int32{1, 3}},
		{coll.Radix, "radix", []int32{2, 3}},
		{coll.MaxRequests, "max_requests", []int32{1, 2}},
	} {
		for _, value := range knob.values {
			if a.Knobs&knob.heeded != 0 {
				all = append(all, Knob{knob.key, value})
			}
		}
	}
	return all
}

// scenario is the case, on one node. A barrier has no data to get wrong, so
// Run looks at its times.
func (c Case) scenario(a *coll.Algorithm) *scenarios.Scenario {
	k := a.Collective
	s := &scenarios.Scenario{Library: c.Library, Ranks: c.Ranks, Machine: machine.Default(), Data: scenarios.DataReal}
	s.Machine.Node.CoresPerL3 = max(s.Machine.Node.CoresPerL3, (c.Ranks+1)/2)
	if c.Unbuffered {
		s.Machine.SetRendezvousFrom(0)
	}

	step := scenarios.Step{Where: where, Collective: k, Custom: a, Type: data.Uint64, Op: c.Op, Root: c.Root, InPlace: c.InPlace, Count: c.Count}
	switch c.Knob.Key {
	case "segment_size":
		step.Forcing.SegmentSize = new(sim.Bytes(c.Knob.Value))
	case "fanout":
		step.Forcing.Fanout = &c.Knob.Value
	case "radix":
		step.Forcing.Radix = &c.Knob.Value
	case "max_requests":
		step.Forcing.MaxRequests = &c.Knob.Value
	}
	talk := func(int, int) bool { return true }
	if k.Neighbourly() {
		line := ranks.Grid{Dims: []int{c.Ranks}, Periods: []bool{false}}
		step.Comm, s.Communicators = "line", map[string]scenarios.Communicator{"line": {Cart: &line}}
		talk = func(a, b int) bool { return a == b+1 || b == a+1 }
	}
	if c.Uneven {
		step.Counts, step.Matrix = c.unevenCounts(k, talk)
	}
	s.Steps = []scenarios.Step{step}
	return s
}

// unevenCounts makes a matrix that is symmetric only where in_place needs that.
func (c Case) unevenCounts(k coll.Collective, talk func(a, b int) bool) (counts []int64, matrix [][]int64) {
	row := func(from int) []int64 {
		counts, weight := make([]int64, c.Ranks), 2
		if c.InPlace {
			weight = 1
		}
		for to := range counts {
			if k.Flow() != coll.Exchanging || talk(from, to) {
				counts[to] = []int64{c.Count, 0, (c.Count + 1) / 2}[(weight*from+to)%3]
			}
		}
		return counts
	}
	if k.Flow() != coll.Exchanging {
		return row(0), nil
	}
	for from := range c.Ranks {
		matrix = append(matrix, row(from))
	}
	return nil, matrix
}

// Scenario is the text of a scenario file that runs the case.
func (c Case) Scenario(a *coll.Algorithm) string {
	s := c.scenario(a)
	step, k := s.Steps[0], a.Collective
	var text strings.Builder
	line := func(when bool, format string, value any) {
		if when {
			fmt.Fprintf(&text, format+"\n", value)
		}
	}
	flow := func(value any) []byte {
		encoded, _ := json.Marshal(value)
		return encoded
	}
	large := s.Machine.Node != machine.Default().Node
	line(s.LibraryOrDefault() != algorithms.Default(), "library: %v", c.Library)
	line(true, "ranks: %d", c.Ranks)
	line(large || c.Unbuffered, "%s:", "machine")
	line(large, "  node: {cores_per_l3: %d}", s.Machine.Node.CoresPerL3)
	line(c.Unbuffered, "  mpi: {rendezvous_from: 0, blocking_rendezvous_from: 0}  # %s", "no send is buffered")
	line(k.Neighbourly(), "communicators:\n  line: {cart: {dims: [%d], periods: [false]}}", c.Ranks)
	line(true, "steps:\n  - collective: %v", k)
	line(true, "    script: %s", flow(a.File))
	line(k.Neighbourly(), "    comm: %s", step.Comm)
	line(k != coll.Barrier, "    datatype: %v", step.Type)
	line(k != coll.Barrier && !c.Uneven, "    count: %d", c.Count)
	line(step.Counts != nil, "    counts: %s", flow(step.Counts))
	line(step.Matrix != nil, "    counts: %s", flow(step.Matrix))
	line(k.Reduces(), "    op: %v", c.Op)
	line(k.Rooted(), "    root: %d", c.Root)
	line(c.InPlace, "    in_place: %v", true)
	line(c.Knob.Key != "", "    "+c.Knob.Key+": %d", c.Knob.Value)
	return text.String()
}
