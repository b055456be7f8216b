package svg

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/collsim/collsim/results/scene"
)

const (
	patternSide    = 440
	patternsAcross = 3
)

// Patterns draws who sends to whom in each scene, side by side.
func Patterns(w io.Writer, scenes []*scene.Scene) error {
	const cell = patternSide + 2*margin
	s := new(sheet)
	var top, bottom float64
	for i, sc := range scenes {
		if i%patternsAcross == 0 {
			top = bottom
		}
		corner := point{float64(i%patternsAcross*cell + margin), top + margin}
		corner.y = s.heading(corner, patternSide, sc)
		p := pattern{sheet: s, Scene: sc}
		p.fit(corner)
		p.draw()
		bottom = max(bottom, corner.y+patternSide+margin)
	}
	return s.writeTo(w, float64(min(len(scenes), patternsAcross)*cell), bottom)
}

type pattern struct {
	*sheet
	*scene.Scene
	// The unit square of the layout on the sheet, and the radius of a rank.
	corner       point
	side, radius float64
}

func (p *pattern) fit(corner point) {
	const largest = 16
	p.radius = min(p.Pattern.Spacing*patternSide*0.3, largest)
	inset := p.radius + 4
	if len(p.Levels) > 0 {
		inset += 24
	}
	p.corner, p.side = point{corner.x + inset, corner.y + inset}, patternSide-2*inset
}

func (p *pattern) place(at scene.Point) point {
	return point{p.corner.x + at.X*p.side, p.corner.y + at.Y*p.side}
}

func (p *pattern) draw() {
	for _, link := range p.Pattern.Links {
		if link.From != link.To {
			p.drawLink(link)
		}
	}
	for row, at := range p.Pattern.Points {
		centre, label := p.place(at), p.Rows[row].Label
		fmt.Fprintf(p.sheet, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"#fff\" stroke=\"%s\"/>\n", centre.x, centre.y, p.radius, scene.Ink)
		size := min(p.radius, 1.7*p.radius/face{size: 1}.width(label))
		p.text(face{size: size, colour: scene.Ink, anchor: "middle", bold: true}, centre, label)
		if seat := p.Rows[row].Seat; p.Pattern.Tree && seat != "" {
			p.text(face{size: 0.7 * p.radius, colour: scene.Muted, anchor: "middle"}, point{centre.x, centre.y + 1.55*p.radius}, seat)
		}
	}
	if !p.Pattern.Tree {
		for i, level := range p.Levels {
			p.drawArcs(level, p.side/2+p.radius+9-4*float64(i), i == 0)
		}
	}
}

func (p *pattern) drawLink(link scene.Link) {
	stroke, via := pen{scene.Muted, min(max(p.radius/10, 0.4), 1.4), link.Network}, p.place(link.Via)
	if link.Network && p.Phases != nil {
		stroke.colour, stroke.width = scene.Across, 1.4*stroke.width
	}
	from := p.place(p.Pattern.Points[link.From]).towards(via, p.radius+1)
	to := p.place(p.Pattern.Points[link.To]).towards(via, p.radius+1)
	p.path(stroke, "M%vQ%v %v", from, via, to)
	p.arrowhead(stroke, via, to)
	if p.Pattern.Labelled {
		label := face{size: 12, colour: scene.Emphasis, anchor: "middle", bold: true}
		at := point{(from.x + 2*via.x + to.x) / 4, (from.y + 2*via.y + to.y) / 4}
		if !p.Pattern.Tree && p.Phases == nil {
			at = at.towards(p.place(scene.Point{X: 0.5, Y: 0.5}), 20)
		}
		width := label.width(link.Rounds) + 4
		p.box(point{at.x - width/2, at.y - 7}, width, 14, "#fff")
		p.text(label, at, link.Rounds)
	}
}

// drawArcs brackets the groups of a level outside the ring.
func (p *pattern) drawArcs(level scene.Level, radius float64, named bool) {
	centre := p.place(scene.Point{X: 0.5, Y: 0.5})
	on := func(row, radius float64) point {
		sin, cos := math.Sincos(scene.Angle(row-0.5, len(p.Rows)))
		return point{centre.x + radius*cos, centre.y + radius*sin}
	}
	for _, group := range level.Groups {
		first, rows := float64(group.First), float64(group.Rows)
		gap, middle := min(rows/6, float64(len(p.Rows))/150), first+rows/2
		p.path(pen{colour: scene.Border, width: 2}, "M%vA%.1[2]f %.1[2]f 0 0 1 %[3]vA%.1[2]f %.1[2]f 0 0 1 %[4]v",
			on(first+gap, radius), radius, on(middle, radius), on(first+rows-gap, radius))
		if !named {
			continue
		}
		angle := scene.Angle(middle-0.5, len(p.Rows))
		label := face{size: 11, colour: scene.Muted, anchor: "middle", degrees: angle*180/math.Pi - math.Copysign(90, math.Sin(angle)-0.01)}
		text := strconv.Itoa(group.Number)
		if full := level.Name + " " + text; label.width(full) < 5.6*radius*rows/float64(len(p.Rows)) {
			text = full
		}
		p.text(label, on(middle, radius+10), text)
	}
}
