package run

import (
	"slices"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/scenarios"
)

// communicator is one definition of a scenario: the groups that it makes, and
// where each world rank is in them.
type communicator struct {
	groups []*ranks.Group
	seats  []seat // nil if the one group is the whole world
}

// seat is a world rank's group, or -1 if it has none, and its rank there.
type seat struct{ group, rank int32 }

func (c *communicator) seat(worldRank int) (group, rank int) {
	if c.seats == nil {
		return 0, worldRank
	}
	return int(c.seats[worldRank].group), int(c.seats[worldRank].rank)
}

func newCommunicator(contexts *ranks.Contexts, size int, definition scenarios.Communicator) *communicator {
	groups := definition.Groups(contexts, size)
	if definition.Split == nil && definition.Inter == nil {
		return &communicator{groups: groups}
	}
	c := &communicator{groups, slices.Repeat([]seat{{group: -1}}, size)}
	for i, g := range groups {
		for rank := range g.Size() {
			c.seats[g.WorldRank(rank)] = seat{int32(i), int32(rank)}
		}
	}
	return c
}
