// Package measured reads what benchmarks print: OSU's and Intel's tables, and CSV.
package measured

import (
	"cmp"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Kind is a kind of benchmark.
type Kind uint8

// The kinds.
const (
	Collective    Kind = iota
	PingPong           // one-way time, as osu_latency
	Stream             // windows of non-blocking sends, as osu_bw
	TwoStreams         // the same in both directions, as osu_bibw
	ManyPingPongs      // several pairs at once, as osu_multi_lat
)

// Row is one measurement.
type Row struct {
	Where string // file and line
	Setup
	// Time is one call's or, in a stream, that of one message at the measured rate.
	// It is 0 if the benchmark printed 0, which says nothing of the machine.
	Time sim.Duration
	// Slowest: Time is the slowest rank's, not the mean over ranks.
	Slowest bool
	// EmptyNodes is how many of the job's nodes got no rank. It is known once the ranks are placed.
	EmptyNodes int
}

// Setup is what was run.
type Setup struct {
	Kind Kind
	// Bytes is what a scenario calls size: for a reduce-scatter, the whole vector.
	Bytes sim.Bytes

	// Point to point. Several pairs on the network also have Nodes and MapBy.
	Level machine.Level
	Pairs int
	// Window is the messages that a stream sends before it waits; 0 for the usual number.
	Window int
	// Acknowledged: TwoStreams end each window with a reply, as a Stream always does.
	Acknowledged bool

	// Collectives:
	Library    *coll.Library // nil for the default
	Collective coll.Collective
	Algorithm  string // a name or a number; "" for the library's own choice
	Knobs
	Component    string
	Datatype     string
	Ranks, Nodes int
	RanksPerNode int    // the most that a node could take, or 0
	Waiting      int    // the job's further ranks, which took no part
	MapBy        string // as for mpirun
	PICO         bool   // timed in that benchmark's loop, not in OSU's
}

// Knobs are the settings of a forced algorithm.
type Knobs struct {
	SegmentSize                Knob[sim.Bytes]
	Fanout, Radix, MaxRequests Knob[int32]
}

// Knob is a setting that may be absent. It is no pointer, so that setups can be compared.
type Knob[V any] struct {
	Value V
	IsSet bool
}

// Pointer is nil for a knob that is not set.
func (k Knob[V]) Pointer() *V {
	if !k.IsSet {
		return nil
	}
	return &k.Value
}

// Benchmark names the collective, or the kind of point-to-point benchmark.
func (s *Setup) Benchmark() string {
	if s.Kind == Collective {
		return s.Collective.String()
	}
	return [...]string{PingPong: "latency", Stream: "bandwidth", TwoStreams: "bibw", ManyPingPongs: "multi_lat"}[s.Kind]
}

// usualWindow is that of OSU's streams.
const usualWindow = 64

// WindowSize is the messages that a stream sends before it waits.
func (s *Setup) WindowSize() int { return cmp.Or(s.Window, usualWindow) }

// IsStream reports whether the benchmark sends windows of messages, and gives a rate.
func (s *Setup) IsStream() bool { return s.Kind == Stream || s.Kind == TwoStreams }
