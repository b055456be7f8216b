package trace

import "github.com/collsim/collsim/sim"

// Segment is memory that the ranks of a communicator share. It starts as zeros
// and lasts from step to step. Data passes through it by Moves, and its words
// change by Writes.
type Segment struct {
	Name   string  // of the algorithm that mapped it, such as "sm"
	Region int32   // index in Trace.Regions
	Ranks  []int32 // in the communicator's order
	// Areas are in order of offset and do not overlap.
	Areas []Area
}

// Area is a named part of a segment.
type Area struct {
	// Name is what all areas of its kind are called, such as "in-use flag" or
	// "fragment". Index tells apart those that also have the same Owner.
	Name  string
	Index int
	Owner int32 // the rank that it is set aside for, or None
	// Words: it holds flag words, not data.
	Words         bool
	Offset, Bytes sim.Bytes
}

// Write is one change to a 32-bit word of a segment.
//
// A Spin span names the write that gave the word the awaited value. If that
// became Visible after the span's Start, the rank waited for the writer, and
// the time from Visible to the span's End is the cache line's way to it.
// Otherwise the whole span is.
type Write struct {
	Rank   int32
	Step   int32
	Line   int32
	Word   Place
	Value  int32 // after the write
	Atomic bool  // an addition, which keeps the rank busy until it is Visible

	Issued  sim.Time     // the rank started on it; its Flag span starts here
	Queued  sim.Duration // the part of what follows in which earlier writes had the line
	Visible sim.Time     // the rank had the cache line, and others could fetch the value
}
