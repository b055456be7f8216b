package plot

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
)

// Scatter sets predictions (Y) against measurements (X), both in microseconds.
// Perfect ones lie on the diagonal. Points that are not positive are left out.
type Scatter struct {
	Title  string
	Series []Series
}

func (s Scatter) build() (*panel, error) {
	p := newPanel(s.Title, "measured", "predicted")
	p.width, p.height = 420, 420
	p.Add(faintGrid())
	var values []float64
	for i, series := range s.Series {
		marks := &plotter.Scatter{GlyphStyle: markOf(i)}
		marks.Radius = 1.8
		for _, point := range series.Points {
			if point.X > 0 && point.Y > 0 && !math.IsInf(point.X+point.Y, 0) {
				marks.XYs, values = append(marks.XYs, plotter.XY{X: point.X, Y: point.Y}), append(values, point.X, point.Y)
			}
		}
		if p.Add(marks); series.Name != "" && i < MaxSeries {
			p.explain(series.Name, marks)
		}
	}
	if values == nil {
		return nil, errors.New("there is nothing to plot")
	}
	low, high := slices.Min(values), slices.Max(values)
	diagonal := func(slope float64) *plotter.Line {
		return guide(plotter.XYs{{X: low, Y: slope * low}, {X: high, Y: slope * high}}, slope != 1)
	}
	p.Add(diagonal(1), diagonal(1.25), diagonal(0.75))
	p.explain("exact", diagonal(1))
	p.explain("25% off", diagonal(1.25))
	Axis{Unit: Microseconds}.fitMeasured(&p.X, values)
	Axis{Unit: Microseconds}.fitMeasured(&p.Y, values)
	return p, nil
}
