package scene

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// Pattern is who sends to whom, laid out in the unit square.
type Pattern struct {
	// Tree: the root is at the top. Otherwise the rows go clockwise round a circle,
	// with the nodes' leaders on an inner circle if the algorithm has two levels.
	Tree bool `json:"tree"`
	// Points are by row.
	Points []Point `json:"points"`
	// Spacing is the least distance between two Points that are side by side.
	Spacing float64 `json:"spacing"`
	Links   []Link  `json:"links"`
	// Labelled: there is room to write each link's rounds on it.
	Labelled bool `json:"labelled"`
}

// Point is a position; y runs downwards.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Link is all the transfers from one row to another.
type Link struct {
	From    int32     `json:"from"`
	To      int32     `json:"to"`
	Count   int       `json:"count"`
	Bytes   sim.Bytes `json:"bytes"`
	Network bool      `json:"network,omitempty"`
	// Rounds names those in which it is used, such as "2" or "1–7".
	Rounds string `json:"rounds"`
	// Via is the control point of its curve, which keeps clear of the link back.
	Via Point `json:"via"`

	firstRound, lastRound int
}

// maxTreeDepth is the depth from which a tree is really a chain, and looks better as a ring.
const maxTreeDepth = 10

// maxLabelled is the most links that are labelled.
const maxLabelled = 32

// newPattern also gives each transfer its Link. Nodes are for an algorithm of two levels, and otherwise nil.
func newPattern(transfers []Transfer, rows int, nodes []Group) Pattern {
	p := Pattern{Links: []Link{}}
	index := map[[2]int32]int32{}
	for i := range transfers {
		t := &transfers[i]
		if t.Link = trace.None; t.Round == 0 {
			continue
		}
		var known bool
		if t.Link, known = index[[2]int32{t.From, t.To}]; !known {
			t.Link = int32(len(p.Links))
			index[[2]int32{t.From, t.To}] = t.Link
			p.Links = append(p.Links, Link{From: t.From, To: t.To, Network: t.Network, firstRound: t.Round})
		}
		link := &p.Links[t.Link]
		link.Count, link.Bytes = link.Count+1, link.Bytes+t.Bytes
		link.firstRound, link.lastRound = min(link.firstRound, t.Round), max(link.lastRound, t.Round)
	}

	if leaders := p.leaders(rows, nodes); leaders != nil {
		p.layOutLevels(rows, nodes, leaders)
	} else if p.Tree = p.layOutTree(rows); !p.Tree {
		p.layOutRing(rows)
	}
	p.Labelled = len(p.Links) <= min(rows, maxLabelled) && !slices.ContainsFunc(p.Links, func(l Link) bool { return l.Count > 2 })
	for i := range p.Links {
		link := &p.Links[i]
		_, hasReverse := index[[2]int32{link.To, link.From}]
		link.Via, link.Rounds = p.via(link, hasReverse), link.describeRounds()
	}
	return p
}

func (l *Link) describeRounds() string {
	switch {
	case l.firstRound == l.lastRound:
		return strconv.Itoa(l.firstRound)
	case l.Count == 2:
		return fmt.Sprintf("%d, %d", l.firstRound, l.lastRound)
	}
	return fmt.Sprintf("%d–%d", l.firstRound, l.lastRound)
}

func (p *Pattern) via(link *Link, hasReverse bool) Point {
	a, b := p.Points[link.From], p.Points[link.To]
	middle := Point{(a.X + b.X) / 2, (a.Y + b.Y) / 2}
	if length := math.Hypot(b.X-a.X, b.Y-a.Y); hasReverse && length > 0 {
		bend := min(0.2, 0.06/length)
		if p.Tree {
			bend = min(bend, 0.25*p.Spacing/length)
		}
		middle.X, middle.Y = middle.X+(b.Y-a.Y)*bend, middle.Y-(b.X-a.X)*bend
	}
	return Point{math.Round(middle.X*1e4) / 1e4, math.Round(middle.Y*1e4) / 1e4}
}

func (p *Pattern) layOutRing(rows int) {
	p.Points, p.Spacing = make([]Point, rows), math.Sin(math.Pi/float64(max(rows, 2)))
	for row := range p.Points {
		p.Points[row] = onCircle(float64(row), rows, 0.5)
	}
}

