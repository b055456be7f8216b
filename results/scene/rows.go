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
	// Rank is the first of its Ranks.
	Rank  int32 `json:"rank"`
	Ranks int   `json:"ranks"`
	// Socket is an index into the scene's Sockets.
	Socket int `json:"socket"`
}

// Group is the consecutive rows that are on one socket, or on one node.
type Group struct {
	First  int `json:"first"`
	Rows   int `json:"rows"`
	Node   int `json:"node"`
	Socket int `json:"socket"`
}

// seating orders ranks by node and socket, so that distance in a picture is
// distance in the machine.
type seating struct {
	rows    []Row
	sockets []Group
	rowOf   []int32 // by rank
	band    int     // ranks to a row
}

func seat(placement *machine.Placement, maxRows int) seating {
	type place struct{ node, socket, rank int }
	places := make([]place, placement.Ranks())
	for rank := range places {
		node, seat := placement.Locate(rank)
		places[rank] = place{node, int(seat.Socket), rank}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Or(a.node-b.node, a.socket-b.socket) })

	s := seating{rowOf: make([]int32, len(places)), band: 1}
	for s.band*maxRows < len(places) {
		s.band *= 2 // so that rows seldom straddle two sockets
	}
	for members := range slices.Chunk(places, s.band) {
		first := members[0]
		if last := len(s.sockets) - 1; last < 0 || s.sockets[last].Node != first.node || s.sockets[last].Socket != first.socket {
			s.sockets = append(s.sockets, Group{First: len(s.rows), Node: first.node, Socket: first.socket})
		}
		s.sockets[len(s.sockets)-1].Rows++
		for _, member := range members {
			s.rowOf[member.rank] = int32(len(s.rows))
		}
		label := strconv.Itoa(first.rank)
		if len(members) > 1 {
			label = fmt.Sprintf("%d…%d", first.rank, members[len(members)-1].rank)
		}
		s.rows = append(s.rows, Row{label, int32(first.rank), len(members), len(s.sockets) - 1})
	}
	return s
}

func (s seating) nodes() []Group {
	var nodes []Group
	for _, g := range s.sockets {
		if last := len(nodes) - 1; last >= 0 && nodes[last].Node == g.Node {
			nodes[last].Rows += g.Rows
		} else {
			nodes = append(nodes, g)
		}
	}
	return nodes
}
