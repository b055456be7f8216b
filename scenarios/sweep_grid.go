package scenarios

// grid is the cross product of a sweep's axes. Its cells are numbered with the
// first axis varying slowest.
type grid struct {
	axes []axis

	// With `algorithm: all`, the axis is as long as the longest list of
	// algorithms, and the cells beyond a shorter list are no points.
	all        *axis
	algorithms [][]value // by cell of the other axes
	cells      []int32   // by point
}

func (g *grid) size() int {
	cells := 1
	for _, a := range g.axes {
		cells *= len(a.values)
	}
	return cells
}

func (g *grid) len() int {
	if g.all != nil {
		return len(g.cells)
	}
	return g.size()
}

func (g *grid) cell(point int) int {
	if g.all != nil {
		return int(g.cells[point])
	}
	return point
}

// values has one value from each axis, or is nil if the cell is no point.
func (g *grid) values(cell int) []value {
	values := make([]value, len(g.axes))
	var chosen *value
	others, stride, slot := 0, 1, 0
	for i := len(g.axes) - 1; i >= 0; i-- {
		a := &g.axes[i]
		index := cell % len(a.values)
		values[i], cell = a.values[index], cell/len(a.values)
		if a == g.all {
			chosen, slot = &values[i], index
		} else {
			others, stride = others+index*stride, stride*len(a.values)
		}
	}
	if chosen != nil {
		if slot >= len(g.algorithms[others]) {
			return nil
		}
		*chosen = g.algorithms[others][slot]
	}
	return values
}

// probes yields the first cell, and each cell that differs from it in one value.
func (g *grid) probes(yield func([]value) bool) {
	if !yield(g.values(0)) {
		return
	}
	stride := g.size()
	for _, a := range g.axes {
		stride /= len(a.values)
		for i := 1; i < len(a.values); i++ {
			if !yield(g.values(i * stride)) {
				return
			}
		}
	}
}
