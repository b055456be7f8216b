package scene

import (
	"fmt"

	"github.com/collsim/collsim/sim/trace"
)

// Kind is an activity as pictures tell them apart: an index into Styles.
type Kind int

// The kinds that are not activities of the trace.
const (
	OwnSend    = Kind(trace.Flag) + 1 + iota // a wait for the rank's own message
	Unfinished                               // what is left of a rank's time in a run that failed
)

// KindOf is the kind of a span.
func KindOf(s *trace.Span) Kind {
	if s.Activity == trace.Wait && (s.Cause == trace.SendDone || s.Cause == trace.SendingPort) {
		return OwnSend
	}
	return Kind(s.Activity)
}

// Style is how a kind of span looks.
type Style struct {
	Name   string `json:"name"`
	Colour string `json:"colour"`
	// Idle spans are drawn pale and thin, so that colour is not all that sets them apart.
	Idle bool `json:"idle"`
}

// Styles are by Kind. The strong colours are Okabe and Ito's, which stay
// distinct with any common kind of colour blindness.
var Styles = [...]Style{
	trace.Send:    {"send", "#0072b2", false},
	trace.Receive: {"receive", "#009e73", false},
	trace.Copy:    {"copy", "#56b4e9", false},
	trace.Reduce:  {"reduce", "#e69f00", false},
	trace.Compute: {"compute", "#6b7280", false},
	trace.Wait:    {"wait", "#dcdfe4", true},
	trace.Spin:    {"spin", "#ecd0e0", true},
	trace.Flag:    {"set flag", "#882255", false},
	OwnSend:       {"wait for own send", "#b5d3ea", true},
	Unfinished:    {"never finishes", "#f2b48c", true},
}

// The colours of everything else.
const (
	Ink      = "#1d2733"
	Muted    = "#5b6675"
	Border   = "#8892a0"
	Faint    = "#e4e7eb"
	Across   = "#9b3fb5" // what crosses the network, in an algorithm of two levels
	Emphasis = "#d55e00" // the critical path, and whatever is happening now
)

type rgb [3]float64

func (c rgb) String() string {
	return fmt.Sprintf("#%02x%02x%02x", int(c[0]+0.5), int(c[1]+0.5), int(c[2]+0.5))
}

// ink is the colour of text that can be read on c.
func (c rgb) ink() string {
	if 0.299*c[0]+0.587*c[1]+0.114*c[2] < 135 {
		return "#ffffff"
	}
	return Ink
}

// ramp is a scale of colours, at even steps from 0 to 1.
type ramp []rgb

var (
	// byOrigin is viridis, whose lightness rises steadily, so its order is seen without its hues.
	byOrigin = ramp{{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}
	// byCompleteness darkens as the contributions to a reduction come in.
	byCompleteness = ramp{{255, 250, 235}, {252, 222, 150}, {230, 159, 0}}
)

// at is the colour of the part's place among 0 to whole.
func (r ramp) at(part, whole int) rgb {
	position := float64(min(part, whole)) / float64(max(whole, 1)) * float64(len(r)-1)
	below := min(int(position), len(r)-2)
	var mixed rgb
	for i := range mixed {
		mixed[i] = r[below][i] + (position-float64(below))*(r[below+1][i]-r[below][i])
	}
	return mixed
}
