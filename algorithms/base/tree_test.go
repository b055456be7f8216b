package base

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/ranks"
)

// Each rank works out its place alone, so it is not a given that they agree.
func TestRanksAgreeOnOneSpanningTree(t *testing.T) {
	for name, shape := range map[string]func(Rooted) tree{
		"pipeline":          func(r Rooted) tree { return chainTree(r, 0) },
		"5 chains":          func(r Rooted) tree { return chainTree(r, 5) },
		"too many chains":   func(r Rooted) tree { return chainTree(r, 100) },
		"binary":            binaryTree,
		"binomial":          binomialTree,
		"in-order binomial": inOrderBinomialTree,
		"radix 3":           func(r Rooted) tree { return knomialTree(r, 3) },
		"radix 50":          func(r Rooted) tree { return knomialTree(r, 50) },
		"largest radix":     func(r Rooted) tree { return knomialTree(r, 1<<31-1) },
		"in-order binary":   func(r Rooted) tree { return inOrderBinaryTree(r.RankOf(r.Vrank), r.Size) },
	} {
		for p := 1; p < 3000; p += 1 + p/8 {
			root := p - 1
			var reach func(rank, from int) int
			reach = func(rank, from int) int {
				place := shape(Rooted{Vrank: wrap(rank-root, p), Size: p, root: root})
				require.Equal(t, from, place.parent, "%s, rank %d of %d", name, rank, p)
				reached := 1
				for i := range place.degree {
					reached += reach(place.child(i), rank)
				}
				return reached
			}
			assert.Equal(t, p, reach(root, ranks.NoRank), name)
		}
	}
}
