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
		for word := range strings.FieldsSeq(content) {
			values := scanWord(word)
			for _, value := range values {
				numbers = append(numbers, number{value: value, line: line, column: len(numbers) - first})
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

// SameNumbers reports whether two texts are the same file to Open MPI.
func SameNumbers(a, b string) bool {
	inA, _ := scan(a)
	inB, _ := scan(b)
	return slices.EqualFunc(inA, inB, func(a, b number) bool { return a.value == b.value })
}

func scanWord(word string) []int64 {
	var values []int64
	for word != "" {
		value, length := mca.LeadingNumber(word)
		switch {
		case length > 0:
			values = append(values, value)
		case word[0] == '-' || word[0] == '+':
			length = 2 // fscanf has taken the sign before it fails, and then one more goes
		default:
			length = 1
		}
		word = word[min(length, len(word)):]
	}
	return values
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
