package scene

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// Column is the place, as fractions of the width, of one kind of buffer.
type Column struct {
	Name  string  `json:"name"`
	Left  float64 `json:"left"`
	Right float64 `json:"right"`
}

// Cell is a part of a buffer that always changes as a whole.
type Cell struct {
	Left   float64   `json:"left"`
	Right  float64   `json:"right"`
	Column int       `json:"column"`
	Offset sim.Bytes `json:"offset"`
	Bytes  sim.Bytes `json:"bytes"`
	// Changes are in order of time.
	Changes []Change `json:"changes"`
}

// Change is a cell getting the content with an index, or trace.None.
type Change struct {
	At      sim.Time `json:"at"`
	Content int32    `json:"content"`
}

// The roles of a buffer, from left to right. One that is used in place is a result.
const (
	inputRole = iota
	scratchRole
	resultRole
	roleCount
)

var roleNames = [roleCount]string{"input", "scratch", "result"}

// buffer is a rank's own region.
type buffer struct {
	role  int
	cuts  map[sim.Bytes]bool
	cells []Cell
}

// layOutBuffers reports false if the cells change more than so many times.
func (m *Memory) layOutBuffers(x *excerpt, c *catalogue, writes []write, most int) bool {
	buffers := x.buffers(writes)
	for _, w := range writes {
		b := buffers[w.To.Region]
		if b == nil {
			continue
		}
		at := x.local(w.At)
		if w.Motion == trace.Input {
			at = -1 // it is there before anything happens
		}
		for _, block := range w.blocks {
			change, from := Change{at, c.index(block)}, w.To.Offset+block.Offset
			i, _ := slices.BinarySearchFunc(b.cells, from, func(cell Cell, offset sim.Bytes) int { return cmp.Compare(cell.Offset, offset) })
			for ; i < len(b.cells) && b.cells[i].Offset < from+block.Bytes; i++ {
				b.cells[i].Changes = append(b.cells[i].Changes, change)
				most--
			}
		}
		if most < 0 {
			return false
		}
	}
	m.place(x, buffers)
	for i, column := range m.Columns {
		if x.failed() && column.Name == roleNames[scratchRole] {
			m.Columns[i].Name += " or unfinished result"
		}
	}
	return true
}

// buffers finds the regions that the step writes or returns, and cuts them into cells.
func (x *excerpt) buffers(writes []write) map[int32]*buffer {
	buffers := map[int32]*buffer{}
	at := func(place trace.Place) *buffer {
		if buffers[place.Region] == nil {
			buffers[place.Region] = &buffer{role: scratchRole, cuts: map[sim.Bytes]bool{0: true, x.Trace.Regions[place.Region].Bytes: true}}
		}
		return buffers[place.Region]
	}
	for _, w := range writes {
		if x.isShared(w.To) {
			continue
		}
		b := at(w.To)
		if w.Motion == trace.Input {
			b.role = inputRole
		}
		for _, block := range w.blocks {
			b.cuts[w.To.Offset+block.Offset], b.cuts[w.To.Offset+block.End()] = true, true
		}
	}
	for i := range x.Trace.Moves {
		if move := &x.Trace.Moves[i]; move.Motion == trace.Output && x.hasMove(move) {
			at(move.From).role = resultRole
		}
	}
	for _, b := range buffers {
		cuts := slices.Sorted(maps.Keys(b.cuts))
		for i, end := range cuts[1:] {
			b.cells = append(b.cells, Cell{Offset: cuts[i], Bytes: end - cuts[i], Changes: []Change{}})
		}
	}
	return buffers
}

// place gives each role a column, in which a byte is as wide in every row.
func (m *Memory) place(x *excerpt, buffers map[int32]*buffer) {
	const gap, narrowest = 0.03, 0.1
	regions := slices.Sorted(maps.Keys(buffers))
	used := make([][roleCount]float64, len(x.rows))
	var widest [roleCount]float64
	for _, region := range regions {
		row, role := x.rowOf[x.Trace.Regions[region].Owner], buffers[region].role
		used[row][role] += float64(x.Trace.Regions[region].Bytes)
		widest[role] = max(widest[role], used[row][role])
	}

	var weights [roleCount]float64
	var columnOf [roleCount]int
	total, longest := -gap, slices.Max(widest[:])
	for role, bytes := range widest {
		if bytes > 0 {
			weights[role] = max(bytes/longest, narrowest)
			total += weights[role] + gap
		}
	}
	m.Columns, m.Cells = []Column{}, slices.Repeat([][]Cell{{}}, len(x.rows))
	left := 0.0
	for role, weight := range weights {
		if weight > 0 {
			columnOf[role] = len(m.Columns)
			m.Columns = append(m.Columns, Column{roleNames[role], left / total, (left + weight) / total})
			left += weight + gap
		}
	}

	clear(used)
	slices.SortStableFunc(regions, func(a, b int32) int { return buffers[a].role - buffers[b].role })
	for _, region := range regions {
		row, role := x.rowOf[x.Trace.Regions[region].Owner], buffers[region].role
		column := m.Columns[columnOf[role]]
		position := func() float64 {
			return math.Round(1e5*(column.Left+(column.Right-column.Left)*used[row][role]/widest[role])) / 1e5
		}
		for _, cell := range buffers[region].cells {
			cell.Column, cell.Left = columnOf[role], position()
			used[row][role] += float64(cell.Bytes)
			cell.Right = position()
			slices.SortStableFunc(cell.Changes, func(a, b Change) int { return cmp.Compare(a.At, b.At) })
			m.Cells[row] = append(m.Cells[row], cell)
		}
	}
}
