package svg

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/collsim/collsim/results/scene"
	"github.com/collsim/collsim/sim"
)

const (
	timelineWidth = 960
	roundsHeight  = 17
	levelWidth    = 18
)

// Timelines draws the scenes one below another, on one time scale.
func Timelines(w io.Writer, scenes []*scene.Scene) error {
	t := timeline{sheet: new(sheet), duration: 1}
	var kinds []scene.Kind
	for _, s := range scenes {
		labels := face{size: 12}.width(s.Rows[len(s.Rows)-1].Label)
		t.left, t.duration = max(t.left, margin+levelWidth*float64(len(s.Levels))+labels+10), max(t.duration, s.Duration)
		kinds = append(kinds, s.Kinds...)
	}
	y := float64(margin)
	for _, t.Scene = range scenes {
		t.top = t.heading(point{margin, y}, timelineWidth-2*margin, t.Scene) + roundsHeight
		t.rowHeight = min(max(200/float64(len(t.Rows)), 8), 28)
		t.drawRounds()
		t.drawRows()
		t.drawSpans()
		t.drawArrows()
		t.drawAxis()
		y = t.y(float64(len(t.Rows))) + 40
	}
	slices.Sort(kinds)
	t.drawLegend(slices.Compact(kinds), y)
	return t.writeTo(w, timelineWidth, y+margin)
}

// timeline draws one scene after another.
type timeline struct {
	*sheet
	*scene.Scene
	duration             sim.Duration // of the longest scene
	left, top, rowHeight float64
}

func (t *timeline) x(time sim.Time) float64 {
	return t.left + float64(time)/float64(t.duration)*(timelineWidth-margin-10-t.left)
}

func (t *timeline) y(row float64) float64 { return t.top + row*t.rowHeight }

func (t *timeline) at(time sim.Time, row int32) point {
	return point{t.x(time), t.y(float64(row) + 0.5)}
}

func (t *timeline) drawRounds() {
	label, left, prefix := face{size: 10, colour: scene.Muted, anchor: "middle"}, t.left, "round "
	for i, end := range t.Rounds {
		width := t.x(end) - left
		if width >= 5 {
			t.box(point{left, t.top - roundsHeight}, width-1, roundsHeight-3, scene.Faint)
			for _, text := range []string{prefix + strconv.Itoa(i+1), strconv.Itoa(i + 1)} {
				if label.width(text) < width-2 {
					t.text(label, point{left + width/2, t.top - roundsHeight/2 - 2}, text)
					prefix = ""
					break
				}
			}
		}
		left += width
	}
}

func (t *timeline) drawRows() {
	for row := 0; row < len(t.Rows); row += int(math.Ceil(11 / t.rowHeight)) {
		t.text(face{size: 12, colour: scene.Ink, anchor: "end"}, point{t.left - 7, t.y(float64(row) + 0.5)}, t.Rows[row].Label)
	}
	label := face{size: 10, colour: scene.Ink, anchor: "middle", degrees: -90}
	for i, level := range t.Levels {
		for _, group := range level.Groups {
			corner, height := point{margin + levelWidth*float64(i), t.y(float64(group.First))}, float64(group.Rows)*t.rowHeight
			t.box(point{corner.x, corner.y + 1}, levelWidth-2, height-2, scene.Faint)
			if text := fmt.Sprintf("%s %d", level.Name, group.Number); label.width(text) < height {
				t.text(label, point{corner.x + levelWidth/2 - 1, corner.y + height/2}, text)
			}
			if group.First > 0 && group.Rows > 1 {
				t.line(pen{scene.Border, 0.7, level.Name == "socket"}, point{t.left, corner.y}, point{t.x(t.duration), corner.y})
			}
		}
	}
}

func (t *timeline) drawSpans() {
	for _, idle := range []bool{true, false} {
		height := 0.72 * t.rowHeight
		if idle && t.Grain == 0 {
			height /= 2
		}
		for row, spans := range t.Spans {
			for _, span := range spans {
				style, corner, width := scene.Styles[span.Kind], t.at(span.Start, int32(row)), t.x(span.End)-t.x(span.Start)
				if span.Start == span.End { // a tick: a receive just before its moment, a send just after
					if width = 3; style.Name == "receive" {
						corner.x -= width
					}
				} else if width > 5 && t.Grain == 0 {
					width--
				}
				if style.Idle == idle && width >= 0.05 {
					t.box(point{corner.x, corner.y - height/2}, width, height, style.Colour)
				}
			}
		}
	}
}

func (t *timeline) drawArrows() {
	thin := pen{colour: scene.Ink, width: min(max(9/math.Sqrt(float64(len(t.Transfers))), 0.3), 1.1)}
	for _, arrow := range t.Transfers {
		tail, head := t.at(arrow.Tail, arrow.From), t.at(arrow.Head, arrow.To)
		switch {
		case t.Grain > 0:
		case arrow.Round == 0:
			t.line(pen{scene.Muted, 0.6, true}, tail, head)
		case arrow.Network && t.Phases != nil:
			across := pen{colour: scene.Across, width: 1.6 * thin.width}
			t.line(across, tail, head)
			t.arrowhead(across, tail, head)
		default:
			t.line(thin, tail, head)
			t.arrowhead(thin, tail, head)
		}
	}
	bold := pen{colour: scene.Emphasis, width: max(t.rowHeight/10, 1.5)}
	for _, leg := range t.Critical { // a white edge sets it off from any colour that it crosses
		t.line(pen{colour: "#fff", width: bold.width + 1.5}, t.at(leg.Start, leg.From), t.at(leg.End, leg.To))
	}
	for _, leg := range t.Critical {
		tail, head := t.at(leg.Start, leg.From), t.at(leg.End, leg.To)
		if t.line(bold, tail, head); leg.From != leg.To && t.Grain == 0 {
			t.arrowhead(bold, tail, head)
		}
	}
}

func (t *timeline) drawAxis() {
	y, rule := t.y(float64(len(t.Rows))), pen{colour: scene.Border, width: 1}
	t.line(rule, point{t.left, y}, point{t.x(t.duration), y})
	for _, time := range scene.Ticks(t.duration, 10) {
		t.line(rule, point{t.x(time), y}, point{t.x(time), y + 4})
		t.text(face{size: 11, colour: scene.Muted, anchor: "middle"}, point{t.x(time), y + 13}, time.String())
	}
}

func (t *timeline) drawLegend(kinds []scene.Kind, y float64) {
	label, x := face{size: 12, colour: scene.Ink, anchor: "start"}, float64(margin)
	entry := func(name, colour string, height float64) {
		t.box(point{x, y - height/2}, 16, height, colour)
		t.text(label, point{x + 21, y}, name)
		x += 36 + label.width(name)
	}
	for _, kind := range kinds {
		if style := scene.Styles[kind]; style.Idle {
			entry(style.Name, style.Colour, 7)
		} else {
			entry(style.Name, style.Colour, 13)
		}
	}
	entry("critical path", scene.Emphasis, 3)
}
