package plot

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/collsim/collsim/sim"
)

// Unit is what the numbers on an axis mean.
type Unit uint8

// The units.
const (
	Number Unit = iota
	Microseconds
	Bytes
	BytesPerSecond
	Fraction // shown in per cent, from 0
)

func (u Unit) format(value float64) string {
	switch u {
	case Microseconds:
		return sim.Microsecond.Scale(value).String()
	case Bytes:
		return sim.Bytes(value).String()
	case BytesPerSecond:
		return sim.Rate(value).String()
	case Fraction:
		return strconv.FormatFloat(100*value, 'g', 4, 64) + "%"
	default:
		return strconv.FormatFloat(value, 'g', 9, 64)
	}
}

// Axis describes one direction of a chart.
type Axis struct {
	Label string
	Unit  Unit
	// Names, if not nil, stand for the values 0, 1, 2 and so on.
	Names []string
}

// logSpread is the ratio of largest to smallest from which a scale is logarithmic.
const logSpread = 8

// fitMeasured scales an axis to values, with round numbers as ticks.
func (a Axis) fitMeasured(axis *plot.Axis, values []float64) {
	low, high := slices.Min(values), slices.Max(values)
	var ticks []plot.Tick
	if low > 0 && high >= logSpread*low && a.Unit != Fraction {
		axis.Scale, axis.Min, axis.Max = plot.LogScale{}, low/1.15, high*1.15
		ticks = logTicks(axis.Min, axis.Max)
	} else {
		if high <= 0 {
			high = 1
		}
		axis.Min, axis.Max = 0, high*1.05
		ticks = evenTicks(axis.Max)
	}
	for i, tick := range ticks {
		if !tick.IsMinor() {
			ticks[i].Label = a.Unit.format(tick.Value)
		}
	}
	axis.Tick.Marker = plot.ConstantTicks(ticks)
}

// evenTicks run from 0 in about five round steps.
func evenTicks(high float64) []plot.Tick {
	step := logTicks(high/8, high)[0].Value
	var ticks []plot.Tick
	for i := 0.0; i*step <= high; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: "major"})
	}
	return ticks
}

// logTicks marks 1, 2 and 5 of each decade; over many decades, it labels only 1.
func logTicks(low, high float64) []plot.Tick {
	var ticks []plot.Tick
	for decade := math.Pow(10, math.Floor(math.Log10(low))); decade <= high; decade *= 10 {
		for _, digit := range []float64{1, 2, 5} {
			tick := plot.Tick{Value: digit * decade}
			if digit == 1 || high < 1000*low {
				tick.Label = "major"
			}
			if low <= tick.Value && tick.Value <= high {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// fitSwept scales an axis to values that a user chose, with those as ticks.
func (a Axis) fitSwept(axis *plot.Axis, values []float64, length float64) {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	low, high := values[0], values[len(values)-1]
	// Values in even steps have their median half way; those that double, far below.
	if a.Names == nil && low > 0 && high >= logSpread*low && values[(len(values)-1)/2] < (low+high)/3 {
		axis.Scale, axis.Min, axis.Max = plot.LogScale{}, low/1.1, high*1.1
	} else {
		pad := (high - low) / 40
		if a.Names != nil || pad == 0 {
			pad = 0.5
		}
		axis.Min, axis.Max = low-pad, high+pad
	}
	ticks := make([]plot.Tick, len(values))
	for i, value := range values {
		if ticks[i] = (plot.Tick{Value: value, Label: a.Unit.format(value)}); a.Names != nil {
			ticks[i].Label = printable(a.Names[int(value)])
		}
	}
	setTicks(axis, ticks, length, a.Names != nil)
}

// setTicks keeps labels on a horizontal axis from running into each other. If
// every label is needed, they are slanted instead.
func setTicks(axis *plot.Axis, ticks []plot.Tick, length float64, everyLabel bool) {
	var widest float64
	for _, tick := range ticks {
		widest = max(widest, float64(axis.Tick.Label.Width(tick.Label))+6)
	}
	if style := &axis.Tick.Label; everyLabel && widest*float64(len(ticks)) > length {
		style.Rotation, style.XAlign, style.YAlign, widest = math.Pi/5, -1, -0.5, 16
	}
	last := math.Inf(-1)
	for i, tick := range ticks {
		if at := length * axis.Norm(tick.Value); at-last < widest {
			ticks[i].Label = ""
		} else {
			last = at
		}
	}
	axis.Tick.Marker = plot.ConstantTicks(ticks)
}
