package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// BcastScatterAllgather is van de Geijn's broadcast with recursive doubling,
// number 8 in tuned.
//
// Idea: the root scatters p blocks down a binomial tree, and the ranks then
// gather them all, doubling what they hold in every round. With 4 ranks,
// numbered from the root, and blocks a to d:
//
//	scatter:   0→2 cd, then 0→1 b  2→3 d
//	allgather: 0↔1 2↔3 (one block), then 0↔2 1↔3 (two blocks)
//
// Cost: 2⌈log₂ p⌉α + 2nβ(p−1)/p. The bytes no longer grow with the ranks. If
// p is not a power of two, ranks that find no partner are served by those that
// did, in further rounds.
//
// Restrictions: it becomes basic_linear with fewer elements than ranks.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_scatter_allgather.
var BcastScatterAllgather = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "scatter_allgather",
	Idea:       "The root scatters the data in blocks, and the ranks gather them all by recursive doubling.",
	Fallback:   linearIfTooShortToScatter,
	Cost: coll.Cost{
		Formula: "2⌈log₂ p⌉α + 2nβ(p−1)/p",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Messages(2*CeilLog2(s.Ranks), 2*allButOneBlock(s.Bytes(), s.Ranks))
		},
		Exact:  halvesEvenly,
		Within: 2.5,
	},
	Run: bcastScatterAllgather,
}

func bcastScatterAllgather(c coll.Comm, a coll.Args) {
	if a.Recv.Bytes() == 0 {
		return
	}
	r, buf := FromRoot(c, a.Root), a.Recv
	blocks := scatterDown(c, r, buf)

	for distance := 1; distance < r.Size; distance *= 2 {
		// Each group of that many ranks holds all of its members' blocks.
		heldBy := func(number int) data.Buffer {
			first := int64(number &^ (distance - 1))
			return blocks.run(buf, first, first+int64(distance))
		}
		partner := r.Vrank ^ distance
		theirs := heldBy(partner)
		if partner < r.Size {
			c.Sendrecv(heldBy(r.Vrank), r.RankOf(partner), restOf(buf, theirs), r.RankOf(partner))
		}
		relayToUnpaired(c, r, distance, theirs, theirs.First(buf.Count()))
	}
}

// scatterDown gives each rank its own block of buf, down a binomial tree. Blocks
// are rounded up, so the last ranks may get a short one or none.
func scatterDown(c coll.Comm, r Rooted, buf data.Buffer) segments {
	p := int64(r.Size)
	blocks := segments{buf.Count(), (buf.Count() + p - 1) / p}

	span := 1 << CeilLog2(r.Size) // of my subtree
	if r.Vrank != 0 {
		span = r.Vrank & -r.Vrank
		if rest := blocks.run(buf, int64(r.Vrank), p); rest.Count() > 0 {
			c.Recv(rest, r.RankOf(r.Vrank-span))
		}
	}
	for span /= 2; span > 0; span /= 2 {
		child := r.Vrank + span
		if part := blocks.run(buf, int64(child), int64(child+span)); part.Count() > 0 {
			c.Send(part, r.RankOf(child))
		}
	}
	return blocks
}

// restOf is buf from the start of a part of it: what Open MPI posts for that part.
func restOf(buf, part data.Buffer) data.Buffer {
	return buf.From(int64((part.Offset() - buf.Offset()) / buf.Type().Size()))
}

func linearIfTooShortToScatter(s coll.Shape, _ coll.Tuning) *coll.Fallback {
	if s.Bytes() == 0 {
		return nil // Open MPI returns before it looks at the count
	}
	return ifCountBelowRanks(s, BcastBasicLinear)
}
