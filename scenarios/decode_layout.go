package scenarios

import (
	"math"
	"slices"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/ranks"
)

// layout is the ranks in rows of equal length. Its zero value is the squarest.
type layout struct{ rows, columns int }

func layoutKey() document.Key[draft] {
	length := document.Whole(1, MaxRanks)
	keys := document.Keys[layout]{
		document.Field("rows", "The number of rows", length, func(l *layout) *int { return &l.rows }),
		document.Field("columns", "The number of columns, which is the number of ranks in a row", length, func(l *layout) *int { return &l.columns }),
	}
	return document.Key[draft]{
		Name: "grid", Doc: "The shape behind the communicators row, column and grid; by default, the squarest", Schema: keys.Schema(),
		Read: func(d *draft, n *document.Node) error {
			err := keys.Decode(n, &d.layout)
			if rows, columns := d.layout.of(d.Ranks); rows*columns != d.Ranks {
				d.failPoint(n.Errorf("%d ranks do not fill the grid %s", d.Ranks, n))
				d.layout = layout{}
			}
			return err
		},
	}
}

// of gives the squarest grid no fewer rows than columns, as MPI_Dims_create does.
func (l layout) of(size int) (rows, columns int) {
	switch {
	case l.rows > 0 && l.columns > 0:
		return l.rows, l.columns
	case l.rows > 0:
		return l.rows, size / l.rows
	case l.columns == 0:
		for l.columns = int(math.Sqrt(float64(size))); size%l.columns != 0; {
			l.columns--
		}
	}
	return size / l.columns, l.columns
}

// gridCommunicators need no definition. A scenario's own of the same name wins.
var gridCommunicators = []string{"row", "column", "grid"}

// defineOnGrid makes one of the gridCommunicators, and reports false for any other name.
func (d *draft) defineOnGrid(name string) bool {
	if !slices.Contains(gridCommunicators, name) {
		return false
	}
	var c Communicator
	if rows, columns := d.layout.of(d.Ranks); name == "grid" {
		c.Cart = &ranks.Grid{Dims: []int{rows, columns}, Periods: []bool{true, true}}
	} else {
		c.Split = make([]int, d.Ranks)
		for rank := range c.Split {
			if c.Split[rank] = rank / columns; name == "column" {
				c.Split[rank] = rank % columns
			}
		}
	}
	if d.Communicators == nil {
		d.Communicators = map[string]Communicator{}
	}
	d.Communicators[name] = c
	return true
}
