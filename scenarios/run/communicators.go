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
	var groups []*ranks.Group
	switch {
	case definition.Split != nil:
		groups = contexts.Split(byColour(definition.Split))
	case definition.Inter != nil:
		groups = contexts.Inter(definition.Inter[0], definition.Inter[1])
	default:
		var topology ranks.Topology
		if definition.Cart != nil {
			topology = *definition.Cart
		} else if definition.Graph != nil {
			topology = definition.Graph
		}
		return &communicator{groups: []*ranks.Group{contexts.World(size, topology)}}
	}

	c := &communicator{groups, slices.Repeat([]seat{{group: -1}}, size)}
	for i, g := range groups {
		for rank := range g.Size() {
			c.seats[g.WorldRank(rank)] = seat{int32(i), int32(rank)}
		}
	}
	return c
}

// byColour lists the ranks of each colour, the colours in order of first use.
func byColour(colours []int) [][]int32 {
	var parts [][]int32
	partOf := map[int]int{}
	for rank, colour := range colours {
		part, known := partOf[colour]
		if !known {
			part, partOf[colour] = len(parts), len(parts)
			parts = append(parts, nil)
		}
		parts[part] = append(parts[part], int32(rank))
	}
	return parts
}
