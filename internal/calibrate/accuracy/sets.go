package main

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/sim/machine"
)

// set is one cluster's measurements.
type set struct {
	name string
	node machine.Node
	// job tells apart the rows that get a machine of their own.
	job func(*measured.Row) string
	// fitted says which of a job's rows of collectives are fitted.
	fitted func(job []measured.Row) func(*measured.Row) bool
}

func is(row *measured.Row, k coll.Collective, algorithms ...string) bool {
	return row.Collective == k && slices.Contains(algorithms, row.Algorithm)
}

func always(fitted func(*measured.Row) bool) func([]measured.Row) func(*measured.Row) bool {
	return func([]measured.Row) func(*measured.Row) bool { return fitted }
}

func node(sockets, numas, l3s, cores int) machine.Node {
	return machine.Node{Sockets: sockets, NumaPerSocket: numas, L3PerNuma: l3s, CoresPerL3: cores}
}

func oneJob(*measured.Row) string { return "" }

var sets = []set{
	{"orfeo-thin", node(2, 1, 1, 12), oneJob, always(func(r *measured.Row) bool {
		return r.MapBy == "core" && (is(r, coll.Bcast, "1", "6") || is(r, coll.Barrier, "3"))
	})},
	{"orfeo-epyc-rome", node(2, 4, 4, 4), oneJob, always(func(r *measured.Row) bool {
		return r.Ranks == 2 || r.MapBy == "core" && (is(r, coll.Bcast, "1", "5") || is(r, coll.Barrier, "4"))
	})},
	{"orfeo-epyc-rooted", node(2, 4, 4, 4), oneJob, always(func(r *measured.Row) bool { return is(r, coll.Reduce, "4") })},
	{"leonardo", node(1, 1, 1, 32), func(r *measured.Row) string { return fmt.Sprintf(" %d/%d", r.Ranks, r.Nodes) }, fittedOnLeonardo},
	{"alaska-ib", node(2, 1, 1, 16), oneJob, always(func(r *measured.Row) bool { return r.Collective == coll.Allgather })},
	{"aws-c5n-efa", node(2, 1, 1, 18), oneJob, always(func(r *measured.Row) bool { return r.Collective == coll.Allreduce })},
	{"aws-hpc6a-efa", node(2, 2, 3, 8), oneJob, always(func(r *measured.Row) bool { return r.Nodes == 32 && bits.Len64(uint64(r.Bytes))%2 == 1 })},
}

// fittedOnLeonardo is allgather and allreduce where that leaves rows to score.
// Otherwise it is every fifth algorithm that was forced.
func fittedOnLeonardo(job []measured.Row) func(*measured.Row) bool {
	usual := func(r measured.Row) bool { return r.Collective == coll.Allgather || r.Collective == coll.Allreduce }
	if slices.ContainsFunc(job, usual) && slices.ContainsFunc(job, func(r measured.Row) bool { return !usual(r) }) {
		return func(r *measured.Row) bool { return usual(*r) }
	}
	var algorithms []string
	for _, r := range job {
		if name := r.Benchmark() + r.Algorithm; r.Algorithm != "" && !slices.Contains(algorithms, name) {
			algorithms = append(algorithms, name)
		}
	}
	return func(r *measured.Row) bool { return slices.Index(algorithms, r.Benchmark()+r.Algorithm)%5 == 0 }
}

// choiceBefore41 is what Open MPI 4.0, which alaska-ib ran, selects on 64 ranks.
func choiceBefore41(r *measured.Row) string {
	switch {
	case r.Collective == coll.Allgather && r.Bytes*64 < 50000, r.Collective == coll.Allreduce && r.Bytes < 10000:
		return "recursive_doubling"
	case r.Collective == coll.Allgather:
		return "neighbor"
	case r.Collective == coll.Allreduce:
		return "ring"
	case r.Bytes < 200:
		return "modified_bruck"
	case r.Bytes < 3000:
		return "linear"
	}
	return "pairwise"
}
