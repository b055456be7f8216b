// Package plot draws results as SVG or PNG charts, with gonum/plot.
package plot

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Chart is one panel of a picture: Curves, a Map or a Scatter.
type Chart interface {
	build() (*panel, error)
}

// Heading is a line of text above the first panel.
type Heading string

func (h Heading) build() (*panel, error) {
	p := newPanel(string(h), "", "")
	p.HideAxes()
	p.height = titleHeight
	return p, nil
}

// MaxCharts is the most panels that one picture has.
const MaxCharts = 24

// CheckName says whether Write knows the format that a file's name asks for.
func CheckName(name string) error {
	if format := formatOf(name); format != ".svg" && format != ".png" {
		return fmt.Errorf("cannot plot to %s: the name must end in .svg or .png", name)
	}
	return nil
}

func formatOf(name string) string { return strings.ToLower(filepath.Ext(name)) }

// Write draws charts, one below another, in the format that the file's name asks for.
func Write(w io.Writer, name string, charts ...Chart) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if len(charts) == 0 {
		return errors.New("there is nothing to plot")
	}
	if _, headed := charts[0].(Heading); len(charts) > MaxCharts && (!headed || len(charts) > MaxCharts+1) {
		return fmt.Errorf("the plot would have %d panels, and the limit is %d; sweep fewer keys", len(charts), MaxCharts)
	}
	var panels []*panel
	var width, height vg.Length
	for _, chart := range charts {
		p, err := chart.build()
		if err != nil {
			return err
		}
		panels = append(panels, p)
		width, height = max(width, p.width+p.legendSize().X+3*margin), height+p.fullHeight()
	}

	if formatOf(name) == ".png" {
		canvas := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(144))
		drawPanels(draw.New(canvas), panels)
		_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
		return err
	}
	canvas := vgsvg.New(width, height)
	drawPanels(draw.New(canvas), panels)
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// gonum names only the font that it measured with. Arial has the same widths.
	_, err := w.Write(bytes.ReplaceAll(svg.Bytes(), []byte(`"font-family:Liberation Sans;`), []byte(`"font-family:Liberation Sans,Arial,sans-serif;`)))
	return err
}

const margin vg.Length = 10

// panel is a plot with its legend beside it, where it hides no data.
type panel struct {
	*plot.Plot
	legend        plot.Legend
	width, height vg.Length
}

func newPanel(title, x, y string) *panel {
	p := &panel{Plot: plot.New(), legend: plot.NewLegend(), width: 480, height: 300}
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = printable(title), printable(x), printable(y)
	p.Title.TextStyle.Font, p.Title.Padding = sans(12), 8
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Label.Padding = sans(10), sans(9), 4
	}
	p.legend.TextStyle.Font, p.legend.Top, p.legend.Left, p.legend.Padding = sans(9), true, true, 3
	return p
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func (p *panel) explain(text string, marks ...plot.Thumbnailer) {
	p.legend.Add(printable(text), marks...)
}

func (p *panel) legendSize() vg.Point { return p.legend.Rectangle(draw.Canvas{}).Size() }

const titleHeight vg.Length = 22

func (p *panel) fullHeight() vg.Length { return max(p.height, p.legendSize().Y+titleHeight) + 2*margin }

func drawPanels(c draw.Canvas, panels []*panel) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	top := c.Max.Y
	for _, p := range panels {
		c.Rectangle = vg.Rectangle{Min: vg.Point{X: margin, Y: top - margin - p.height}, Max: vg.Point{X: margin + p.width, Y: top - margin}}
		p.Draw(c)
		c.Min.X, c.Max.Y = c.Max.X+margin, c.Max.Y-titleHeight
		p.legend.Draw(c)
		top -= p.fullHeight()
	}
}

const longestText = 80

// printable keeps a user's text on one short line, without the control
// characters that XML forbids. gonum escapes the rest.
func printable(text string) string {
	runes := []rune(text)
	for i, r := range runes {
		if !unicode.IsGraphic(r) {
			runes[i] = ' '
		}
	}
	if len(runes) > longestText {
		runes = append(runes[:longestText-1], '…')
	}
	return string(runes)
}
