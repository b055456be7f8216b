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
	// Low and High are the ends of Y's range, if they differ.
	Low, High float64
	// Cliff rings the point.
	Cliff bool
	// Open marks a point that may really lie on either side of the target.
	Open bool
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
	curves := make([][]Point, len(c.Series))
	for i, series := range c.Series {
		curves[i] = slices.SortedStableFunc(slices.Values(series.Points), func(a, b Point) int { return cmp.Compare(a.X, b.X) })
	}
	rangeKey := p.addRanges(curves, c.X.Names == nil)
	var xs, ys []float64
	var cliffs, open plotter.XYs
	for i, series := range c.Series {
		var xys plotter.XYs
		for _, point := range curves[i] {
			xys, xs, ys = append(xys, plotter.XY{X: point.X, Y: point.Y}), append(xs, point.X), append(ys, point.Y)
			if point.hasRange() {
				ys = append(ys, point.Low, point.High)
			}
			if point.Open {
				open = append(open, xys[len(xys)-1])
			}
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
	if rangeKey != nil {
		p.explain("range (4 times out of 5)", rangeKey)
	}
	p.mark(cliffs, "cliff", draw.GlyphStyle{Color: color.Black, Shape: draw.RingGlyph{}, Radius: 5.5})
	p.mark(open, "open: target within range", draw.GlyphStyle{Color: color.Black, Shape: diamond{}, Radius: 5})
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

// mark singles out some points, if there are any.
func (p *panel) mark(points plotter.XYs, meaning string, style draw.GlyphStyle) {
	if points != nil {
		marks := &plotter.Scatter{XYs: points, GlyphStyle: style}
		p.Add(marks)
		p.explain(meaning, marks)
	}
}

// guide is a line to judge the data by.
func guide(xys plotter.XYs, dashed bool) *plotter.Line {
	line := &plotter.Line{XYs: xys, LineStyle: draw.LineStyle{Color: color.Gray{90}, Width: 0.8}}
	if dashed {
		line.Dashes = lineOf(inks).Dashes
	}
	return line
}
