// Package rulecheck says what a version of Open MPI would make of a rules file, be it tuned's or han's.
package rulecheck

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/algorithms/tuned/rules"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/sim"
)

// Report is a rules file as a table, and what is wrong with it.
type Report struct {
	Path    string `json:"path"`
	Library string `json:"library"`
	// Component is the one that the file is for: tuned or han.
	Component string       `json:"component"`
	Format    rules.Format `json:"format"`
	// Dropped: the library uses none of the file.
	Dropped bool `json:"dropped"`
	// Rows has the rules as it reads them; for a format that it does not know, as they are meant.
	Rows     []Row     `json:"rules"`
	Findings []Finding `json:"findings"`

	library *coll.Library
	menu    tuned.Menu
	asMeant bool
}

// Row is one rule. A limit of 0 is none.
type Row struct {
	Line        int       `json:"line"`
	Collective  string    `json:"collective"`
	Ranks       int       `json:"ranks"`
	RanksBelow  int       `json:"ranks_below,omitempty"`
	Size        sim.Bytes `json:"size"`
	SizeBelow   sim.Bytes `json:"size_below,omitempty"`
	SizeMeans   string    `json:"size_means"`
	Number      int       `json:"number"`
	Algorithm   string    `json:"algorithm"`
	Fanout      int32     `json:"fanout"`
	SegmentSize sim.Bytes `json:"segment_size"`
	MaxRequests int32     `json:"max_requests,omitempty"`
	// Only han's rules have a Level and a Component. They have no Number.
	Level     string `json:"level,omitempty"`
	Component string `json:"component,omitempty"`
}

// Finding is something to know about a line.
type Finding struct {
	Line int    `json:"line"`
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
}

// Kind is what comes of a finding. All but Note are faults.
type Kind string

// The kinds.
const (
	Dropped Kind = "dropped"
	Misread Kind = "misread"
	Aborts  Kind = "aborts"
	Unsafe  Kind = "unsafe"
	Unused  Kind = "unused"
	Note    Kind = "note"
)

// Check reads a file's text. Commutative says that no operation of the user's
// programs depends on the order of operands. The error is for a text that is not rules at all.
func Check(library *coll.Library, path, text string, commutative bool) (*Report, error) {
	options := tuned.OptionsOf(library)
	r := &Report{Path: path, Library: library.Name, Rows: []Row{}, Findings: []Finding{}, library: library, menu: options.Menu}
	if isForHan(text) {
		r.checkHan(text)
	} else if err := r.checkTuned(options.Rules.Read(text), text, commutative); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return a.Line - b.Line })
	return r, nil
}

func (r *Report) checkTuned(file *rules.File, text string, commutative bool) error {
	r.Component, r.Format, r.Dropped, r.asMeant = tuned.ComponentName, file.Format, file.Dropped != nil, file.Foreign
	switch {
	case file.Format == rules.JSON:
		if err := r.readJSON(text); err != nil {
			return err
		}
	case file.Foreign:
		r.addRows(rules.ReadFiveColumn(text))
	default:
		r.addRows(file)
		r.compareComments(file, text)
	}

	for _, f := range file.Misread {
		r.add(f.Line, Misread, "%s", f.Text)
	}
	if r.Dropped {
		r.add(file.Dropped.Line, Dropped, "%s", file.Dropped.Text)
	}
	// Once a file is out of step and dropped, its rules are noise.
	if !r.Dropped || file.Misread == nil {
		r.checkBlocks(file.Blocks, commutative)
	}
	return nil
}

// CheckFile is Check for a file, whose bytes Open MPI takes just as they are.
func CheckFile(library *coll.Library, fsys fs.FS, path string, commutative bool) (*Report, error) {
	raw, err := input.From(fsys).Raw(path, rules.MaxSize)
	if err != nil {
		return nil, err
	}
	text, err := input.Decode(path, raw)
	if err != nil {
		return nil, err
	}
	r, err := Check(library, path, text, commutative)
	if err != nil {
		return nil, err
	}
	dialect, hanDialect := tuned.OptionsOf(library).Rules, han.OptionsOf(library).Dialect()
	isMisread := !dialect.SameNumbers(string(raw), text)
	if r.Component == han.ComponentName {
		isMisread = !hanDialect.Read(string(raw)).HasSameRules(hanDialect.Read(text))
	}
	if isMisread {
		if r.Format == rules.FiveColumn && dialect.Read(string(raw)).Dropped != nil { // the bytes hide the version line
			r.Dropped, r.asMeant = true, true
		}
		r.Findings = slices.Insert(r.Findings, 0, Finding{1, Misread, "Open MPI finds other numbers than these in the file's bytes: " + rules.HowToSave})
	}
	return r, nil
}

// Faults counts the findings that are more than notes.
func (r *Report) Faults() int {
	faults := 0
	for _, f := range r.Findings {
		if f.Kind != Note {
			faults++
		}
	}
	return faults
}

func (r *Report) add(line int, kind Kind, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{line, kind, fmt.Sprintf(format, args...)})
}

func (r *Report) addRows(file *rules.File) {
	for _, block := range file.Blocks {
		k := block.Collective
		for b, band := range block.Bands {
			for i, rule := range band.Rules {
				row := Row{
					Line: rule.Line, Collective: k.String(), Ranks: band.Ranks, Size: rule.Size, SizeMeans: tuned.RuleMeasure(k).String(),
					Number: rule.Algorithm, Algorithm: r.menu.Name(k, rule.Algorithm),
					Fanout: rule.Fanout, SegmentSize: rule.SegmentSize, MaxRequests: rule.MaxRequests,
				}
				if b+1 < len(block.Bands) {
					row.RanksBelow = block.Bands[b+1].Ranks
				}
				if i+1 < len(band.Rules) {
					row.SizeBelow = band.Rules[i+1].Size
				}
				r.Rows = append(r.Rows, row)
			}
		}
	}
}
