package measured

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim/machine"
)

// read makes the row. OwnNames has, by fact, the name in the table that the user's flag stands for.
func (r *reading) read(t *table, ownNames map[string]string) error {
	if err := r.askFor("these numbers", benchmarkFact); err != nil {
		return err
	}
	if err := r.setBenchmark(r.facts[benchmarkFact]); err != nil {
		return r.withHint(benchmarkFact, err)
	}
	if err := r.readLibrary(); err != nil {
		return err
	}
	if err := r.takeCells(t, ownNames); err != nil {
		return err
	}
	r.valueAt = r.columnToRead()
	if err := r.readValue(); err != nil {
		return err
	}
	var err error
	if r.Kind == Collective {
		err = r.readCollective()
	} else {
		err = r.readPairs(t)
	}
	if err != nil {
		return err
	}
	r.findUnread()
	return r.addUpBlocks()
}

// again makes the row of another record of the same job.
func (r *reading) again(other *record) (*reading, error) {
	next := *r
	next.record = other
	if size := other.cell(sizeFact); !isNoValue(size) {
		next.facts[sizeFact] = size // r has no more use for its own
	}
	if err := next.readValue(); err != nil {
		return &next, err
	}
	return &next, next.addUpBlocks()
}

// takeCells lays the row's own facts over the others. A flag stands in for a name that collsim does not know.
func (r *reading) takeCells(t *table, ownNames map[string]string) error {
	for _, fact := range cellFacts {
		cell, given := r.cell(fact), r.given[fact]
		if isNoValue(cell) {
			cell = ""
		}
		if cell == "" || given == "" || r.knows(fact, cell) {
			r.facts[fact] = cmp.Or(cell, r.facts[fact])
			if own := cmp.Or(cell, t.stated[fact]); own == "" && given != "" {
				r.noteEmptyCell(fact, given)
			} else if own != "" && given != "" && fact != benchmarkFact && !isSame(own, given) && !r.noted[fact] {
				r.noted[fact] = true
				r.notef(r.line, "the file gives its own %s, so --%[1]s %s does not apply here", fact, given)
			}
			continue
		}
		heading := r.header.name(r.header.of[fact])
		if other := ownNames[fact]; other != "" && !isSame(other, cell) {
			return fmt.Errorf("the column %q has both %q and %q, which collsim does not know, and --%s can stand for only one. Pick it with %s, or give a list after %s",
				heading, other, cell, fact, flag(whereFact, heading, cell), flag(columnFact, heading, runFact))
		}
		ownNames[fact] = cell
		r.notef(r.line, "the %s %q is read as %s", fact, cell, given)
	}
	return nil
}

// noteEmptyCell says what an empty cell is read as, since it may have been merged with the one above.
func (r *reading) noteEmptyCell(fact, value string) {
	if i, ok := r.header.of[fact]; ok {
		r.notef(r.line, "where the column %q is empty, the %s is read as %s", r.header.name(i), fact, value)
	}
}

// cellFacts are those that a column can give. The component comes before the algorithms that it has.
var cellFacts = []string{
	benchmarkFact, levelFact, ranksFact, nodesFact, perNodeFact, mapByFact, componentFact, algorithmFact, segmentFact, fanoutFact,
	radixFact, maxRequestsFact, datatypeFact, statisticFact, pairsFact, windowFact, sizeFact,
}

// knows reports whether a name is one that the fact can have. It is true for facts that are no names.
func (r *reading) knows(fact, name string) bool {
	var err error
	switch fact {
	case benchmarkFact:
		return isBenchmark(name)
	case levelFact:
		_, err = parseLevel(name)
	case mapByFact:
		_, err = parseMapping(name)
	case algorithmFact:
		if name = algorithmName(name); name != "" && r.Kind == Collective && !isNumber(name) {
			_, err = cmp.Or(r.Library, algorithms.Default()).Menus(document.Canonical(r.facts[componentFact])).Find(r.Collective, name)
		}
	}
	return err == nil
}

