// Package mca holds Open MPI's run-time parameters: their types, their values
// in a run, and where each value came from.
//
// Values are read as Open MPI reads them, with two exceptions. Where it would
// miss a plain meaning, as in "True" or "4 KiB", the meaning counts and a note
// says that mpirun differs. Where it would make up a number, the value is refused.
package mca

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/collsim/collsim/internal/suggest"
)

// Kind is the type of a parameter.
type Kind uint8

// The kinds.
const (
	Int Kind = iota
	Bool
	String
	Enum      // a name from Parameter.Names, or its index
	Verbosity // a number, or a level such as "debug"
	Family    // stands for every parameter whose name starts with this one's; all are skipped
)

func (k Kind) String() string {
	return [...]string{"int", "bool", "string", "enum", "level", "family"}[k]
}

// Parameter declares a parameter, under Open MPI's name and with its default.
type Parameter struct {
	Name    string
	Kind    Kind
	Default string
	Names   []string
	Doc     string
	// Synonym, if not "", is a second name that Open MPI takes.
	Synonym string
	// Inert: Open MPI accepts it, but it changes no collective.
	Inert bool
}

// Setting gives a parameter a value.
type Setting struct {
	Name, Value string
	Source      string // such as "scenario.yaml:4" or "--mca"
	// Caveat, if not "", says how Open MPI would misread the way it was written.
	Caveat string
}

// NamesFile reports whether the value is the path of a file that a component reads.
func (s Setting) NamesFile() bool {
	name := strings.ToLower(s.Name)
	return strings.Contains(name, framework+"_") && strings.HasSuffix(name, "_filename") && s.Value != ""
}

// Among is the parameter that a setting is for, or nil.
func (s Setting) Among(declared []Parameter) *Parameter {
	return (&Values{declared: declared}).find(strings.ToLower(bareName(s.Name)))
}

// Values holds a value for every declared parameter. Asking for any other is a
// fault in the caller, and panics.
type Values struct {
	declared []Parameter
	given    map[string]value
	notes    []string
}

type value struct {
	text, source string
	number       int
	rejected     bool
}

// framework starts the name of every parameter that concerns collectives.
const framework = "coll"

// Resolve applies settings in order, so that later ones win. Those of other
// frameworks are skipped.
func Resolve(declared []Parameter, settings []Setting) (*Values, error) {
	v := &Values{declared: declared, given: make(map[string]value, len(settings))}
	var skipped, inert []string
	for _, s := range settings {
		s.Source = cmp.Or(s.Source, "the scenario") // an empty one would mean that it is not set
		written := bareName(s.Name)
		name := strings.ToLower(written)
		p := v.find(name)
		if p == nil {
			if err := v.misspelt(name); err != nil {
				return nil, fmt.Errorf("%s: %w", s.Source, err)
			}
			skipped = append(skipped, s.Name)
			continue
		}
		if written != name {
			v.note(s, "Open MPI knows this parameter only in lower case")
		}
		if err := v.set(p, s); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", s.Source, name, err)
		}
		if p.Inert {
			inert = append(inert, name)
		}
	}
	v.noteList("MCA parameters skipped, as they belong to parts of Open MPI that collsim does not model", skipped)
	v.noteList("MCA parameters that change nothing in this version of Open MPI", inert)
	return v, nil
}

// Pick resolves the settings of some parameters, and returns the other settings as they are.
func Pick(declared []Parameter, settings []Setting) (picked *Values, others []Setting, err error) {
	var own []Setting
	for _, s := range settings {
		if s.Among(declared) != nil {
			own = append(own, s)
		} else {
			others = append(others, s)
		}
	}
	picked, err = Resolve(declared, own)
	return picked, others, err
}

// bareName drops what Open MPI allows before a name: its project, and the environment's prefix.
func bareName(name string) string {
	for _, prefix := range []string{"OMPI_MCA_", "ompi_", "orte_", "opal_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}

func (v *Values) find(name string) *Parameter {
	for i := range v.declared {
		if p := &v.declared[i]; (p.Name == name || p.Synonym == name && name != "") && p.Kind != Family {
			return p
		}
	}
	return nil
}

// misspelt tells a slip in one of our names from a name that is someone else's.
func (v *Values) misspelt(name string) error {
	const slip = 2 // edits
	var ours []string
	for _, p := range v.declared {
		if p.Kind != Family {
			ours = append(ours, p.Name)
		} else if strings.HasPrefix(name, p.Name) {
			return nil
		}
	}
	first, rest, _ := strings.Cut(name, "_")
	prefixMissing := v.find(framework+"_"+name) != nil
	prefixMistyped := v.find(framework+"_"+rest) != nil && levenshtein.ComputeDistance(first, framework) <= slip && !isFramework(first)
	if strings.HasPrefix(name, framework) || prefixMissing || prefixMistyped || name == "" {
		return suggest.Unknown("MCA parameter", name, ours)
	}
	return nil
}

// isFramework knows those of Open MPI's frameworks whose names are close to ours.
func isFramework(name string) bool {
	return name == "fcoll" || name == "scoll" || name == "bcol" //nolint:misspell // OpenSHMEM's collectives
}

func (v *Values) set(p *Parameter, s Setting) error {
	if p.Kind != String && strings.TrimSpace(s.Value) == "" {
		return errors.New("it has no value; give it one, or remove it")
	}
	number, caveat, err := p.read(s.Value)
	if errors.Is(err, errOutOfRange) {
		v.note(s, fmt.Sprintf("%v, so the default stays, as in Open MPI", err))
		v.given[p.Name] = value{rejected: true}
		return nil
	}
	v.note(s, s.Caveat)
	v.note(s, caveat)
	v.given[p.Name] = value{text: s.Value, source: s.Source, number: number}
	return err
}

func (v *Values) note(s Setting, text string) {
	if text != "" {
		v.notes = append(v.notes, fmt.Sprintf("%s: %s: %s", s.Source, s.Name, text))
	}
}

func (v *Values) noteList(heading string, names []string) {
	const shown = 6
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > shown {
		names = append(names[:shown-1], fmt.Sprintf("and %d more", len(names)-shown+1))
	}
	if names != nil {
		v.notes = append(v.notes, heading+": "+strings.Join(names, ", "))
	}
}

func (v *Values) get(name string) value {
	if given, ok := v.given[name]; ok && !given.rejected {
		return given
	}
	p := v.find(name)
	number, _, err := p.read(p.Default)
	if err != nil {
		panic(fmt.Sprintf("the default of %s: %v", name, err))
	}
	return value{text: p.Default, number: number}
}

// Int is the value of an Int, Enum or Verbosity parameter.
func (v *Values) Int(name string) int { return v.get(name).number }

// Bool is the value of a Bool parameter.
func (v *Values) Bool(name string) bool { return v.get(name).number != 0 }

// Text is the value of any parameter, as it was written.
func (v *Values) Text(name string) string { return v.get(name).text }

// Source is where a parameter was set, or "" if it has its default.
func (v *Values) Source(name string) string { return v.given[name].source }

// FirstSource is the Source of the first parameter by name that starts with a prefix and is set.
func (v *Values) FirstSource(prefix string) string {
	first := ""
	for name, given := range v.given {
		if strings.HasPrefix(name, prefix) && !given.rejected && (first == "" || name < first) {
			first = name
		}
	}
	return v.Source(first)
}

// Rejected reports whether a parameter keeps its default because it was given a value out of range.
func (v *Values) Rejected(name string) bool { return v.given[name].rejected }

// Notes are what the user should know about how the settings were read.
func (v *Values) Notes() []string { return v.notes }
