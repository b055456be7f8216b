package coll

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/sim"
)

// This file is how a step chooses an algorithm itself, which is called forcing it.

// Menu lets steps force a component's Algorithms, by name or by number. Within
// each collective, the numbers count from 1.
type Menu struct {
	// Nonblocking: its algorithms are for non-blocking steps, and for no others.
	Nonblocking bool
	// Defaults are the knobs that a step does not set, unless the Module has its own.
	Defaults Tuning
}

// NoChoice is Open MPI's name for algorithm 0, which forces nothing.
const NoChoice = "ignore"

// Forcing is a step's own choice of algorithm, by name or number. A knob that
// is nil keeps the value that the component gives it.
type Forcing struct {
	Algorithm   string
	SegmentSize *sim.Bytes
	Fanout      *int32
	Radix       *int32
	MaxRequests *int32
}

// Apply sets the knobs that the step gives.
func (f Forcing) Apply(t Tuning) Tuning {
	override(&t.SegmentSize, f.SegmentSize)
	override(&t.Fanout, f.Fanout)
	override(&t.Radix, f.Radix)
	override(&t.MaxRequests, f.MaxRequests)
	return t
}

func override[T any](knob, given *T) {
	if given != nil {
		*knob = *given
	}
}

// Entry is an algorithm on a component's menu. The zero Entry forces nothing.
type Entry struct {
	*Algorithm
	Component *Component
	Number    int
}

// Menus are components that have a Menu.
type Menus []*Component

// Menus is where a blocking step looks for an algorithm: on the menu of the component
// that it names, or on all menus if that has none. The component may be "".
func (l *Library) Menus(component string) Menus { return l.MenusOf(component, false) }

// MenusOf is Menus for a step that may be non-blocking.
func (l *Library) MenusOf(component string, nonblocking bool) Menus {
	var all Menus
	for _, c := range l.Components {
		switch {
		case c.Menu == nil || c.Menu.Nonblocking != nonblocking:
		case c.Name == component:
			return Menus{c}
		default:
			all = append(all, c)
		}
	}
	return all
}

// HasMenu reports whether a step can force the algorithms of a component.
func (l *Library) HasMenu(component string) bool {
	c := l.Component(component)
	return c != nil && c.Menu != nil
}

func (m Menus) String() string { return strings.Join(componentNames(m), " or ") }

// FitsMenu is false for a non-blocking algorithm on an intercommunicator, where there is no choice.
func (a *Algorithm) FitsMenu() bool { return !a.Nonblocking || !a.Inter }

// Entries lists the algorithms of a collective, menu by menu.
func (m Menus) Entries(k Collective) []Entry {
	var all []Entry
	for _, c := range m {
		for i, a := range c.AlgorithmsOf(k) {
			if a.FitsMenu() {
				all = append(all, Entry{a, c, i + 1})
			}
		}
	}
	return all
}

// Find looks up an algorithm by its name or number. If several menus have it, the
// first counts. The words "ignore" and "default" and the number 0 give the zero
// Entry, except that allgatherv has an algorithm called "default".
func (m Menus) Find(k Collective, name string) (Entry, error) {
	entries := m.Entries(k)
	switch {
	case len(m) == 0:
		return Entry{}, fmt.Errorf("this library has no %v algorithms to choose from", k)
	case entries == nil:
		return Entry{}, fmt.Errorf("%v has no %v, so there is no algorithm to choose", m[:1], k)
	}
	if number, err := strconv.Atoi(name); err == nil {
		return Menus{entries[0].Component}.numbered(k, number)
	}
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name }); i >= 0 {
		return entries[i], nil
	}
	wanted := plainName(name)
	if i := slices.IndexFunc(entries, func(e Entry) bool { return plainName(e.Name) == wanted }); i >= 0 {
		return entries[i], nil
	}
	if wanted == NoChoice || wanted == "default" {
		return Entry{}, nil
	}
	return Entry{}, suggest.Unknown(entries[0].CallName()+" algorithm", name, entryNames(entries))
}

func (m Menus) numbered(k Collective, number int) (Entry, error) {
	entries := m.Entries(k)
	switch {
	case number == 0:
		return Entry{}, nil
	case number < 0 || number > len(entries):
		return Entry{}, fmt.Errorf("%v has no algorithm %d: its numbers are 1 to %d (%s)", entries[0].CallName(), number, len(entries), strings.Join(entryNames(entries), ", "))
	}
	return entries[number-1], nil
}

// plainName is the same for Recursive-Doubling and recursive_doubling.
func plainName(name string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
}

func entryNames(entries []Entry) (names []string) {
	for _, e := range entries {
		names = lists.AppendNew(names, e.Name)
	}
	return names
}

// Force is a copy of the table in which a collective runs an algorithm from a
// menu. It reports false if that component is not enabled on the communicator.
func (t *Table) Force(e Entry, f Forcing) (forced *Table, enabled bool) {
	standing := t.Standing(e.Component.Name)
	if standing.Declined != "" {
		return t, false
	}
	tuning := e.Component.Menu.Defaults
	if knobs := standing.module.Knobs; knobs != nil {
		tuning = knobs(e.Collective)
	}
	tuning = f.Apply(tuning)
	choose := standing.module.Choose
	if choose == nil {
		choose = Choose
	}
	server := func(s Shape) Choice { return choose(e.Algorithm, s, tuning, "the step names it") }
	return t.With(e.Collective, e.Component.Name, t.asInVersion(e.Collective, server)), true
}
