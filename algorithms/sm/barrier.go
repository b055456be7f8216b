package sm

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
)

// barrierProtocol is a fan-in to rank 0 and a fan-out from it.
//
// Idea: a rank waits until its "in" word has counted all its children, adds one
// to its parent's, and spins on its own "out" word until the parent sets that.
// Then it sets its children's. Every rank spins only on words of its own, and
// successive barriers alternate between two pairs of them.
//
// Cost: the d children of a rank take turns at its "in" word, so each of the h
// levels costs (d + 1)α on the way up and α on the way down.
//
// Open MPI 4.1.4: mca_coll_sm_barrier_intra.
func barrierProtocol() protocol {
	return newProtocol(coll.Algorithm{
		Collective: coll.Barrier,
		Name:       "tree",
		Idea:       "Ranks count themselves in up a tree of shared words, and rank 0 releases them back down it.",
		Cost: coll.Cost{
			Formula: "h·(d + 2)·α, for a tree of degree d and height h",
			Time:    barrierTime, Exact: base.Never, Within: 2,
		},
	}, barrier, barrierNeeds)
}

func barrier(s segment, _ coll.Args) {
	rank := s.Rank()
	parent, children := s.tree(0)
	pair := s.memory.Turn(barriers) % 2

	// Fan in: wait for all the children, and tell the parent.
	if len(children) > 0 {
		in := s.inWord(rank, pair)
		s.Await(in, int32(len(children)))
		s.Set(in, 0)
	}
	if rank != 0 {
		s.Add(s.inWord(parent, pair), 1)
	}

	// Fan out: wait for the parent, and release the children.
	if rank != 0 {
		s.awaitAndClear(s.outWord(rank, pair))
	}
	for _, child := range children {
		s.Set(s.outWord(child, pair), 1)
	}
}

// inWord counts the children of a rank that have arrived.
func (s segment) inWord(rank, pair int) ranks.Word {
	offset := sim.Bytes(pair) * noticeBytes
	return s.memory.Word(s.barrierAt(rank) + offset)
}

// outWord is where a rank's parent releases it.
func (s segment) outWord(rank, pair int) ranks.Word {
	offset := s.control + sim.Bytes(pair)*noticeBytes
	return s.memory.Word(s.barrierAt(rank) + offset)
}

func barrierNeeds(g geometry, _ coll.Shape) error {
	if g.control%shmmodel.WordBytes != 0 {
		return fmt.Errorf("coll_sm_control_size is %d, and Open MPI would hang, with parents and children at different words: "+
			"it must be a multiple of %d", g.control, shmmodel.WordBytes)
	}
	return nil
}
