package coll

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/suggest"
)

// List is the coll parameter: the components to load, or after ^ those to leave out.
type List struct {
	text    string
	names   []string
	exclude bool
}

// ReadList reads the coll parameter. An empty one excludes nothing.
func ReadList(values *mca.Values) List {
	text := values.Text("coll")
	rest := strings.TrimLeft(strings.TrimSpace(text), "^")
	return List{
		text:    text,
		names:   strings.FieldsFunc(strings.ToLower(rest), func(r rune) bool { return r == ',' || r == ' ' }),
		exclude: rest == "" || rest != strings.TrimSpace(text),
	}
}

// Allows reports whether the list lets a component load.
func (l List) Allows(component string) bool { return slices.Contains(l.names, component) != l.exclude }

func (l List) asksFor(component string) bool { return !l.exclude && l.Allows(component) }

func (l List) check(library *Library) error {
	if slices.ContainsFunc(l.names, func(name string) bool { return strings.Contains(name, "^") }) {
		return fmt.Errorf("in the coll list %q, ^ may only come first, where it negates the whole list", l.text)
	}
	known := append(library.ComponentNames(), library.otherNames()...)
	for _, name := range l.names {
		if !l.exclude && !slices.Contains(known, name) {
			return suggest.Unknown("component", name, known)
		}
	}
	return nil
}

// warnOfUnknown is for an exclude list, in which Open MPI ignores a name that it does not know.
func (l List) warnOfUnknown(library *Library, env Env) {
	for _, name := range l.names {
		if known := append(library.ComponentNames(), library.otherNames()...); !slices.Contains(known, name) && !slices.Contains(library.Elsewhere, name) {
			env.Warn(fmt.Sprintf("%s: nothing is left out for the %v", env.MCA.Source("coll"), suggest.Unknown("component", name, known)))
		}
	}
}
