package plot

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/collsim/collsim/results"
)

// TimePoint is a time in microseconds, with its range if it has one.
func TimePoint(t results.Time, r *results.Range) Point {
	point := Point{Y: t.Microseconds()}
	if r.IsWide() {
		point.Low, point.High = r.Low.Microseconds(), r.High.Microseconds()
	}
	return point
}

func (p Point) hasRange() bool { return p.Low < p.High }

// mostBands is how many bands can lie on each other and still be told apart.
const mostBands = 3

// addRanges draws a band behind each of a few curves. Many curves, and points
// that no line joins, get bars. The points of each curve must be in order.
func (p *panel) addRanges(curves [][]Point, joined bool) (key plot.Thumbnailer) {
	ranged := 0
	for _, points := range curves {
		if slices.ContainsFunc(points, Point.hasRange) {
			ranged++
			joined = joined && len(points) > 1
		}
	}
	switch {
	case ranged == 0:
		return nil
	case joined && ranged <= mostBands:
		for i, points := range curves {
			p.Add(band{points, hues[i%inks]})
		}
		return band{hue: color.RGBA{A: 255}}
	}
	p.Add(barsOf(curves, (ranged+mostBands-1)/mostBands))
	return bars{}
}

// faded lets what lies behind show through.
func faded(hue color.RGBA, alpha uint8) color.Color { return color.NRGBA{hue.R, hue.G, hue.B, alpha} }

// band is the area between the ends of a curve's ranges.
type band struct {
	points []Point
	hue    color.RGBA
}

const bandAlpha = 40

func (b band) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var upper, lower []vg.Point
	for _, point := range b.points {
		if !point.hasRange() {
			point.Low, point.High = point.Y, point.Y
		}
		upper = append(upper, vg.Point{X: x(point.X), Y: y(point.High)})
		lower = append(lower, vg.Point{X: x(point.X), Y: y(point.Low)})
	}
	slices.Reverse(lower)
	c.FillPolygon(faded(b.hue, bandAlpha), append(upper, lower...))
}

func (b band) Thumbnail(c *draw.Canvas) {
	c.SetColor(faded(b.hue, bandAlpha))
	c.Fill(c.Path())
}

// bars are upright lines over ranges, by their X.
type bars [][]bar

type bar struct {
	Point
	hue color.RGBA
}

// barsOf gives each curve a bar at every so many points, and at one at least.
// The curves take turns, so few bars share a place.
func barsOf(curves [][]Point, every int) (all bars) {
	places := map[float64]int{}
	for i, points := range curves {
		points = slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return !p.hasRange() })
		for j, point := range points {
			if stride := min(every, len(points)); j%stride != i%stride {
				continue
			}
			if _, known := places[point.X]; !known {
				places[point.X], all = len(all), append(all, nil)
			}
			all[places[point.X]] = append(all[places[point.X]], bar{point, hues[i%inks]})
		}
	}
	return all
}

func (b bars) Plot(c draw.Canvas, p *plot.Plot) {
	const apart, widest = 2.5, 16 // bars at one place stand side by side
	x, y := p.Transforms(&c)
	for _, place := range b {
		gap := min(apart, widest/vg.Length(len(place)))
		for i, one := range place {
			shift := gap * vg.Length(2*i+1-len(place)) / 2
			drawBar(&c, one.hue, x(one.X)+shift, y(one.Low), y(one.High))
		}
	}
}

func (bars) Thumbnail(c *draw.Canvas) { drawBar(c, color.RGBA{A: 255}, c.Center().X, c.Min.Y, c.Max.Y) }

func drawBar(c *draw.Canvas, hue color.RGBA, x, low, high vg.Length) {
	const serif = 1.5
	style := draw.LineStyle{Color: faded(hue, 150), Width: 0.8}
	c.StrokeLine2(style, x, low, x, high)
	c.StrokeLine2(style, x-serif, low, x+serif, low)
	c.StrokeLine2(style, x-serif, high, x+serif, high)
}
