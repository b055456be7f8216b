package base

import "github.com/collsim/collsim/algorithms/coll"

// BcastChain is the broadcast along several pipelines, number 2 in tuned.
//
// Idea: the root feeds f chains, and each rank passes every segment on to the
// next in its chain. With 7 ranks, numbered from the root, and fan-out 2:
//
//	0→1→2→3
//	0→4→5→6
//
// Cost: (⌈(p−1)/f⌉ − 1 + fk)(α + nβ/k) for k segments. More chains are shorter,
// but the root sends everything f times.
//
// Restrictions: a fan-out below 1 counts as 1, and one above 32 as 32.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_chain.
var BcastChain = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "chain",
	Idea:       "The root feeds several chains of ranks, and each rank passes every segment on to the next.",
	Knobs:      coll.SegmentSize | coll.Fanout,
	Cost:       chainsCost,
	Run:        bcastChain,
}

func bcastChain(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	t := chainTree(r, a.Fanout)
	bcastDownTree(c, &a, &t)
}

// chainTree hangs the other ranks from the root, in chains of nearly equal length.
//
//	0 ─┬─ 1 ─ 2 ─ 3
//	   └─ 4 ─ 5
func chainTree(r Rooted, fanout int32) (t tree) {
	f := chainCount(r.Size, fanout)
	chains := splitEvenly(int64(r.Size-1), f)
	t.setParent(r, r.Vrank-1) // unless the rank is the head of a chain
	for i := range f {
		head := int(chains.Start(i)) + 1
		tail := int(chains.Start(i + 1))
		if r.Vrank == 0 && head <= tail {
			t.addChild(r.RankOf(head))
		}
		if r.Vrank == head {
			t.setParent(r, 0)
		}
		if head <= r.Vrank && r.Vrank < tail {
			child := r.RankOf(r.Vrank + 1)
			t.addChild(child)
		}
	}
	return t
}

// chainCount is the fan-out that Open MPI really uses.
func chainCount(p int, fanout int32) int { return max(1, min(int(fanout), maxFanout, p-1)) }
