// Package rules reads and writes the rules files of coll/han.
//
// A file is a row of words. Lines mean nothing, but that a comment ends with its line:
//
//	collectives
//	  collective  levels
//	    level  bands
//	      ranks  rules
//	        size  component  [@algorithm]
package rules

import (
	"fmt"
	"io"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// Components are those that han can name, by their numbers in its parameters.
var Components = []string{"self", "basic", "libnbc", "tuned", "sm", "adapt", "han"}

// The levels by their numbers, and their names.
var (
	levels     = []coll.Level{coll.WithinNode, coll.AcrossNodes, coll.Unsplit}
	levelNames = []string{"intra_node", "inter_node", "global_communicator"}
)

// LevelName is what han calls a level.
func LevelName(level coll.Level) string { return levelNames[slices.Index(levels, level)] }

// Dialect is how one version reads a file.
type Dialect struct {
	// Algorithms lists the names of a collective's algorithms, by number. If it is
	// nil, rules name no algorithms, and levels have only numbers.
	Algorithms func(coll.Collective) []string
}

// File is a rules file as Open MPI reads it.
type File struct {
	Blocks []Block
	// Dropped, if not nil, is where Open MPI gives up. It then uses none of the file.
	Dropped *Finding
	// Crashes: it does not survive that place.
	Crashes bool
	// Doubts are the places that Open MPI accepts, but that do not do what they seem to.
	Doubts []Finding
}

// Finding is something to say about a line.
type Finding struct {
	Line int
	Text string
}

// Block holds the rules of one collective.
type Block struct {
	Collective coll.Collective
	Levels     []Section
}

// Section holds the rules of one level. Those of coll.Unsplit are for the user's own call.
type Section struct {
	Level coll.Level
	Line  int
	Bands []Band
}

// Band holds the rules for communicators of at least so many ranks. The first must be for 1.
type Band struct {
	Ranks int
	Rules []Rule
}

// Rule picks a component from a size on: of one block in the gathers and the scatter,
// and otherwise of the whole message. The first must be for 0.
type Rule struct {
	Size      sim.Bytes
	Component string
	// Algorithm is one of han's own, or "".
	Algorithm string
	Line      int
}

// Find is the rule for a call, or nil. Each search takes the last entry that fits.
func (f *File) Find(k coll.Collective, level coll.Level, ranks int, size sim.Bytes) (*Band, *Rule) {
	block := last(f.Blocks, func(b *Block) bool { return b.Collective == k })
	if block == nil {
		return nil, nil
	}
	section := last(block.Levels, func(s *Section) bool { return s.Level == level })
	if section == nil {
		return nil, nil
	}
	band := last(section.Bands, func(b *Band) bool { return b.Ranks <= ranks })
	if band == nil {
		return nil, nil
	}
	return band, last(band.Rules, func(r *Rule) bool { return r.Size <= size })
}

func last[T any](items []T, fits func(*T) bool) *T {
	for i := range slices.Backward(items) {
		if fits(&items[i]) {
			return &items[i]
		}
	}
	return nil
}

// HasSameRules reports whether two files differ only in their layout.
func (f *File) HasSameRules(other *File) bool {
	return slices.Equal(format(f.Blocks), format(other.Blocks))
}

// Write writes at least one block. Every version reads the result, unless a rule names an Algorithm.
func Write(w io.Writer, blocks []Block) error {
	_, err := w.Write(format(blocks))
	return err
}

func format(blocks []Block) []byte {
	text := fmt.Appendf(nil, "%d # collectives\n", len(blocks))
	for _, block := range blocks {
		text = fmt.Appendf(text, "\n%v\n%d # levels\n", block.Collective, len(block.Levels))
		for _, section := range block.Levels {
			text = fmt.Appendf(text, "  %d # %s\n  %d # bands\n", slices.Index(levels, section.Level), LevelName(section.Level), len(section.Bands))
			for _, band := range section.Bands {
				text = fmt.Appendf(text, "    %d # ranks, or more\n    %d # rules: from size, component\n", band.Ranks, len(band.Rules))
				for _, r := range band.Rules {
					text = fmt.Appendf(text, "      %-12d %s", r.Size, r.Component)
					if r.Algorithm != "" {
						text = fmt.Appendf(text, " @%s", r.Algorithm)
					}
					text = append(text, '\n')
				}
			}
		}
	}
	return text
}
