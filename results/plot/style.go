package plot

import (
	"image/color"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// hues are Okabe and Ito's, which stay distinct with any common kind of colour
// blindness. Nothing depends on them alone: series also differ in their marks,
// and the cells of a map are labelled.
var hues = [...]color.RGBA{
	{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {213, 94, 0, 255},
	{86, 180, 233, 255}, {204, 121, 167, 255}, {0, 0, 0, 255}, {240, 228, 66, 255},
}

// inks leave out yellow, which is too faint for a line.
const inks = len(hues) - 1

func markOf(series int) draw.GlyphStyle {
	shapes := []draw.GlyphDrawer{
		draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{},
	}
	return draw.GlyphStyle{Color: hues[series%inks], Shape: shapes[series%len(shapes)], Radius: 2.5}
}

// diamond is an outline that no series has as its mark.
type diamond struct{}

func (diamond) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	r := style.Radius
	corners := []vg.Point{{X: at.X - r, Y: at.Y}, {X: at.X, Y: at.Y + r}, {X: at.X + r, Y: at.Y}, {X: at.X, Y: at.Y - r}}
	c.StrokeLines(draw.LineStyle{Color: style.Color, Width: 0.6}, append(corners, corners[0]))
}

func lineOf(series int) draw.LineStyle {
	dashes := [][]vg.Length{nil, {5, 2}, {1.5, 2}}
	return draw.LineStyle{Color: hues[series%inks], Width: 1.3, Dashes: dashes[series/inks%len(dashes)]}
}

// tintOf is light enough to carry black text.
func tintOf(kind int) color.Color {
	hue, white := hues[kind%len(hues)], 0.45+0.3*float64(kind/len(hues)%2)
	mix := func(c uint8) uint8 { return uint8(float64(c)*(1-white) + 255*white) }
	return color.RGBA{mix(hue.R), mix(hue.G), mix(hue.B), 255}
}

func faintGrid() *plotter.Grid {
	faint := draw.LineStyle{Color: color.Gray{228}, Width: 0.5}
	return &plotter.Grid{Vertical: faint, Horizontal: faint}
}
