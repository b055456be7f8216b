package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/sim"
)

// mostDoubts keeps the report on a long file short.
const mostDoubts = 20

// Read reads a file as Open MPI does.
func (d Dialect) Read(text string) *File {
	r := &reader{Dialect: d, scanner: scanner{rest: text, line: 1}}
	blocks := list(r, "collectives", 1, r.block)
	if r.skipped != nil {
		skipped := Finding{r.skipped.Line, fmt.Sprintf("%q is skipped, as this version expects a number there", r.skipped.Text)}
		r.Doubts = append(r.Doubts, skipped)
		if r.Dropped != nil && skipped.Line <= r.Dropped.Line { // the likely cause
			r.Dropped.Text += fmt.Sprintf("; in line %d, %s", skipped.Line, skipped.Text)
		}
	}
	if r.Dropped != nil {
		return &File{Dropped: r.Dropped, Crashes: r.Crashes}
	}
	if word := r.peek(); word != "" {
		r.doubt("%q and all after it are ignored, as the counts before it say that the file has ended", word)
	}
	r.Blocks = blocks
	return &r.File
}

type reader struct {
	Dialect
	scanner
	File
}

// drop keeps the first reason. Reading then runs out, as every list ends.
func (r *reader) drop(format string, args ...any) {
	if r.Dropped == nil {
		r.Dropped = &Finding{r.line, fmt.Sprintf(format, args...)}
	}
}

func (r *reader) doubt(format string, args ...any) {
	if len(r.Doubts) < mostDoubts {
		r.Doubts = append(r.Doubts, Finding{r.line, fmt.Sprintf(format, args...)})
	}
}

func (r *reader) atLeast(least int64, what string, leading func(string) (int64, int)) int64 {
	value, found := r.number(leading)
	if !found {
		r.drop("it ends where %s should be", what)
	} else if value < least {
		r.drop("%s is %d, and must be at least %d", what, value, least)
	}
	return value
}

// list reads a count, and so many items. Each is read in the light of those before it.
func list[T any](r *reader, what string, least int64, item func(before []T) T) (items []T) {
	count := r.atLeast(least, "the number of "+what, leadingCount)
	for ; count > 0 && r.Dropped == nil; count-- {
		items = append(items, item(items))
	}
	return items
}

// choice reads one of some names or, if that is allowed, its number.
func (r *reader) choice(what string, names []string, orNumber bool) int {
	word := r.word()
	if at := slices.Index(names, word); at >= 0 {
		return at
	}
	number, err := strconv.Atoi(word)
	switch isKnown := err == nil && number >= 0 && number < len(names); {
	case isKnown && orNumber:
		return number
	case isKnown:
		r.drop("a %s goes by its name: write %s for %d", what, names[number], number)
	case word == "":
		r.drop("it ends where the name of a %s should be", what)
	default:
		r.drop("%v", suggest.Unknown(what, word, names))
	}
	return 0
}

func (r *reader) block(before []Block) Block {
	k := coll.Collective(r.choice("collective", lists.Names(coll.Collectives()), true))
	if slices.ContainsFunc(before, func(b Block) bool { return b.Collective == k }) {
		r.doubt("this block for %v replaces the one before it", k)
	}
	return Block{k, list(r, "levels", 0, func(before []Section) Section { return r.section(k, before) })}
}

func (r *reader) section(k coll.Collective, before []Section) (s Section) {
	if r.Algorithms != nil {
		s.Level = levels[r.choice("level", levelNames, true)]
	} else {
		s.Level = r.numberedLevel()
	}
	if s.Line = r.line; slices.ContainsFunc(before, func(other Section) bool { return other.Level == s.Level }) {
		r.doubt("these rules for %s replace the ones before them", LevelName(s.Level))
	}
	s.Bands = list(r, "bands", 0, func(before []Band) Band { return r.band(k, before) })
	return s
}

func (r *reader) numberedLevel() coll.Level {
	number := r.atLeast(0, "a level", leadingCount)
	if number >= int64(len(levels)) {
		r.drop("there is no level %d; the levels are 0 to %d", number, len(levels)-1)
	}
	if r.Dropped != nil {
		return coll.Unsplit
	}
	return levels[number]
}

func (r *reader) band(k coll.Collective, before []Band) Band {
	ranks := int(int32(r.atLeast(1, "a band's number of ranks", leadingCount)))
	if before == nil && ranks != 1 {
		r.drop("the first band is for %d ranks, and must be for 1", ranks)
	} else if before != nil && ranks <= before[len(before)-1].Ranks {
		r.doubt("the band for %d ranks hides the one before it; sort the bands by ranks", ranks)
	}
	return Band{ranks, list(r, "rules", 0, func(before []Rule) Rule { return r.rule(k, before) })}
}

func (r *reader) rule(k coll.Collective, before []Rule) Rule {
	rule := Rule{Size: sim.Bytes(r.atLeast(0, "a size", leadingSize)), Line: r.line}
	if before == nil && rule.Size > 1 { // Open MPI asks for 0, but accepts 1
		r.drop("the first rule of a band is for size %d, and must be for 0", rule.Size)
	} else if before != nil && rule.Size <= before[len(before)-1].Size {
		r.doubt("the rule for size %d hides the one before it; sort the rules by size", rule.Size)
	}
	rule.Component = Components[r.choice("component", Components, false)]
	if r.Algorithms != nil && rule.Component == "han" && r.takes("@") {
		names := r.Algorithms(k)
		if names == nil {
			names = []string{"default"}
			if r.peek() != names[0] && r.Dropped == nil {
				r.Crashes = true
				r.drop("han has no algorithms for %v", k)
			}
		}
		rule.Algorithm = names[r.choice(k.String()+" algorithm", names, true)]
	}
	if r.takes("[") {
		r.doubt("Open MPI ignores the segment sizes in brackets")
		for r.rest != "" && !r.takes("]") {
			r.number(leadingCount)
		}
	}
	return rule
}
