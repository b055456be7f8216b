package results

import (
	"cmp"
	"strings"

	"github.com/collsim/collsim/sim"
)

// This file is about algorithms that work in two levels: within the nodes, and across them.

// The values of Part.Level.
const (
	WithinNodes = "within nodes"
	AcrossNodes = "across nodes"
)

// Part is the part of a communicator on which a nested call is made. It is zero if that is the whole.
type Part struct {
	Level string `json:"level,omitempty"`
	Ranks int    `json:"ranks,omitempty"`
	// Size is the call's, as a step's is. In a pipeline it is that of a segment.
	Size sim.Bytes `json:"size,omitempty"`
	// Exception: it is no further phase, but the form that one takes on another node, or for a short last segment.
	Exception bool `json:"exception,omitempty"`
}

// TextbookNode is what a formula of two levels takes for the inside of a node: q, α′ and β′.
type TextbookNode struct {
	Ranks int      `json:"ranks"`
	Alpha Time     `json:"alpha_us"`
	Beta  sim.Pace `json:"beta_ps_per_byte"`
}

// Name is the collective, with its level if it has one.
func (c Call) Name() string { return strings.TrimSpace(c.Collective + " " + c.Level) }

// Worker is the component that did the work.
func (c Choice) Worker() string { return cmp.Or(c.Delegate, c.Component) }

// Phases are the nested calls that are made on parts of the communicator.
func (c Choice) Phases() (phases []Call) {
	for _, call := range c.Nested {
		if call.Level != "" && !call.Exception {
			phases = append(phases, call)
		}
	}
	return phases
}
