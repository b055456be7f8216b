// Package rules reads and writes the rules files of coll/tuned.
//
// To Open MPI a classic file is only a row of numbers; lines mean nothing:
//
//	collectives
//	  id  bands
//	    ranks  rules
//	      size  algorithm  fan-out  segment size
//
// In a file that starts with rule-file-version-2, a rule may have a limit on requests
// as a fifth number on its line.
package rules

import (
	"fmt"
	"io"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// MaxSize is the limit on a file, which leaves room for some 100,000 rules.
const MaxSize = 4 * sim.MiB

// File is a rules file as Open MPI reads it.
type File struct {
	Blocks []Block
	// Dropped, if not nil, is where Open MPI gives up. It then uses none of the
	// file, not even the Blocks that came before.
	Dropped *Finding
	// Misread has the places where it reads something else than was meant.
	Misread []Finding
	Format  Format
	// Foreign: it was written in a format that Open MPI does not take it for.
	Foreign bool
}

// Format is the syntax that a file was written in.
type Format string

// The formats. Open MPI reads one that it does not know as Classic.
const (
	Classic    Format = "classic"
	FiveColumn Format = "five-column"
	JSON       Format = "json"
)

// Finding is something to say about a line.
type Finding struct {
	Line int
	Text string
}

// Block holds the rules of one collective.
type Block struct {
	Collective coll.Collective
	Line       int
	Bands      []Band
}

// Band holds the rules for communicators of at least so many ranks.
type Band struct {
	Ranks int
	Line  int
	Rules []Rule
}

// Rule picks an algorithm from a size on. Algorithm 0 makes no choice.
type Rule struct {
	Size      sim.Bytes
	Algorithm int
	coll.Tuning
	// HasMaxRequests: it has a fifth number, which may be 0.
	HasMaxRequests bool
	Line           int
}

// Band finds the band for a communicator, or nil. The search stops at the first
// band for more ranks, and the first band also serves all smaller communicators.
func (f *File) Band(k coll.Collective, ranks int) *Band {
	if f.Dropped != nil {
		return nil
	}
	var bands []Band
	for _, block := range f.Blocks {
		if block.Collective == k {
			bands = block.Bands // a later block replaces an earlier one
		}
	}
	return lastBefore(bands, func(b *Band) bool { return b.Ranks > ranks })
}

// Rule finds the rule for a size, or nil.
func (b *Band) Rule(size sim.Bytes) *Rule {
	return lastBefore(b.Rules, func(r *Rule) bool { return r.Size > size })
}

func lastBefore[T any](items []T, beyond func(*T) bool) *T {
	if len(items) == 0 {
		return nil
	}
	found := &items[0]
	for i := 0; i < len(items) && !beyond(&items[i]); i++ {
		found = &items[i]
	}
	return found
}

// Write writes blocks in the classic format, with each algorithm's name beside its number.
func Write(w io.Writer, blocks []Block, name func(k coll.Collective, algorithm int) string) error {
	text := fmt.Appendf(nil, "%d # collectives\n", len(blocks))
	for _, block := range blocks {
		text = fmt.Appendf(text, "\n%d # %v\n%d # bands\n", block.Collective, block.Collective, len(block.Bands))
		for _, band := range block.Bands {
			text = fmt.Appendf(text, "  %d # ranks, or more\n  %d # rules: from size, algorithm, fan-out, segment size\n", band.Ranks, len(band.Rules))
			for _, r := range band.Rules {
				text = fmt.Appendf(text, "    %-12d %d %2d %-8d # %s\n", r.Size, r.Algorithm, r.Fanout, r.SegmentSize, name(block.Collective, r.Algorithm))
			}
		}
	}
	_, err := w.Write(text)
	return err
}
