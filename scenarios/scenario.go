// Package scenarios reads scenario files: what to run, on how many ranks, on
// which machine.
package scenarios

import (
	"io/fs"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/noise"
)

// Scenario is one run: a file, or one point of its sweep. The zero value of
// every field but Ranks, Machine and Steps is its default.
type Scenario struct {
	Name string
	// FS has the files that MCA parameters name, and Dir is the folder that their
	// paths start from. Nil is this computer's files.
	FS  fs.FS
	Dir string

	// Library is the MPI library. Nil is algorithms.Default.
	Library *coll.Library

	Ranks   int
	Machine machine.Machine
	// MapBy is in mpirun's syntax. "" is what the library's mpirun does.
	MapBy machine.Mapping
	// RanksPerNode is the most ranks on a node, and Nodes is how many nodes get ranks.
	RanksPerNode, Nodes int

	// MCA is in order of precedence: later settings win.
	MCA     []mca.Setting
	Data    DataMode
	Measure Measure
	Fold    Fold

	Progress Progress
	// Iterations repeats the steps, if Measure is Flow.
	Iterations int
	Scaling    Scaling
	Noise      *noise.Config
	// Bottleneck asks for the critical path, and for the times on better machines.
	Bottleneck bool
	// Baseline is the swept values of the points that others are compared with.
	Baseline []Coordinate

	// Warnings are about how the scenario was written. They go into its result.
	Warnings []string

	Communicators map[string]Communicator
	Steps         []Step
}

// DataMode says whether buffers hold real bytes.
type DataMode uint8

// The data modes.
const (
	DataAuto DataMode = iota // real while the buffers fit a budget
	DataReal
	DataNone
)

// Measure says how steps are timed.
type Measure uint8

// The ways to measure.
const (
	// Once has all ranks enter each step together.
	Once Measure = iota
	// OSU times each step in the loop of the OSU benchmarks.
	OSU
	// PICO times each step in the loop of the PICO benchmark.
	PICO
	// Flow has each rank enter a step when it leaves the one before, as in an application.
	Flow
)

// Fold says when a few nodes may stand in for all.
type Fold uint8

// The ways to fold.
const (
	FoldAuto Fold = iota // a step that would take more than a few seconds
	FoldOff
	FoldOn // wherever it can be done
)

// Progress says when non-blocking calls move on.
type Progress uint8

// The kinds of progress.
const (
	// InCalls: only while the rank is inside an MPI call, as in the real library.
	InCalls Progress = iota
	// Background: always.
	Background
)

// Communicator defines a communicator. Exactly one field is set.
type Communicator struct {
	Split []int     // a colour for each world rank
	Inter [][]int32 // the world ranks of the two sides
	Cart  *ranks.Grid
	Graph ranks.Graph
}

// Step is a collective, a stretch of computation, or a wait for non-blocking collectives.
type Step struct {
	// Where is the step's file and line, for errors.
	Where string
	// Name is for results, and for a later step to wait for. Several steps may share one.
	Name string
	// Wait, if not "", makes the step wait for the calls in flight of that name, or for WaitAll, and do nothing else.
	Wait string

	// IsCompute makes the step keep every rank busy for Compute, and nothing else.
	IsCompute bool
	Compute   sim.Duration
	// Alone is what Compute would be in a world of one rank; nil is the same.
	Alone *sim.Duration

	Collective coll.Collective
	// Nonblocking starts the call, and leaves it in flight.
	Nonblocking bool
	Comm        string // "" is the world
	Type        data.Type
	Op          data.Op
	// Root is a world rank on an intercommunicator, and otherwise a rank of the communicator.
	Root    int
	InPlace bool

	// Count is MPI's count; where blocks may vary, each block's.
	Count int64
	// Shared: Count is the whole vector of a reduce-scatter, which the ranks
	// share as evenly as they can.
	Shared bool
	// Counts, by world rank, or Matrix, by source and destination, replace Count.
	Counts []int64
	Matrix [][]int64
	// Input, if not nil, is the send buffer of each world rank, as elements in memory.
	Input [][]byte

	// Component, if not "", outbids all others in this step.
	Component string
	// Forcing names an algorithm on a component's menu, if its Algorithm is not "".
	Forcing coll.Forcing
	// Custom, if not nil, is the user's own algorithm, and serves the step.
	Custom *coll.Algorithm
}

// WaitAll is the Wait of a step that waits for every call in flight.
const WaitAll = "all"

// IsCall reports whether the step calls a collective.
func (s *Step) IsCall() bool { return !s.IsCompute && s.Wait == "" }

// CallName is the name of what the step calls, such as allreduce or iallreduce.
func (s *Step) CallName() string { return s.Collective.CallName(s.Nonblocking) }

// Menus is where the step's algorithm is looked for.
func (s *Step) Menus(l *coll.Library) coll.Menus { return l.MenusOf(s.Component, s.Nonblocking) }

// IsReorderedBy reports whether an algorithm combines the step's operands in an order that changes the result.
func (s *Step) IsReorderedBy(a *coll.Algorithm) bool {
	return a.Commutative && !s.Op.Commutative() && (a.KeepsOrder == nil || !a.KeepsOrder(s.Root, s.InPlace))
}
