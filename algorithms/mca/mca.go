// Package mca holds Open MPI's run-time parameters: their types, their values
// in a run, and where each value came from.
package mca

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/suggest"
)

// Kind is the type of a parameter.
type Kind uint8

// The kinds.
const (
	Int Kind = iota
	Bool
	String
	Enum // a name from Parameter.Names, or its index
)

// Parameter declares a parameter, under Open MPI's name and with its default.
type Parameter struct {
	Name    string
	Kind    Kind
	Default string
	Names   []string
	Doc     string
}

// Setting gives a parameter a value.
type Setting struct {
	Name, Value string
	Source      string // such as "scenario.yaml:4" or "--mca"
}

// Values holds a value for every declared parameter. Asking for any other is a
// fault in the caller, and panics.
type Values struct{ byName map[string]*value }

type value struct {
	Parameter
	text, source string
	number       int
}

// Resolve applies settings in order, so that later ones win.
func Resolve(declared []Parameter, settings []Setting) (*Values, error) {
	v := &Values{make(map[string]*value, len(declared))}
	for _, p := range declared {
		v.byName[p.Name] = &value{Parameter: p}
		if err := v.byName[p.Name].set(p.Default, ""); err != nil {
			return nil, err
		}
	}
	for _, s := range settings {
		target, known := v.byName[s.Name]
		if !known {
			return nil, fmt.Errorf("%s: %w", s.Source, suggest.Unknown("MCA parameter", s.Name, slices.Sorted(maps.Keys(v.byName))))
		}
		if err := target.set(s.Value, s.Source); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Source, err)
		}
	}
	return v, nil
}

func (v *value) set(text, source string) error {
	v.text, v.source = text, source
	if v.Kind == String {
		return nil
	}
	number, err := strconv.ParseInt(text, 0, 32)
	v.number = int(number)
	switch {
	case err == nil:
		return nil
	case v.Kind == Enum:
		if v.number = slices.Index(v.Names, strings.ToLower(text)); v.number < 0 {
			return suggest.Unknown("value of "+v.Name, text, v.Names)
		}
		return nil
	case v.Kind == Bool && (text == "true" || text == "false"):
		v.number = slices.Index([]string{"false", "true"}, text)
		return nil
	}
	return fmt.Errorf("%s takes a whole number, not %q", v.Name, text)
}

// Int is the value of an Int or Enum parameter.
func (v *Values) Int(name string) int { return v.byName[name].number }

// Bool is the value of a Bool parameter.
func (v *Values) Bool(name string) bool { return v.byName[name].number != 0 }

// Text is the value of any parameter, as it was written.
func (v *Values) Text(name string) string { return v.byName[name].text }

// Source is where a parameter was set, or "" if it has its default.
func (v *Values) Source(name string) string { return v.byName[name].source }