func onCircle(row float64, rows int, radius float64) Point {
	sin, cos := math.Sincos(Angle(row, rows))
	return Point{0.5 + radius*cos, 0.5 + radius*sin}
}

// leaders has the row of each node that uses the network. It is nil unless each node has just one.
func (p *Pattern) leaders(rows int, nodes []Group) (leaders []int) {
	crosses := make([]bool, rows)
	for _, link := range p.Links {
		if link.Network {
			crosses[link.From], crosses[link.To] = true, true
		}
	}
	for _, node := range nodes {
		own := crosses[node.First:][:node.Rows]
		leader := slices.Index(own, true)
		if leader < 0 || slices.Contains(own[leader+1:], true) {
			return nil
		}
		leaders = append(leaders, node.First+leader)
	}
	return leaders
}

// layOutLevels gives each node its sector of the ring, with the leader on an inner circle.
func (p *Pattern) layOutLevels(rows int, nodes []Group, leaders []int) {
	const inner = 0.24
	p.layOutRing(rows)
	p.Spacing = min(p.Spacing, 0.5-inner, 2*inner*math.Sin(math.Pi/float64(len(nodes))))
	for i, node := range nodes {
		edge, width := float64(node.First)-0.5, float64(node.Rows)
		seat := 0.0
		for row := node.First; row < node.First+node.Rows; row++ {
			if row == leaders[i] {
				p.Points[row] = onCircle(edge+width/2, rows, inner)
			} else {
				seat++
				p.Points[row] = onCircle(edge+seat, rows, 0.5)
			}
		}
	}
}

// Angle is where a row is on the ring, in radians clockwise from the right.
func Angle(row float64, rows int) float64 { return 2*math.Pi*row/float64(rows) - math.Pi/2 }

// layOutTree reports false if the links do not form one shallow tree over all rows.
func (p *Pattern) layOutTree(rows int) bool {
	if rows < 2 || len(p.Links) < rows-1 || len(p.Links) > 3*rows {
		return false
	}
	neighbours, edges := make([][]int32, rows), 0
	for _, link := range p.Links {
		if link.From != link.To && !slices.Contains(neighbours[link.From], link.To) {
			neighbours[link.From], neighbours[link.To] = append(neighbours[link.From], link.To), append(neighbours[link.To], link.From)
			edges++
		}
	}
	if edges != rows-1 {
		return false
	}

	// Leaves stand side by side, and a parent over the middle of its children.
	points, visited := make([]Point, rows), make([]bool, rows)
	var leaves, depth float64
	var place func(row int32, level float64) float64
	place = func(row int32, level float64) float64 {
		visited[row], depth = true, max(depth, level)
		var children []float64
		for _, child := range slices.Sorted(slices.Values(neighbours[row])) {
			if !visited[child] {
				children = append(children, place(child, level+1))
			}
		}
		if children == nil {
			children, leaves = []float64{leaves + 0.5}, leaves+1
		}
		points[row] = Point{(children[0] + children[len(children)-1]) / 2, level}
		return points[row].X
	}
	place(p.root(rows), 0)
	if slices.Contains(visited, false) || depth >= maxTreeDepth || leaves == 1 && rows > 3 {
		return false
	}
	for i := range points {
		points[i] = Point{points[i].X / leaves, points[i].Y / depth}
	}
	p.Points, p.Spacing = points, 1/leaves
	return true
}

// root is where the data ends up or comes from. Where it goes up a tree and
// down again, the root is the row that is the last to send on its way up.
func (p *Pattern) root(rows int) int32 {
	firstSend, receives := make([]int, rows), make([]bool, rows)
	for _, link := range slices.Backward(p.Links) {
		firstSend[link.From], receives[link.To] = link.firstRound, true
	}
	if source := slices.Index(receives, false); source >= 0 && !slices.Contains(receives[source+1:], false) {
		return int32(source)
	}
	if sink := slices.Index(firstSend, 0); sink >= 0 {
		return int32(sink)
	}
	return int32(slices.Index(firstSend, slices.Max(firstSend)))
}
