package coll

import (
	"cmp"
	"fmt"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim"
)

// Func is what one rank does in a collective.
type Func func(c Comm, a Args)

// Algorithm is one way to carry out one collective.
type Algorithm struct {
	Collective Collective
	// Name is Open MPI's.
	Name string
	// Idea says how it works, in a sentence or two, for reports.
	Idea string
	// Inter: it is for intercommunicators. In its Cost, each side has p ranks.
	Inter bool
	// Nonblocking: it is for the non-blocking form of the collective, and Run is the schedule of a call in flight.
	Nonblocking bool
	// File is the script that it comes from, if it does. Comm.At names its lines.
	File string
	// Commutative: it combines operands out of rank order. Open MPI runs it all
	// the same when it is forced, and so do we; the result is then wrong.
	Commutative bool
	// KeepsOrder, if not nil, says for which calls a Commutative algorithm is right all the same.
	KeepsOrder func(root int, inPlace bool) bool
	// Calls lists the collectives that it calls on an intracommunicator. Any component may serve them.
	Calls []Collective
	// Knobs are the parts of Tuning that it heeds.
	Knobs Knobs
	// Check, if not nil, returns an error where the algorithm cannot run: an
	// MPIError where Open MPI returns one, any other where it crashes or hangs.
	Check func(Shape, Tuning) error
	// Flaw, if not nil, is another way in which it breaks MPI's rules, here as in Open MPI.
	Flaw *Flaw
	// Fallback, if not nil, says where Open MPI quietly runs something else.
	Fallback func(Shape, Tuning) *Fallback
	Cost     Cost
	// Symmetry, if not nil, lets a large run be folded.
	Symmetry *Symmetry
	Run      Func
}

// CallName is what a program calls to run it, such as allreduce or iallreduce.
func (a *Algorithm) CallName() string { return a.Collective.CallName(a.Nonblocking) }

// Knobs is a set of the fields of Tuning.
type Knobs uint8

// The knobs.
const (
	SegmentSize Knobs = 1 << iota
	Fanout
	Radix
	MaxRequests

	AllKnobs = SegmentSize | Fanout | Radix | MaxRequests
)

// Keys names the knobs as a step does.
func (k Knobs) Keys() (keys []string) {
	for bit, key := range []string{"segment_size", "fanout", "radix", "max_requests"} {
		if k&(1<<bit) != 0 {
			keys = append(keys, key)
		}
	}
	return keys
}

// Fallback is the algorithm that runs in place of another.
type Fallback struct {
	To      *Algorithm
	Tuning  Tuning
	Because string // such as "the count 7 is below the 8 ranks"
}

// Flaw is a fault of an algorithm that collsim reproduces, with a warning.
type Flaw struct {
	Affects func(*ranks.Group, Shape) bool
	// Effect follows the call's name, as in "swaps two blocks".
	Effect string
}

// IsFlawed reports whether the algorithm has a Flaw that affects a call.
func (a *Algorithm) IsFlawed(g *ranks.Group, s Shape) bool {
	return a.Flaw != nil && a.Flaw.Affects(g, s)
}

// MPIError is an error code that Open MPI returns to the program.
type MPIError struct {
	Code    string // such as "MPI_ERR_ARG"
	Because string
}

func (e *MPIError) Error() string { return fmt.Sprintf("%s: %s", e.Code, e.Because) }

// Cost is an algorithm's textbook cost: the time of its slowest rank when a
// rank sends one message and receives one at a time, and local work is free.
// Where blocks may vary, it is the cost for equal blocks.
type Cost struct {
	// Formula is in p ranks, n bytes (a scenario's size), k segments, α and β.
	Formula string
	Time    func(m AlphaBeta, s Shape, t Tuning) sim.Duration
	// TwoLevels: the Formula also has N nodes of q ranks, with α′ and β′ inside a node.
	TwoLevels bool
	// Exact says where the simulated time equals Time; nil means everywhere.
	Exact func(Shape, Tuning) bool
	// Within bounds the ratio of the two, either way, where it is not exact.
	Within float64
}

// AlphaBeta is the textbook machine.
type AlphaBeta struct {
	Alpha sim.Duration
	Beta  sim.Pace
	// Node, if not nil, is the machine inside a node, for a Cost with TwoLevels.
	Node *Node
}

// Node is the inside of a node of the textbook machine.
type Node struct {
	Ranks int
	AlphaBeta
}

// Message is α + nβ.
func (m AlphaBeta) Message(n sim.Bytes) sim.Duration { return m.Alpha + m.Beta.Time(n) }

// Messages is the time of count messages in a row that carry total bytes between them.
func (m AlphaBeta) Messages(count int, total sim.Bytes) sim.Duration {
	return sim.Duration(count)*m.Alpha + m.Beta.Time(total)
}

// Rounds is the time of count messages in a row, of n bytes each.
func (m AlphaBeta) Rounds(count int, n sim.Bytes) sim.Duration {
	return sim.Duration(count) * m.Message(n)
}

// Choice is a component's answer to a call.
type Choice struct {
	Component string // filled in by the table
	Level     Level  // likewise
	Shape     Shape  // likewise
	Delegate  string // the component that does the work, if Component only wraps it

	Selected  *Algorithm
	Reason    string     // why it was selected
	Algorithm *Algorithm // what runs, after the Fallbacks
	Fallbacks []Fallback
	Tuning    Tuning
	// Run is the Algorithm's, unless the component needs to add to it.
	Run Func
	// Err is why the call fails, if it does.
	Err error

	// OnParts is for an algorithm that calls SplitByNode.
	OnParts Preferred
	// Phases are the calls that it is going to make on the parts, in order, if the component knows them.
	Phases []*Choice
	// Withdrawal, if not nil, is what the component gives up once it has seen this call.
	Withdrawal *Withdrawal
}

// Worker is the component that does the work.
func (c *Choice) Worker() string { return cmp.Or(c.Delegate, c.Component) }

// Choose selects an algorithm for a call, and follows its fallbacks.
func Choose(selected *Algorithm, s Shape, t Tuning, reason string) Choice {
	c := Choice{Selected: selected, Reason: reason, Algorithm: selected, Tuning: t}
	for c.Algorithm.Fallback != nil {
		instead := c.Algorithm.Fallback(s, c.Tuning)
		if instead == nil {
			break
		}
		c.Algorithm, c.Tuning, c.Fallbacks = instead.To, instead.Tuning, append(c.Fallbacks, *instead)
	}
	if c.Run = c.Algorithm.Run; c.Algorithm.Check != nil {
		c.Err = c.Algorithm.Check(s, c.Tuning)
	}
	return c
}
