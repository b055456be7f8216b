package scene

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/collsim/collsim/sim/machine"
)

// Row is a rank or, in a large run, several that sit side by side.
type Row struct {
	Label string `json:"label"`
	// Rank is the first of its Ranks; Node and Socket are that one's.
	Rank   int32 `json:"rank"`
	Ranks  int   `json:"ranks"`
	Node   int   `json:"node"`
	Socket int   `json:"socket"`
	// Seat is short for its place in each of the scene's Levels, such as "n1s0".
	Seat string `json:"seat"`
}

// Level is the way in which nodes, or sockets, divide the rows.
type Level struct {
	Name   string  `json:"name"`
	Groups []Group `json:"groups"`
}

// Group is the consecutive rows of one node or socket.
type Group struct {
	Number int `json:"number"`
	First  int `json:"first"`
	Rows   int `json:"rows"`
}

// seating orders ranks by node and socket, so that distance in a picture is
// distance in the machine.
type seating struct {
	rows   []Row
	levels []Level
	rowOf  []int32 // by rank
}

func seat(placement *machine.Placement, maxRows int) seating {
	ranks := make([]Row, placement.Ranks())
	for rank := range ranks {
		node, seat := placement.Locate(rank)
		ranks[rank] = Row{Rank: int32(rank), Node: node, Socket: int(seat.Socket)}
	}
	slices.SortStableFunc(ranks, func(a, b Row) int { return cmp.Or(a.Node-b.Node, a.Socket-b.Socket) })

	s := seating{rowOf: make([]int32, len(ranks)), levels: []Level{}}
	band := 1
	for band*maxRows < len(ranks) {
		band *= 2 // so that rows seldom straddle two sockets
	}
	for members := range slices.Chunk(ranks, band) {
		for _, member := range members {
			s.rowOf[member.Rank] = int32(len(s.rows))
		}
		row := members[0]
		if row.Label, row.Ranks = strconv.Itoa(int(row.Rank)), len(members); row.Ranks > 1 {
			row.Label += fmt.Sprintf("…%d", members[row.Ranks-1].Rank)
		}
		s.rows = append(s.rows, row)
	}
	s.addLevel("node", func(r Row) int { return r.Node })
	s.addLevel("socket", func(r Row) int { return r.Socket })
	return s
}

// addLevel leaves out a level that divides the rows no further than the one above.
func (s *seating) addLevel(name string, number func(Row) int) {
	level, above := Level{Name: name}, 1
	for i, row := range s.rows {
		if i == 0 || row.Node != s.rows[i-1].Node || number(row) != number(s.rows[i-1]) {
			level.Groups = append(level.Groups, Group{Number: number(row), First: i})
		}
		level.Groups[len(level.Groups)-1].Rows++
	}
	if len(s.levels) > 0 {
		above = len(s.levels[0].Groups)
	}
	if len(level.Groups) > above {
		s.levels = append(s.levels, level)
		for i, row := range s.rows {
			s.rows[i].Seat += name[:1] + strconv.Itoa(number(row))
		}
	}
}