// withHint says how to deal with a name in a cell that collsim does not know.
func (r *reading) withHint(fact string, err error) error {
	if err == nil || r.cell(fact) != r.facts[fact] {
		return err
	}
	return fmt.Errorf("%w\nSay what %q stands for with --%s, or pick other rows with --where", err, r.cell(fact), fact)
}

// askFor asks for all the missing facts at once.
func (r *reading) askFor(subject string, names ...string) error {
	var questions string
	for _, name := range names {
		if r.facts[name] != "" {
			continue
		}
		if i, ok := r.header.of[name]; ok {
			return fmt.Errorf("the column %q is empty in this row. Fill it in: a spreadsheet saves a merged cell only in its first row. If all such rows have the same %s, give it with --%[2]s",
				r.header.name(i), name)
		}
		facts := GivenFacts()
		questions += fmt.Sprintf("\n  --%-10s %s", name, facts[slices.IndexFunc(facts, func(f Fact) bool { return f.Name == name })].Doc)
	}
	if questions == "" {
		return nil
	}
	return fmt.Errorf("the file does not say enough about %s. Give these as flags, or after the file's name as FILE:NAME=VALUE%s\n"+
		"If a column holds one of them, say so with --column COLUMN=NAME", subject, questions)
}

// fact is the text of a fact, which now counts as read unless a flag stood in for the cell.
func (r *reading) fact(name string) string {
	cell := r.cell(name)
	r.used[name] = cell == r.facts[name] || isNoValue(cell)
	return strings.TrimSpace(r.facts[name])
}

// whole reads a fact that counts something. It is 0 if the fact is absent.
func (r *reading) whole(fact string, lowest, highest int) (n int, err error) {
	text := r.fact(fact)
	if text == "" {
		return 0, nil
	}
	if text == r.cell(fact) {
		var unit string
		text, unit, err = r.notation.plain(text, true)
		text += unit
	}
	if err == nil {
		n, err = read(document.Whole(lowest, highest), text)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", fact, err)
	}
	return n, nil
}

func parseLevel(name string) (machine.Level, error) {
	var levels []string
	for level := range machine.LevelCount {
		levels = append(levels, level.String())
	}
	level, err := read(document.OneOf[machine.Level]("level", levels...), name)
	if err != nil { // the nearest name is no help: inter-node is not node
		err = fmt.Errorf("unknown level %q. It is the smallest domain that both ranks were in: l3, numa, socket, node (two sockets of one node) or network (two nodes)", name)
	}
	return level, err
}

func parseMapping(text string) (machine.Mapping, error) {
	if text == "" || strings.EqualFold(text, "default") {
		return machine.BySlot, nil
	}
	return scenarios.ParseMapping(text)
}

func algorithmName(text string) string {
	name := strings.TrimSuffix(strings.ReplaceAll(document.Canonical(text), " ", "_"), ".0")
	if slices.Contains([]string{"0", "default", "ignore"}, name) {
		return ""
	}
	return name
}

func (r *reading) readMapping() error {
	mapping, err := parseMapping(r.fact(mapByFact))
	if r.facts[mapByFact] == "" {
		r.noteEmptyCell(mapByFact, string(mapping))
	}
	r.MapBy = string(mapping)
	if i, ok := r.header.of[mapByFact]; ok && r.header.columns[i].doubt == shownByValues {
		r.notef(r.header.line, "the column %q holds mappings of mpirun's, so it is read as map-by", r.header.name(i))
	}
	return r.withHint(mapByFact, err)
}

// choose reads a fact that is one of some names, and by default the first.
func choose(facts Facts, name string, names ...string) (string, error) {
	return read(document.Named(name, names...), cmp.Or(strings.TrimSpace(facts[name]), names[0]))
}

// read reads text as a scenario file would.
func read[V any](t document.Type[V], text string) (V, error) {
	value, err := t.Read(document.NewScalar(document.Position{}, text))
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the empty position
	}
	return value, err
}
