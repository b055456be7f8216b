package plot

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// Series is a named set of points.
type Series struct {
	Name   string
	Points []Point
}

// Point is one value of a series.
type Point struct {
	X, Y float64
	// Cliff rings the point.
	Cliff bool
}

// Curves shows how values change over one key of a sweep. A scale is
// logarithmic if its values call for that.
type Curves struct {
	Title  string
	X, Y   Axis
	Series []Series
	// Target, if not 0, is a level to draw across the chart.
	Target float64
	// Omitted is how many more series there was no room for.
	Omitted int
}

// MaxSeries is the most curves in one chart.
const MaxSeries = 42

// axisRoom is about what the vertical axis and its labels take of a panel's width.
const axisRoom = 70

func (c Curves) build() (*panel, error) {
	if len(c.Series) > MaxSeries {
		return nil, fmt.Errorf("the plot would have %d curves in one panel, and the limit is %d; sweep fewer values", len(c.Series), MaxSeries)
	}
	p := newPanel(c.Title, c.X.Label, c.Y.Label)
	p.Add(faintGrid())
	if c.Omitted > 0 {
		p.explain(fmt.Sprintf("Only %d of %d curves are drawn:", len(c.Series), len(c.Series)+c.Omitted))
	}
	var xs, ys []float64
	var cliffs plotter.XYs
	for i, series := range c.Series {
		var xys plotter.XYs
		for _, point := range slices.SortedStableFunc(slices.Values(series.Points), func(a, b Point) int { return cmp.Compare(a.X, b.X) }) {
			xys, xs, ys = append(xys, plotter.XY{X: point.X, Y: point.Y}), append(xs, point.X), append(ys, point.Y)
			if point.Cliff {
				cliffs = append(cliffs, xys[len(xys)-1])
			}
		}
		line, marks := &plotter.Line{XYs: xys, LineStyle: lineOf(i)}, &plotter.Scatter{XYs: xys, GlyphStyle: markOf(i)}
		if c.X.Names != nil {
			line.Width = 0 // there is nothing between two names
		}
		if p.Add(line, marks); series.Name != "" {
			p.explain(series.Name, line, marks)
		}
	}
	if xs == nil {
		return nil, errors.New("there is nothing to plot")
	}
	if cliffs != nil {
		rings := &plotter.Scatter{XYs: cliffs, GlyphStyle: draw.GlyphStyle{Color: color.Black, Shape: draw.RingGlyph{}, Radius: 5.5}}
		p.Add(rings)
		p.explain("cliff", rings)
	}
	if c.Target != 0 {
		ys = append(ys, c.Target)
		level := guide(plotter.XYs{{X: slices.Min(xs), Y: c.Target}, {X: slices.Max(xs), Y: c.Target}}, true)
		p.Add(level)
		p.explain("target: "+c.Y.Unit.format(c.Target), level)
	}
	c.X.fitSwept(&p.X, xs, float64(p.width)-axisRoom)
	c.Y.fitMeasured(&p.Y, ys)
	return p, nil
}

// guide is a line to judge the data by.
func guide(xys plotter.XYs, dashed bool) *plotter.Line {
	line := &plotter.Line{XYs: xys, LineStyle: draw.LineStyle{Color: color.Gray{90}, Width: 0.8}}
	if dashed {
		line.Dashes = lineOf(inks).Dashes
	}
	return line
}
