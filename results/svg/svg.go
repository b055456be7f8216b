// Package svg draws the timelines and patterns of scenes as pictures for slides.
package svg

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"math"

	"github.com/collsim/collsim/results/scene"
)

// Limits are the sizes past which a picture summarises a step.
var Limits = scene.Limits{Rows: 64, Transfers: 5_000}

const margin = 20

type point struct{ x, y float64 }

func (p point) String() string { return fmt.Sprintf("%.1f %.1f", p.x, p.y) }

// towards is the point at a distance from p in the direction of q.
func (p point) towards(q point, distance float64) point {
	share := distance / max(math.Hypot(q.x-p.x, q.y-p.y), distance, 1e-9)
	return point{p.x + (q.x-p.x)*share, p.y + (q.y-p.y)*share}
}

// sheet gathers shapes until the size of the picture is known.
type sheet struct{ bytes.Buffer }

func (s *sheet) writeTo(w io.Writer, width, height float64) error {
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f" font-family="Helvetica,Arial,sans-serif">
<rect width="100%%" height="100%%" fill="#fff"/>
%[3]s</svg>
`, width, height, s.Bytes())
	return err
}

func (s *sheet) box(at point, width, height float64, colour string) {
	fmt.Fprintf(s, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n", at.x, at.y, width, height, colour)
}

// pen is how a line is drawn.
type pen struct {
	colour string
	width  float64
	dashed bool
}

func (s *sheet) path(p pen, format string, args ...any) {
	dashes := ""
	if p.dashed {
		dashes = ` stroke-dasharray="4 3"`
	}
	fmt.Fprintf(s, "<path d=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"%.1f\"%s/>\n", fmt.Sprintf(format, args...), p.colour, p.width, dashes)
}

func (s *sheet) line(p pen, from, to point) { s.path(p, "M%vL%v", from, to) }

// arrowhead is a shape of its own, as slide programs differ over markers.
func (s *sheet) arrowhead(p pen, from, tip point) {
	size, angle := 4+2.4*p.width, math.Atan2(tip.y-from.y, tip.x-from.x)
	barb := func(side float64) point {
		return point{tip.x - size*math.Cos(angle+side), tip.y - size*math.Sin(angle+side)}
	}
	fmt.Fprintf(s, "<path d=\"M%vL%vL%vZ\" fill=\"%s\"/>\n", tip, barb(-0.4), barb(0.4), p.colour)
}

// face is how text is set. Its anchor is "start", "middle" or "end".
type face struct {
	size           float64
	colour, anchor string
	bold           bool
	degrees        float64
}

// text is centred on the height of the point.
func (s *sheet) text(f face, at point, text string) {
	fmt.Fprintf(s, `<text x="%.1f" y="%.1f" font-size="%.3g" fill="%s" text-anchor="%s"`, at.x, at.y+0.35*f.size, f.size, f.colour, f.anchor)
	if f.bold {
		s.WriteString(` font-weight="bold"`)
	}
	if f.degrees != 0 {
		fmt.Fprintf(s, ` transform="rotate(%.1f %v)"`, f.degrees, at)
	}
	s.WriteString(">")
	_ = xml.EscapeText(s, []byte(text)) // writing to a buffer cannot fail
	s.WriteString("</text>\n")
}

// width is about how wide a text is.
func (f face) width(text string) float64 { return 0.54 * f.size * float64(len([]rune(text))) }

// shorten cuts a text down to a width.
func (f face) shorten(text string, width float64) string {
	if f.width(text) <= width {
		return text
	}
	return string([]rune(text)[:int(width/f.width("…"))-1]) + "…"
}

// heading writes a scene's name and setting, and returns the height below them.
func (s *sheet) heading(at point, width float64, sc *scene.Scene) float64 {
	title, small := face{size: 16, colour: scene.Ink, anchor: "start", bold: true}, face{size: 12, colour: scene.Muted, anchor: "start"}
	name, lines := sc.Name(), append([]string{scene.Join("; ", sc.Setting, sc.Traffic)}, sc.Notes...)
	if title.width(name) > width-90 && sc.Label != "" {
		name, lines = sc.Title, append([]string{sc.Label}, lines...)
	}
	s.text(title, point{at.x, at.y + 8}, title.shorten(name, width-90))
	s.text(face{size: 16, colour: scene.Styles[0].Colour, anchor: "end", bold: true}, point{at.x + width, at.y + 8}, sc.Outcome())
	y := at.y + 20
	for _, line := range lines {
		s.text(small, point{at.x, y + 7}, small.shorten(line, 1.1*width))
		y += 16
	}
	for i, phase := range sc.Phases {
		small.colour = phase.Colour
		s.text(small, point{at.x, y + 7}, small.shorten(fmt.Sprintf("%d. %s", i+1, phase.Text), 1.1*width))
		y += 16
	}
	return y + 4
}
