package plot

import (
	"errors"
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Map shows which of several things, such as algorithms, wins in each cell of a grid.
type Map struct {
	Title string
	// X and Y name the columns and the rows.
	X, Y Axis
	// Winners is by row, from the bottom, and then by column. "" is an empty cell.
	Winners [][]string
}

func (m Map) build() (*panel, error) {
	kinds := slices.Concat(m.Winners...)
	slices.Sort(kinds)
	kinds = slices.DeleteFunc(slices.Compact(kinds), func(name string) bool { return name == "" })
	if len(kinds) == 0 {
		return nil, errors.New("there is nothing to plot")
	}
	p := newPanel(m.Title, m.X.Label, m.Y.Label)
	p.height = min(110+24*vg.Length(len(m.Y.Names)), 600)
	p.Add(cells{m.Winners, kinds})
	for i, name := range kinds {
		p.explain(name, cell(i))
	}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -0.5, float64(len(m.X.Names))-0.5, -0.5, float64(len(m.Y.Names))-0.5
	p.X.Padding, p.Y.Padding, p.X.Width, p.Y.Width = 0, 0, 0, 0
	setTicks(&p.X, nameTicks(m.X.Names, 1), float64(p.width)-axisRoom, true)
	p.Y.Tick.Marker = plot.ConstantTicks(nameTicks(m.Y.Names, 1+len(m.Y.Names)/48))
	return p, nil
}

func nameTicks(names []string, every int) []plot.Tick {
	var ticks []plot.Tick
	for i := 0; i < len(names); i += every {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: printable(names[i])})
	}
	return ticks
}

type cells struct {
	winners [][]string
	kinds   []string
}

// Plot implements plot.Plotter.
func (g cells) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for row, winners := range g.winners {
		for column, winner := range winners {
			if kind := slices.Index(g.kinds, winner); kind >= 0 {
				area := c
				area.Min = vg.Point{X: x(float64(column) - 0.5), Y: y(float64(row) - 0.5)}
				area.Max = vg.Point{X: x(float64(column) + 0.5), Y: y(float64(row) + 0.5)}
				cell(kind).Thumbnail(&area)
			}
		}
	}
}

// cell is a tinted box with a letter, the same in the map and in its legend.
type cell int

// Thumbnail implements plot.Thumbnailer.
func (kind cell) Thumbnail(c *draw.Canvas) {
	c.SetColor(tintOf(int(kind)))
	c.Fill(draw.Crop(*c, 0.3, -0.3, 0.3, -0.3).Path())
	letter := strconv.Itoa(int(kind) + 1)
	if kind < 26 {
		letter = string(rune('A' + kind))
	}
	if size := c.Size(); min(size.X, size.Y) >= 7 {
		c.FillText(draw.TextStyle{
			Color: color.Black, Font: sans(8), XAlign: draw.XCenter, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler,
		}, c.Center().Add(vg.Point{Y: 1}), letter) // capitals have no descent
	}
}
