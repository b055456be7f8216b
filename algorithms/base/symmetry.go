package base

import "github.com/collsim/collsim/algorithms/coll"

// The symmetries that several algorithms have.
var (
	// roundTheRing: every rank talks to its ring neighbours, in p−1 rounds.
	roundTheRing = &coll.Symmetry{Rounds: allButOne}
	// atEachDistance: in round k, every rank talks to those k places away.
	atEachDistance = &coll.Symmetry{Rounds: allButOne, Spreads: true}
	// atDoublingDistances: every rank talks to those 1, 2, 4 and so on places away.
	atDoublingDistances = &coll.Symmetry{}
	// bitByBit: every rank talks to those that differ from it in one bit.
	bitByBit = &coll.Symmetry{Xor: true}
)

func allButOne(p int) int { return p - 1 }

func half(p int) int { return p / 2 }

func dividesUnevenly(s coll.Shape, _ coll.Tuning) string {
	if s.Count%int64(s.Ranks) != 0 {
		return "the vector cannot be cut into equal blocks, one for each rank"
	}
	return ""
}
