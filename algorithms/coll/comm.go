package coll

import (
	"fmt"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// Comm is a rank's communicator together with the collectives selected for it.
// An algorithm that calls one of those gets whichever component owns it.
type Comm struct {
	ranks.Comm
	table *Table
	call  *Call
}

// Call is a collective as it was carried out, with those that it called.
type Call struct {
	Collective Collective
	Choice     *Choice
	Nested     []*Call // each different call once, in order of first use
	// Unplanned: the caller has Phases, and this is another form of one, as for a smaller node.
	Unplanned bool
}

// Bind gives a rank the collectives of a table. Its calls are noted under log.
func (t *Table) Bind(c ranks.Comm, rank int, log *Call) Comm {
	return Comm{c.On(t.group, rank), t, log}
}

// TagsPerCall is how many tags a collective has, counting up from Comm.Tag.
const TagsPerCall = (ranks.MaxTag + 1) / 32

// Call carries out a collective.
func (c Comm) Call(k Collective, a Args) {
	c.Execute(k, c.table.Choose(k, a.Shape(k, c.Size())), a)
}

// Execute carries out a collective in a way that has been chosen already.
// It starts a non-blocking algorithm, and waits for it at once.
func (c Comm) Execute(k Collective, choice *Choice, a Args) {
	if choice.Err != nil {
		c.Fail(choice.Failure())
	}
	a.Tuning = choice.Tuning
	if choice.Algorithm.Nonblocking {
		c.StartAndWait(func(inFlight ranks.Comm) { choice.Run(Comm{inFlight, c.table, c.call.nested(k, choice)}, a) })
		return
	}
	choice.Run(Comm{c.WithTag(int(k) * TagsPerCall), c.table, c.call.nested(k, choice)}, a)
}

// CallError is a call that a component could not carry out.
type CallError struct {
	Collective  Collective
	Nonblocking bool
	Component   string
	Err         error
}

// Failure is the error of a call whose choice has an Err.
func (c *Choice) Failure() *CallError {
	return &CallError{c.Selected.Collective, c.Selected.Nonblocking, c.Component, c.Err}
}

func (e *CallError) Error() string {
	call := e.Collective.CallName(e.Nonblocking)
	if e.Component == "" {
		return fmt.Sprintf("%s: %v", call, e.Err)
	}
	return fmt.Sprintf("%s in %s: %v", call, e.Component, e.Err)
}

func (e *CallError) Unwrap() error { return e.Err }

func (c *Call) nested(k Collective, choice *Choice) *Call {
	for _, call := range c.Nested {
		if call.Choice == choice || call.Choice.isLike(choice) {
			return call
		}
	}
	unplanned := c.Choice != nil && c.Choice.Phases != nil
	c.Nested = append(c.Nested, &Call{Collective: k, Choice: choice, Nested: choice.Planned(), Unplanned: unplanned})
	return c.Nested[len(c.Nested)-1]
}

func (c *Choice) isLike(other *Choice) bool {
	return c.Algorithm == other.Algorithm && c.Component == other.Component && c.Level == other.Level &&
		(c.Withdrawal == nil) == (other.Withdrawal == nil)
}

// Planned is the nested calls that are known before the call is made: its Phases.
func (c *Choice) Planned() (calls []*Call) {
	for _, phase := range c.Phases {
		calls = append(calls, &Call{Collective: phase.Algorithm.Collective, Choice: phase})
	}
	return calls
}

// Local is the intracommunicator of the caller's side of an intercommunicator.
func (c Comm) Local() Comm { return c.table.local.Bind(c.Comm, c.Rank(), c.call) }

// Barrier calls the selected barrier.
func (c Comm) Barrier() { c.Call(Barrier, Args{}) }

// Bcast calls the selected bcast.
func (c Comm) Bcast(buf data.Buffer, root int) {
	c.Call(Bcast, Args{Send: buf, Recv: buf, Root: root})
}

// Reduce calls the selected reduce, in place if the root's buffers are the same.
func (c Comm) Reduce(send, recv data.Buffer, op data.Op, root int) {
	c.Call(Reduce, Args{Send: send, Recv: recv, Op: op, Root: root, InPlace: c.Rank() == root && send.StartsWith(recv)})
}
