package coll

import (
	"errors"
	"slices"

	"github.com/collsim/collsim/ranks"
)

// This file is the non-blocking side of a communicator: MPI_Iallreduce and its kin.

// Nonblocking is the twin table, which says who serves each non-blocking collective.
// It comes from the same bids. The Owner is "" where no component does.
func (t *Table) Nonblocking() *Table {
	if t.isTwin {
		return t
	}
	if t.twin == nil {
		t.twin = t.newTwin()
	}
	return t.twin
}

func (t *Table) newTwin() *Table {
	twin := &Table{Standings: slices.Clone(t.Standings), framework: t.framework, group: t.group, level: t.level, local: t.local, isTwin: true}
	for k := range twin.entries {
		twin.entries[k].server = unserved(Collective(k))
	}
	for i := range twin.Standings {
		s := &twin.Standings[i]
		s.module.Serves, s.module.SharedBytes = Servers{}, 0
		if s.module.Starts != nil {
			s.module.Serves = s.module.Starts()
		}
		twin.takeOver(s)
	}
	return twin
}

var errUnserved = errors.New("no component serves it; load libnbc, with a priority of 0 or more")

func unserved(k Collective) Server {
	return Always(&Algorithm{Collective: k, Nonblocking: true, Name: "none", Check: func(Shape, Tuning) error { return errUnserved }})
}

// Start starts the selected non-blocking collective. Wait ends it.
func (c Comm) Start(k Collective, a Args) ranks.Request {
	return c.Begin(k, c.table.Nonblocking().Choose(k, a.Shape(k, c.Size())), a, func() {})
}

// Begin is Start in a way that has been chosen already. What atEnd does joins the end of the schedule.
func (c Comm) Begin(k Collective, choice *Choice, a Args, atEnd func()) ranks.Request {
	if choice.Err != nil {
		c.Fail(choice.Failure())
	}
	a.Tuning = choice.Tuning
	call := c.call.nested(k, choice)
	return c.Comm.Start(func(inFlight ranks.Comm) {
		choice.Run(Comm{inFlight, c.table, call}, a)
		atEnd()
	})
}
