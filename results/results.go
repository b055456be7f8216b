// Package results holds what a run found, in the form in which it is saved.
// Its subpackages each show results in one way.
package results

import (
	"encoding/json"
	"slices"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// Schema is the version of the saved format.
const Schema = 1

// Document is the result of one command: a run for each file and sweep point.
type Document struct {
	Schema int   `json:"schema"`
	Runs   []Run `json:"runs"`
	// Shard is there if Runs is only a part of a sweep.
	Shard *Shard `json:"shard,omitempty"`
}

// Shard says which part of which sweep a document holds.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Of is the fingerprint of the sweep, which has Total points.
	Of    string `json:"of"`
	Total int    `json:"total"`
	// Points has the place of each run in the sweep.
	Points []int `json:"points"`
	// Command and Version are those of the collsim that ran it.
	Command string `json:"command"`
	Version string `json:"version"`
}

// ErrorKind says whose fault an error is.
type ErrorKind string

// The kinds of error.
const (
	BadInput      ErrorKind = "input"
	ProgramFailed ErrorKind = "program" // a deadlock or an MPI error
)

// Run is the result of one scenario.
type Run struct {
	Name    string `json:"name,omitempty"`
	Point   Point  `json:"point"`
	Library string `json:"library,omitempty"`
	Ranks   int    `json:"ranks,omitempty"`
	Nodes   int    `json:"nodes,omitempty"`
	Machine string `json:"machine,omitempty"`
	Model   string `json:"model,omitempty"`
	Steps   []Step `json:"steps"`
	// Application is there if the steps flow into each other.
	Application *Application `json:"application,omitempty"`
	// Baseline is the swept values in which the run that this one is compared with differs.
	Baseline Point `json:"baseline,omitempty"`
	// Unchecked says why the data of some step was not checked, if it was not.
	Unchecked string   `json:"unchecked,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	// Error is why the run has no result.
	Error     string    `json:"error,omitempty"`
	ErrorKind ErrorKind `json:"error_kind,omitempty"`

	// Tuning is there, in place of steps, if the run is part of a tuning search.
	Tuning *Tuning `json:"tuning,omitempty"`

	// Recording is there only if a trace was asked for. It is not saved.
	Recording *Recording `json:"-"`
}

// IsFolded reports whether some ranks stood in for all in a step.
func (r Run) IsFolded(s *Step) bool { return s.SimulatedRanks > 0 && s.SimulatedRanks < r.Ranks }

// HasFolded reports whether some step was folded.
func (r Run) HasFolded() bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return r.IsFolded(&s) })
}

// SaysHowChecked reports whether some step has a CheckedBy.
func (r Run) SaysHowChecked() bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return s.CheckedBy != "" })
}

// Recording is what pictures of a run are drawn from.
type Recording struct {
	Trace     *trace.Trace
	Placement *machine.Placement
	// Steps has, for each step, when its first rank entered and its last rank left.
	Steps []Interval
	// Calls has, for each step, the call that was checked: the last of a benchmark's loop.
	Calls []RecordedCall
	// Attempted describes the steps of a run that failed, and so has none of its own.
	Attempted []Step
}

// RecordedSteps are the steps that the run's Recording is of.
func (r *Run) RecordedSteps() []Step {
	if r.Recording.Attempted != nil {
		return r.Recording.Attempted
	}
	return r.Steps
}

// RecordedCall is what a trace does not say about a call.
type RecordedCall struct {
	// Entered and Left are by world rank. They are sim.Never if the run failed first.
	Entered, Left []sim.Time
	Type          data.Type
	Op            data.Op
	// Inputs has each world rank's input, if the run had real data and that input is short.
	Inputs map[int32][]byte
}

// Interval is a stretch of virtual time.
type Interval struct{ Start, End sim.Time }

// These stand in for the collective of a step that calls none.
const (
	Compute = "compute"
	Wait    = "wait"
)

// Step is the result of one step.
type Step struct {
	// Collective is what was called, such as allreduce or iallreduce, or else Compute or Wait.
	Collective  string `json:"collective"`
	Nonblocking bool   `json:"nonblocking,omitempty"`
	Name        string `json:"name,omitempty"`
	// WaitsFor is "all", or the name of the steps that a wait is for.
	WaitsFor string `json:"waits_for,omitempty"`
	Comm     string `json:"comm,omitempty"`
	// Size is in bytes as OSU prints it; the mean block, where blocks vary.
	Size     sim.Bytes `json:"size"`
	Datatype string    `json:"datatype,omitempty"`
	Op       string    `json:"op,omitempty"`

	Choice
	// LoopBarrier is what served the barrier before each call of a benchmark's loop.
	LoopBarrier *Choice `json:"loop_barrier,omitempty"`
	// Idea and Textbook describe the algorithm that ran.
	Idea     string    `json:"idea,omitempty"`
	Textbook *Textbook `json:"textbook,omitempty"`

	// SimulatedRanks is fewer than the run's ranks if the step was folded.
	SimulatedRanks int `json:"simulated_ranks,omitempty"`

	Messages int64     `json:"messages"`
	Bytes    sim.Bytes `json:"bytes"`
	// Rendezvous counts the messages whose sender waited for the receiver.
	Rendezvous int64 `json:"rendezvous,omitempty"`
	// ByLevel has the levels that had traffic, from near to far.
	ByLevel []LevelTraffic `json:"by_level,omitempty"`
	// BusiestLink is there if the model has links, and bytes crossed one.
	BusiestLink *LinkTraffic `json:"busiest_link,omitempty"`
	// Shared is there if the step used a shared segment.
	*Shared
	Latency Latency `json:"latency_us"`
	Check   Check   `json:"check"`
	// CheckedBy says how the verdict was reached, unless that is Skipped.
	CheckedBy CheckedBy `json:"checked_by,omitempty"`
	// Fault says what is wrong with a wrong result.
	Fault string `json:"fault,omitempty"`

	Findings
	*Detail
}

// IsCall reports whether the step called a collective.
func (s *Step) IsCall() bool { return s.Collective != Compute && s.Collective != Wait }

// Choice says what served a call, and why.
type Choice struct {
	Component string `json:"component,omitempty"`
	// Delegate is the component that did the work, if Component only wraps it.
	Delegate    string     `json:"delegate,omitempty"`
	Selected    string     `json:"selected,omitempty"`
	Algorithm   string     `json:"algorithm,omitempty"`
	Reason      string     `json:"reason,omitempty"`
	SegmentSize sim.Bytes  `json:"segment_size,omitempty"`
	Fallbacks   []Fallback `json:"fallbacks,omitempty"`
	Nested      []Call     `json:"nested,omitempty"`
	// Withdrawal says which higher bid has given the collective up, and why.
	Withdrawal string `json:"withdrawal,omitempty"`
}

// Fallback is an algorithm that ran in place of the one before it.
type Fallback struct {
	To      string `json:"to"`
	Because string `json:"because"`
}

// Call is a collective that another one called.
type Call struct {
	Collective string `json:"collective"`
	Part
	Choice
}

// Textbook is an algorithm's α-β cost, and its value for this machine's α and β.
type Textbook struct {
	Formula string   `json:"formula"`
	Time    Time     `json:"time_us"`
	Alpha   Time     `json:"alpha_us"`
	Beta    sim.Pace `json:"beta_ps_per_byte"`
	// Node is there if the algorithm works in two levels.
	Node *TextbookNode `json:"node,omitempty"`
}

// LevelTraffic is the messages between ranks that share one level of the machine.
type LevelTraffic struct {
	Level    string    `json:"level"`
	Messages int64     `json:"messages"`
	Bytes    sim.Bytes `json:"bytes"`
}

// Shared is the traffic through shared segments, which carry no messages.
type Shared struct {
	// Fragments counts the copies into a segment.
	Fragments  int64 `json:"fragments"`
	FlagWrites int64 `json:"flag_writes"`
	// BytesCopied is into, out of and within a segment, reductions included.
	BytesCopied sim.Bytes `json:"bytes_copied"`
	// MappedBytes is the size of the segment; of the largest, if there are several.
	MappedBytes sim.Bytes `json:"mapped_bytes"`
}

// LinkTraffic is the bytes through one link of the network, in one direction.
type LinkTraffic struct {
	Link  string    `json:"link"`
	Bytes sim.Bytes `json:"bytes"`
	// Busy is how long they take at the link's full rate.
	Busy Time `json:"busy_us"`
}

// Latency is the time from entering a step to leaving it, over the ranks.
type Latency struct {
	Min Time `json:"min"`
	Avg Time `json:"avg"`
	Max Time `json:"max"`
}

// Check is the verdict on a step's data.
type Check string

// The verdicts.
const (
	OK      Check = "ok"
	Wrong   Check = "wrong"
	Skipped Check = "skipped"
)

// CheckedBy is a way to check a step.
type CheckedBy string

// The ways.
const (
	// ByData compares real bytes with the right result.
	ByData CheckedBy = "data"
	// ByContributions follows whose input each part of a buffer holds.
	ByContributions CheckedBy = "contributions"
	// ByAlgorithm knows that the algorithm is wrong for the operation.
	ByAlgorithm CheckedBy = "algorithm"
)

// Detail is what each world rank did.
type Detail struct {
	// Sends and Recvs hold [peer, bytes] in the order of posting. Peer -1 is any source.
	Sends [][][2]int64 `json:"sends"`
	Recvs [][][2]int64 `json:"recvs"`
	// CRC32 is of the rank's result, and null where it has none or there is no data.
	CRC32      []*string `json:"crc32"`
	Components []string  `json:"components"`
	// SegmentBytes and SegmentDataCRC32 describe coll/sm's segment on world rank
	// 0's communicator after the step, once it has been mapped.
	SegmentBytes     sim.Bytes `json:"segment_bytes,omitempty"`
	SegmentDataCRC32 string    `json:"segment_data_crc32,omitempty"`
	// Output is the rank's result, for a step with input; null where it has none.
	Output []json.RawMessage `json:"output,omitempty"`
}

// LinkBound is the part of the slowest rank's time that the busiest link needs, or 0.
func (s *Step) LinkBound() Time {
	if s.BusiestLink == nil {
		return 0
	}
	return min(s.BusiestLink.Busy, s.Latency.Max)
}
