package coll

import (
	"slices"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim"
)

// Component is a plug-in that offers to serve collectives.
type Component struct {
	Name, Version string
	Doc           string
	// OnRequest: stock builds leave it out, so it loads only when it is named.
	OnRequest bool
	// Essential: MPI_Init fails without it. collsim only warns, until a call needs it.
	Essential  bool
	Parameters []mca.Parameter
	Algorithms []*Algorithm
	// Menu, if not nil, lets a step name one of the Algorithms.
	Menu *Menu
	// Segment, if not "", names the shared segment through which its algorithms work.
	Segment string
	// Options, if not nil, is what the component was built from, for commands that know its package.
	Options any
	// Appendix, if not nil, adds to what `collsim info` says about it.
	Appendix func() Appendix
	// Open is called once a run, if the coll list lets the component load. An
	// error refuses the run's settings.
	Open func(Env) (Query, error)
}

// AlgorithmsOf lists the component's algorithms for one collective.
func (c *Component) AlgorithmsOf(k Collective) (found []*Algorithm) {
	for _, a := range c.Algorithms {
		if a.Collective == k {
			found = append(found, a)
		}
	}
	return found
}

// Appendix is a sentence, and the tables that it introduces.
type Appendix struct {
	Text     string
	Listings []Listing
}

// Listing is a table for people to read.
type Listing struct {
	Heading string
	Columns []string
	Rows    [][]string
}

// Env is what a component gets from the run.
type Env struct {
	// Library is the Title of the library, which the framework fills in.
	Library string
	MCA     *mca.Values
	// ReadFile reads a file that a parameter names.
	ReadFile func(parameter string) ([]byte, error)
	// ReadRaw is ReadFile with the bytes as they are saved, which is how the real library gets them.
	ReadRaw func(parameter string) ([]byte, error)
	// Warn reports something that the user should know. Repeats are dropped.
	Warn func(text string)
	// Log writes a line of coll_base_verbose output.
	Log func(line string)
}

// Query asks a component to bid for a communicator. It is asked once for each.
type Query func(Communicator) Bid

// Communicator is what a bid may depend on.
type Communicator struct {
	Group   *ranks.Group
	OneNode bool

	framework *Framework
}

// Layout is how the communicator's ranks sit on the nodes. The caller must not change it.
func (c Communicator) Layout() *Layout { return c.framework.layout(c.Group) }

// RanksPerNode counts the communicator's ranks on each node that has any.
func (c Communicator) RanksPerNode() []int { return slices.Clone(c.Layout().PerNode) }

// PartOf is the communicator's level if it is a part of a component's split, and otherwise Unsplit.
func (c Communicator) PartOf(splitter string) Level {
	if from := c.framework.origins[c.Group]; slices.Contains(from.splitters, splitter) {
		return from.level
	}
	return Unsplit
}

// Server is another component's server on the communicator, even if it was outbid, or nil.
// Ask for it only when a call has to be served: before that, the selection is not complete.
func (c Communicator) Server(component string, k Collective) Server {
	table, err := c.framework.Select(c.Group, "")
	if err != nil || !slices.ContainsFunc(table.Standings, func(s Standing) bool { return s.Component == component }) {
		return nil
	}
	return named(component, table.Standing(component).module.Serves[k])
}

// Bid is a component's offer, or its reason for making none.
type Bid struct {
	Declined string // such as "the ranks are not all on one node"
	Priority int
	// Enable sees what the lower bids have provided, and returns what this
	// component takes over. It is called again for each step that prefers a
	// component, so state that belongs to the communicator goes outside it.
	Enable func(below Servers) Module
}

// Offer is a bid to serve collectives, whatever the lower bids provide.
func Offer(priority int, serves Servers) Bid {
	return Bid{Priority: priority, Enable: func(Servers) Module { return Module{Serves: serves} }}
}

// Decline is no bid.
func Decline(because string) Bid { return Bid{Declined: because} }

// Module is a component at work on one communicator.
type Module struct {
	Declined string // why it withdraws after all
	Serves   Servers
	// Starts, if not nil, has the servers of non-blocking collectives. Most runs never ask.
	Starts func() Servers
	// Knobs, if not nil, replaces the Defaults of the component's Menu in this run.
	Knobs func(Collective) Tuning
	// Choose, if not nil, stands in for the function Choose when a step forces an algorithm.
	Choose func(selected *Algorithm, s Shape, t Tuning, reason string) Choice
	// MayWithdraw: some of its Choices have a Withdrawal.
	MayWithdraw bool
	// SharedBytes is the memory that it maps for the communicator, once it serves a call.
	SharedBytes sim.Bytes
}

// Servers has the server of each collective, or nil.
type Servers [collectiveCount]Server

// Server chooses how to carry out a call. Its answer is reused for equal shapes.
type Server func(Shape) Choice

// Always is the server that has one algorithm.
func Always(a *Algorithm) Server {
	return func(s Shape) Choice { return Choose(a, s, Tuning{}, "it is the component's only algorithm") }
}

// Serving is the servers of algorithms that are each the only one for their collective.
func Serving(algorithms ...*Algorithm) Servers {
	var serves Servers
	for _, a := range algorithms {
		serves[a.Collective] = Always(a)
	}
	return serves
}
