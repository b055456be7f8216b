// Package critical finds the critical path of a traced run: the chain of work
// and messages, each of which the next had to wait for, that ends when the run
// or a step ends. Its pieces leave no gaps, so they add up to the total exactly.
package critical

import (
	"cmp"
	"slices"

	"github.com/collsim/collsim/sim"
)

// Category is what a piece of the path was spent on.
type Category uint8

// The categories.
const (
	Latency   Category = iota // a message under way, whatever its length
	Wire                      // its bytes moving
	Queueing                  // waiting for a resource that others were using
	Overhead                  // a CPU starting or taking a message
	Copying                   // local copies
	Reducing                  // local reductions
	Computing                 // the application's own work
	Waiting                   // for a rank that had not yet entered the step
)

func (c Category) String() string {
	return [...]string{
		"latency", "wire time", "queueing", "CPU overhead", "copying", "reducing", "computing", "waiting for late ranks",
	}[c]
}

// Piece is one stretch of the path. Within a message the lengths of the pieces
// are exact, but their order is a convention: a model reports only sums.
type Piece struct {
	Category Category
	Resource string // for Queueing
	// Rank is where the time passed, or trace.None between two ranks.
	Rank int32
	// Message is the message concerned, or trace.None.
	Message    int32
	Step       int32
	Start, End sim.Time
}

// Path is a critical path. Each piece starts where the one before it ends.
type Path struct {
	Pieces []Piece
}

// Share is the time that a path spends in one category; for Queueing, on one resource.
type Share struct {
	Category Category
	Resource string
	Time     sim.Duration
}

// String names the share, as in "queueing: NIC".
func (s Share) String() string {
	if s.Resource == "" {
		return s.Category.String()
	}
	return s.Category.String() + ": " + s.Resource
}

// Shares are the totals that are not zero, in order of category and resource.
// They add up to its length.
func (p Path) Shares() []Share {
	var shares []Share
	for _, piece := range p.Pieces {
		i := slices.IndexFunc(shares, func(s Share) bool { return s.Category == piece.Category && s.Resource == piece.Resource })
		if i < 0 {
			i, shares = len(shares), append(shares, Share{Category: piece.Category, Resource: piece.Resource})
		}
		shares[i].Time += piece.End - piece.Start
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(a.Category, b.Category), cmp.Compare(a.Resource, b.Resource))
	})
	return shares
}
