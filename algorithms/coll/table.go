package coll

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim"
)

// Table says which component serves each collective of one communicator.
type Table struct {
	// Standings has every component, the winners of a collective last.
	Standings []Standing

	framework *Framework
	group     *ranks.Group
	level     Level
	local     *Table // of the local group of an intercommunicator
	twin      *Table // of the non-blocking collectives, once it is asked for
	isTwin    bool
	entries   [collectiveCount]entry
}

// Standing is how a component fared in the selection.
type Standing struct {
	Component string
	Priority  int
	Declined  string // why it serves nothing, if it was not enabled

	module      Module
	withdrawals []*Withdrawal
}

// Offers reports whether the component has a server for a collective, even if it was outbid.
func (s Standing) Offers(k Collective) bool { return s.module.Serves[k] != nil }

type entry struct {
	component string
	server    Server
	// Every rank asks the same question, usually one after the other.
	lastShape  Shape
	lastChoice *Choice
	choices    map[Shape]*Choice
}

// Group is the communicator's membership.
func (t *Table) Group() *ranks.Group { return t.group }

// Standing is how one of the library's components fared.
func (t *Table) Standing(component string) Standing {
	return t.Standings[slices.IndexFunc(t.Standings, func(s Standing) bool { return s.Component == component })]
}

// Owner is the component that serves a collective.
func (t *Table) Owner(k Collective) string { return t.entries[k].component }

// SharedBytes is the memory that the owners of its collectives may map, on its own side too if it has two.
func (t *Table) SharedBytes() (total sim.Bytes) {
	if t.local != nil {
		total = t.local.SharedBytes()
	}
	for _, s := range t.Standings {
		if s.module.SharedBytes > 0 && t.ownsAny(s.Component) {
			total += s.module.SharedBytes
		}
	}
	return total
}

func (t *Table) ownsAny(component string) bool {
	return slices.ContainsFunc(t.entries[:], func(e entry) bool { return e.component == component })
}

// Choose asks the collective's owner how it would carry out a call.
func (t *Table) Choose(k Collective, s Shape) *Choice {
	e := &t.entries[k]
	if e.lastChoice != nil && e.lastShape == s {
		return e.lastChoice
	}
	choice, known := e.choices[s]
	if !known {
		answer := e.server(s)
		answer.Component, answer.Level, answer.Shape = e.component, t.level, s
		choice = &answer
		if e.choices == nil {
			e.choices = map[Shape]*Choice{}
		}
		e.choices[s] = choice
	}
	e.lastShape, e.lastChoice = s, choice
	return choice
}

// With is a copy of the table in which one collective has another server.
func (t *Table) With(k Collective, component string, server Server) *Table {
	changed := *t
	changed.entries[k] = entry{component: component, server: server}
	return &changed
}

// WithCustom is a copy of the table in which a collective runs a user's
// algorithm. The collectives that it calls, its own among them, are still t's.
func (t *Table) WithCustom(component string, a *Algorithm, tuning Tuning) *Table {
	return t.With(a.Collective, component, func(s Shape) Choice {
		choice := Choose(a, s, tuning, "the step names it")
		run := choice.Run
		choice.Run = func(c Comm, args Args) { run(Comm{c.Comm, t, c.call}, args) }
		return choice
	})
}

// servers is what has been enabled so far, for the next component to build on.
func (t *Table) servers() Servers {
	var below Servers
	for k := range t.entries {
		below[k] = named(t.entries[k].component, t.entries[k].server)
	}
	return below
}

// named makes a server, unless it is nil, put its component's name on its answers.
func named(component string, server Server) Server {
	if server == nil {
		return nil
	}
	return func(s Shape) Choice {
		choice := server(s)
		choice.Component = component
		return choice
	}
}

func (t *Table) enable(s *Standing, bid Bid) {
	module := bid.Enable(t.servers())
	if s.Declined = module.Declined; s.Declined != "" {
		return
	}
	s.module = module
	t.takeOver(s)
}

// takeOver gives a component the collectives that it has.
func (t *Table) takeOver(s *Standing) {
	for k, server := range s.module.Serves {
		if server != nil && s.Withdrawn(Collective(k)) == "" {
			t.entries[k] = entry{component: s.Component, server: t.asInVersion(Collective(k), server)}
		}
	}
}

// complete is Open MPI's demand that every collective has a server.
func (t *Table) complete() error {
	var missing []Collective
	for _, k := range Collectives() {
		if k.AppliesTo(t.group) && t.entries[k].server == nil {
			missing = append(missing, k)
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("no component serves %v on a communicator of %d ranks, so Open MPI would not start: "+
		"load basic, with a priority of 0 or more", missing, t.group.Size())
}
