package scenarios

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/ranks"
)

func communicatorKeys() document.Keys[Communicator] {
	type c = Communicator
	grid := document.Keys[ranks.Grid]{
		document.Field("dims", "The length of each dimension; their product is the number of ranks",
			document.ListOf(document.Whole(1, MaxRanks)), func(g *ranks.Grid) *[]int { return &g.Dims }).Require(),
		document.Field("periods", "Whether each dimension wraps round; by default none does",
			document.ListOf(document.Bool()), func(g *ranks.Grid) *[]bool { return &g.Periods }),
	}
	return document.Keys[c]{
		document.Field("split", "A colour for each world rank; each colour is a communicator",
			document.ListOf(document.Whole(0, math.MaxInt32)), func(d *c) *[]int { return &d.Split }),
		document.Field("inter", "The world ranks of the two sides of an intercommunicator",
			document.ListOf(document.ListOf(document.Whole[int32](0, MaxRanks-1))), func(d *c) *[][]int32 { return &d.Inter }),
		document.Field("cart", "A grid over all ranks, in row-major order", document.Optional(grid.Type()), func(d *c) **ranks.Grid { return &d.Cart }),
		document.Field("graph", "Each rank's neighbours; every edge is listed at both ends",
			document.ListOf(document.ListOf(document.Whole(0, MaxRanks-1))), func(d *c) *[][]int { return (*[][]int)(&d.Graph) }),
	}
}

func communicatorsKey() document.Key[draft] {
	keys := communicatorKeys()
	one := keys.Schema()
	one["minProperties"], one["maxProperties"] = 1, 1
	return document.Key[draft]{
		Name: "communicators", Doc: "Communicators, under the names that steps call them by",
		Schema: document.Schema{"type": "object", "additionalProperties": one},
		Read: func(d *draft, n *document.Node) error {
			if err := n.Expect(document.Mapping); err != nil {
				return err
			}
			d.Communicators = make(map[string]Communicator, len(n.Entries))
			for _, entry := range n.Entries {
				var c Communicator
				if err := keys.Decode(entry.Value, &c); err != nil {
					return err
				}
				if len(entry.Value.Entries) != 1 || entry.Key == "" {
					return entry.Errorf("a communicator has a name, and exactly one of the keys %v", keys.Names())
				}
				if c.Cart != nil && c.Cart.Periods == nil {
					c.Cart.Periods = make([]bool, len(c.Cart.Dims))
				}
				if err := c.validate(d.Ranks); err != nil {
					d.failPoint(entry.Errorf("communicator %s: %w", entry.Key, err))
				}
				d.Communicators[entry.Key] = c
			}
			return nil
		},
	}
}

// Groups makes the groups of a valid communicator: one for each colour, the two
// sides of an intercommunicator, or else the whole world.
func (c Communicator) Groups(contexts *ranks.Contexts, size int) []*ranks.Group {
	var topology ranks.Topology
	switch {
	case c.Split != nil:
		return contexts.Split(byColour(c.Split))
	case c.Inter != nil:
		return contexts.Inter(c.Inter[0], c.Inter[1])
	case c.Cart != nil:
		topology = *c.Cart
	case c.Graph != nil:
		topology = c.Graph
	}
	return []*ranks.Group{contexts.World(size, topology)}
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

func (c Communicator) validate(size int) error {
	switch {
	case c.Split != nil:
		return onePerRank("split", "colours", len(c.Split), size)
	case c.Inter != nil:
		return validateInter(c.Inter, size)
	case c.Cart != nil:
		return validateGrid(c.Cart, size)
	case c.Graph != nil:
		return validateGraph(c.Graph, size)
	}
	return errors.New("it has no definition")
}

func onePerRank(key, items string, given, size int) error {
	if given != size {
		return fmt.Errorf("%s has %d %s, but needs one for each of the %d ranks", key, given, items, size)
	}
	return nil
}

func inWorld(rank, size int) error {
	if rank < 0 || rank >= size {
		return fmt.Errorf("there is no rank %d: the ranks are 0 to %d", rank, size-1)
	}
	return nil
}

func validateInter(sides [][]int32, size int) error {
	if len(sides) != 2 || len(sides[0]) == 0 || len(sides[1]) == 0 {
		return errors.New("inter takes two lists of ranks, and neither may be empty")
	}
	seen := map[int32]bool{}
	for _, rank := range slices.Concat(sides...) {
		if err := inWorld(int(rank), size); err != nil {
			return err
		}
		if seen[rank] {
			return fmt.Errorf("rank %d is listed twice", rank)
		}
		seen[rank] = true
	}
	return nil
}

// maxDimensions is more than any grid of MaxRanks has use for.
const maxDimensions = 32

func validateGrid(g *ranks.Grid, size int) error {
	if len(g.Dims) == 0 || len(g.Dims) > maxDimensions || slices.Min(g.Dims) < 1 {
		return fmt.Errorf("a grid has 1 to %d dimensions, each of length 1 or more", maxDimensions)
	}
	if len(g.Periods) != len(g.Dims) {
		return fmt.Errorf("there are %d dims, but %d periods", len(g.Dims), len(g.Periods))
	}
	cells := 1.0
	for _, length := range g.Dims {
		cells *= float64(length)
	}
	if cells != float64(size) {
		return fmt.Errorf("dims %v make a grid of %.0f, but there are %d ranks", g.Dims, cells, size)
	}
	return nil
}

func validateGraph(g ranks.Graph, size int) error {
	if err := onePerRank("graph", "lists", len(g), size); err != nil {
		return err
	}
	edges := map[[2]int]int{}
	for rank, neighbours := range g {
		for _, neighbour := range neighbours {
			if err := inWorld(neighbour, size); err != nil {
				return err
			}
			edges[[2]int{rank, neighbour}]++
		}
	}
	for rank, neighbours := range g {
		for _, neighbour := range neighbours {
			if there, back := edges[[2]int{rank, neighbour}], edges[[2]int{neighbour, rank}]; there != back {
				return fmt.Errorf("the graph is not symmetric: rank %d has %d edges to rank %d, which has %d back", rank, there, neighbour, back)
			}
		}
	}
	return nil
}
