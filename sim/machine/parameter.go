package machine

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/collsim/collsim/sim"
)

// Parameter is one key of a machine file.
type Parameter struct {
	// Path is its keys from the top of the file, joined by dots.
	Path string
	Doc  string
	// Models are those that read it; nil is all.
	Models []Model
	// Field points to its value: a *sim.Duration, *sim.Rate, *sim.Pace, *sim.Bytes,
	// *PerSecond, *float64, *int, *string, *Curve, *Layout or *Scales.
	Field func(*Machine) any
	// Min and Max bound a number, in the unit of its type.
	Min, Max float64
	// Choices bound a string, if there are any.
	Choices []string
	// SetCurve stores a curve, and the figures that follow from it.
	SetCurve func(*Machine, Curve)
	// Then, if not nil, sets the figures that follow from any other value.
	Then func(*Machine)
	// Shorthand: it only sets other parameters, so a file is complete without it.
	Shorthand bool
	// Spread is how much it varies between machines, as the standard deviation of
	// its logarithm. Calibration fits only parameters that have one.
	Spread float64
	// Ceiling: it is a shared rate, which changes nothing until the traffic reaches it.
	Ceiling bool
	// Level is set for the parameters of one level inside a node.
	Level *Level
}

// AppliesTo reports whether a model reads the parameter.
func (p *Parameter) AppliesTo(model Model) bool {
	return p.Models == nil || slices.Contains(p.Models, model)
}

// Matters reports whether the parameter is read, and is not another name for others.
func (p *Parameter) Matters(m *Machine) bool {
	return p.AppliesTo(m.Model) && !p.Shorthand && (p.Level == nil || m.Node.Innermost(*p.Level) == *p.Level)
}

// Number is the value of a numeric parameter, in the unit of its type.
func (p *Parameter) Number(m *Machine) float64 {
	switch field := p.Field(m).(type) {
	case *sim.Duration:
		return float64(*field)
	case *sim.Rate:
		return float64(*field)
	case *sim.Pace:
		return float64(*field)
	case *PerSecond:
		return float64(*field)
	case *sim.Bytes:
		return float64(*field)
	case *int:
		return float64(*field)
	case *float64:
		return *field
	}
	return math.NaN()
}

// SetNumber sets a numeric parameter, or the nearest value within its bounds.
func (p *Parameter) SetNumber(m *Machine, value float64) {
	value = min(max(value, p.Min), p.Max)
	switch field := p.Field(m).(type) {
	case *sim.Duration:
		*field = sim.Picoseconds(value)
	case *sim.Rate:
		*field = sim.Rate(value)
	case *sim.Pace:
		*field = sim.Pace(value)
	case *PerSecond:
		*field = PerSecond(value)
	case *sim.Bytes:
		*field = sim.Bytes(math.Round(value))
	case *int:
		*field = int(math.Round(value))
	case *float64:
		*field = value
	}
}

// Copy gives one machine the parameter's value in another, and changes nothing else.
func (p *Parameter) Copy(to, from *Machine) {
	reflect.ValueOf(p.Field(to)).Elem().Set(reflect.ValueOf(p.Field(from)).Elem())
}

// Lookup finds a parameter by its path, or returns nil.
func Lookup(path string) *Parameter {
	all := Parameters()
	if i := slices.IndexFunc(all, func(p *Parameter) bool { return p.Path == path }); i >= 0 {
		return all[i]
	}
	return nil
}

// Check finds what is wrong between parameters that are each within bounds.
func (m *Machine) Check() error {
	if err := m.Node.check(); err != nil {
		return err
	}
	if m.Network.Topology == Dragonfly && m.Network.SwitchesPerGroup == 0 {
		return fmt.Errorf("a dragonfly needs network.switches_per_group")
	}
	return nil
}
