package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/collsim/collsim/algorithms/mca"
)

// number is a number of the file, with its place.
type number struct {
	value  int64
	line   int
	column int // how many numbers come before it on its line
	onLine int // how many its line has
	// adjoins: it starts with a digit, and only spaces and tabs part it from the number before.
	adjoins bool
}

// mostFindings keeps the report on a file that is not a rules file short.
const mostFindings = 20

// scan finds the numbers as Open MPI's fscanf does: outside comments, it skips
// whatever does not start one.
func scan(text string) (numbers []number, misread []Finding) {
	line := 0
	for content := range strings.Lines(text) {
		line++
		content, _, _ = strings.Cut(content, "#")
		first := len(numbers)
		wordEnd, numberEnd := 0, 0
		for word := range strings.FieldsSeq(content) {
			wordStart := wordEnd + strings.Index(content[wordEnd:], word)
			wordEnd = wordStart + len(word)
			var values []int64
			for _, found := range scanWord(word) {
				start := wordStart + found.start
				adjoins := len(numbers) > first && unicode.IsDigit(rune(content[start])) && strings.Trim(content[numberEnd:start], " \t") == ""
				numbers = append(numbers, number{value: found.value, line: line, column: len(numbers) - first, adjoins: adjoins})
				values, numberEnd = append(values, found.value), wordStart+found.end
			}
			if isMisread(word, values) && len(misread) < mostFindings {
				read := strings.Trim(fmt.Sprint(values[:min(len(values), 8)]), "[]")
				misread = append(misread, Finding{line, fmt.Sprintf("%.40q is read as %s", word, strings.ReplaceAll(read, " ", " and "))})
			}
		}
		for i := first; i < len(numbers); i++ {
			numbers[i].onLine = len(numbers) - first
		}
	}
	return numbers, misread
}

// HowToSave is the advice for a file whose bytes and text do not have the SameNumbers.
const HowToSave = "save it as UTF-8 without a byte order mark, with Unix line ends"

// SameNumbers reports whether two texts are the same file to Open MPI.
func (d Dialect) SameNumbers(a, b string) bool {
	a, fifthInA := d.cutVersion(a)
	b, fifthInB := d.cutVersion(b)
	inA, _ := scan(a)
	inB, _ := scan(b)
	return fifthInA == fifthInB && slices.EqualFunc(inA, inB, func(a, b number) bool { return a.value == b.value })
}

// span is a number and the bytes of a word that it takes.
type span struct {
	value      int64
	start, end int
}

func scanWord(word string) (found []span) {
	for at := 0; at < len(word); {
		value, length := mca.LeadingNumber(word[at:])
		switch {
		case length > 0:
			found = append(found, span{value, at, at + length})
		case word[at] == '-' || word[at] == '+':
			length = 2 // fscanf has taken the sign before it fails, and then one more goes
		default:
			length = 1
		}
		at += length
	}
	return found
}

// isMisread spots what a person reads otherwise: 8k, 1.5, 1,024 and the octal 010.
// Quotes, and commas or semicolons between numbers, do no harm.
func isMisread(word string, values []int64) bool {
	parts := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(`,;"'`, r) })
	if len(values) == 0 || len(parts) != len(values) {
		return len(values) > 0
	}
	for i, part := range parts {
		_, length := mca.LeadingNumber(part)
		padded := len(part) > 1 && part[0] == '0' && unicode.IsDigit(rune(part[1]))
		if length < len(part) || padded && (values[i] > 7 || i > 0) {
			return true
		}
	}
	return false
}
