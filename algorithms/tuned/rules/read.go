package rules

import (
	"fmt"
	"math"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// Read reads a file's text as Open MPI does.
func (d Dialect) Read(text string) *File {
	text, fiveColumns := d.cutVersion(text)
	numbers, misread := scan(text)
	format, fifth := Classic, noFifth
	if fiveColumns {
		format, fifth = FiveColumn, fifthAfterBlank
	}
	r := parse(numbers, fifth)
	f := &r.file
	if f.Format = format; format == Classic {
		f.Format = detect(text, numbers, r)
	}
	if f.Foreign = f.Format != format; f.Foreign {
		f.Misread = []Finding{d.foreign(f.Format, r)}
		return f
	}
	f.Misread = append(misread, f.Misread...)
	// Numbers may be spread over lines at will, so the layout alone is evidence
	// only if the file has rules both on a line of their own and broken up.
	switch {
	case r.fits() && (!r.wholeRule || !r.brokenRule):
	case r.slip != nil:
		f.Misread = append(append(f.Misread, *r.slip), r.lateStarts(numbers)...)
	case f.Dropped == nil:
		f.Misread = append(f.Misread, Finding{r.rest[0].line, "the counts above are used up, so the numbers from here on are never read"})
	}
	return f
}

const lateStart = "the first rule of a band must start at size 0, and this one starts at %d"

// lateStarts goes by the layout, to find the next fault after a slip has put Open MPI out of step.
func (r *reader) lateStarts(numbers []number) []Finding {
	for i, n := range numbers {
		if i > 0 && n.line > r.slip.Line && r.startsRuleLine(n) && numbers[i-1].onLine == 1 && n.value != 0 {
			return []Finding{{n.line, fmt.Sprintf("once that is mended: "+lateStart, n.value)}}
		}
	}
	return nil
}

// ReadFiveColumn reads a file as it is meant if its rules may end in max_requests, whether or not it says so.
func ReadFiveColumn(text string) *File {
	numbers, _ := scan(text)
	if hasVersionLine(text, numbers) {
		numbers = numbers[1:]
	}
	return &parse(numbers, fifthOnLine).file
}

// fifthColumn says when a number after a rule's four belongs to it.
type fifthColumn uint8

const (
	noFifth         fifthColumn = iota
	fifthAfterBlank             // as Open MPI reads it
	fifthOnLine                 // as a person does
)

type reader struct {
	file      File
	rest      []number
	last      number
	fifth     fifthColumn
	firstRule int // its line
	// slip is the first sign that the counts and the lines disagree.
	slip                  *Finding
	wholeRule, brokenRule bool
}

func parse(numbers []number, fifth fifthColumn) *reader {
	r := &reader{rest: numbers, last: number{line: 1}, fifth: fifth}
	known := int64(len(coll.Collectives()))
	count := r.next("the number of collectives")
	if count.value > known {
		r.drop(fmt.Sprintf("%d collectives are announced, and there are only %d", count.value, known))
	}
	for i := int64(0); i < count.value && r.reading(); i++ {
		id := r.next("collective %d of the %d that line %d announces", i+1, count.value, count.line)
		if id.value >= known {
			r.drop(fmt.Sprintf("no collective has the id %d", id.value))
		}
		if r.reading() {
			r.file.Blocks = append(r.file.Blocks, Block{Collective: coll.Collective(id.value), Line: id.line, Bands: r.bands()})
		}
	}
	return r
}

func (r *reader) bands() []Band {
	var bands []Band
	count := r.next("the number of bands")
	for i := int64(0); i < count.value && r.reading(); i++ {
		ranks := r.next("band %d of the %d that line %d announces", i+1, count.value, count.line)
		if r.reading() {
			bands = append(bands, Band{Ranks: int(r.narrow(ranks)), Line: ranks.line, Rules: r.rules()})
		}
	}
	return bands
}

func (r *reader) rules() []Rule {
	var rules []Rule
	count := r.next("the number of rules")
	for i := int64(0); i < count.value && r.reading(); i++ {
		var fields [4]number
		for j := range fields {
			if len(r.rest) == 0 {
				r.next("all of rule %d of the %d that line %d announces", i+1, count.value, count.line)
			}
			fields[j] = r.next("")
		}
		size := fields[0]
		r.noteShortRule(size, i, count)
		r.wholeRule = r.wholeRule || r.startsRuleLine(size)
		r.brokenRule = r.brokenRule || r.slip != nil && size.line != r.last.line
		if i == 0 && size.value != 0 {
			r.drop(fmt.Sprintf(lateStart, size.value))
		}
		if !r.reading() {
			break
		}
		rule := Rule{Size: sim.Bytes(size.value), Algorithm: int(r.narrow(fields[1])), Line: size.line}
		rule.Fanout, rule.SegmentSize = r.narrow(fields[2]), sim.Bytes(r.narrow(fields[3]))
		if rule.HasMaxRequests = r.atFifth(); rule.HasMaxRequests {
			rule.MaxRequests = r.narrow(r.next(""))
		}
		if r.firstRule == 0 {
			r.firstRule = rule.Line
		}
		rules = append(rules, rule)
	}
	if r.slip == nil && r.reading() && count.onLine < 4 && len(r.rest) > 0 && r.startsRuleLine(r.rest[0]) {
		r.slip = &Finding{r.rest[0].line, fmt.Sprintf("this looks like one more rule than the %d that line %d announces", count.value, count.line)}
	}
	return rules
}

// atFifth reports whether the next number belongs to the rule whose four have been read.
func (r *reader) atFifth() bool {
	if len(r.rest) == 0 {
		return false
	}
	return r.fifth == fifthAfterBlank && r.rest[0].adjoins || r.fifth == fifthOnLine && r.rest[0].line == r.last.line
}

// startsRuleLine reports whether a number is the first on a line that looks like one rule.
func (r *reader) startsRuleLine(n number) bool {
	return n.column == 0 && (n.onLine == 4 || n.onLine == 5 && r.fifth != noFifth)
}

func (r *reader) noteShortRule(size number, index int64, count number) {
	switch {
	case r.slip != nil || !r.reading() || size.column != 0:
	case size.onLine == 1:
		r.slip = &Finding{count.line, fmt.Sprintf("%d rules are announced and %d follow, so line %d is read as the start of another", count.value, index, size.line)}
	case size.onLine == 5 && r.fifth != noFifth:
		if !r.atFifth() {
			r.slip = &Finding{size.line, "the fifth number is not read as part of this rule: only spaces or tabs may stand before it"}
		}
	case size.onLine < 4 || size.onLine < 8 && size.onLine > 4:
		length := "4"
		if r.fifth != noFifth {
			length = "4 or 5"
		}
		r.slip = &Finding{size.line, fmt.Sprintf("a rule has %s numbers and this line has %d, so all that follows is out of step", length, size.onLine)}
	}
}

// next takes a number; the arguments say what it should be.
func (r *reader) next(format string, args ...any) number {
	switch {
	case !r.reading():
		return number{}
	case len(r.rest) == 0:
		r.drop("the file ends before " + fmt.Sprintf(format, args...))
		return number{}
	}
	if r.last, r.rest = r.rest[0], r.rest[1:]; r.last.value < 0 {
		r.drop(fmt.Sprintf("%d is negative", r.last.value))
	}
	return r.last
}

// narrow is Open MPI's storing of a number in an int.
func (r *reader) narrow(n number) int32 {
	if n.value > math.MaxInt32 && len(r.file.Misread) < mostFindings {
		r.file.Misread = append(r.file.Misread, Finding{n.line, fmt.Sprintf("%d does not fit in 32 bits, and is read as %d", n.value, int32(n.value))})
	}
	return int32(n.value)
}

func (r *reader) drop(because string) {
	if r.reading() {
		r.file.Dropped = &Finding{r.last.line, because}
	}
}

func (r *reader) reading() bool { return r.file.Dropped == nil }

// fits reports whether the counts accounted for every number.
func (r *reader) fits() bool { return r.reading() && len(r.rest) == 0 }
