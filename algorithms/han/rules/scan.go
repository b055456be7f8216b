package rules

import (
	"math"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/mca"
)

// scanner takes numbers and words from a text as Open MPI's calls of fscanf do.
type scanner struct {
	rest string
	line int
	// skipped is the first text that was passed over in search of a number.
	skipped *Finding
}

const spaces = " \t\n\v\f\r"

func (s *scanner) advance(bytes int) string {
	taken := s.rest[:min(bytes, len(s.rest))]
	s.rest = s.rest[len(taken):]
	s.line += strings.Count(taken, "\n")
	return taken
}

// skip passes over comments and over the given characters.
func (s *scanner) skip(characters string) {
	for {
		s.advance(len(s.rest) - len(strings.TrimLeft(s.rest, characters)))
		if !strings.HasPrefix(s.rest, "#") {
			return
		}
		comment, _, _ := strings.Cut(s.rest, "\n")
		s.advance(len(comment))
	}
}

// peek is the next word, or "" at the end.
func (s *scanner) peek() string {
	const longest = 32
	s.skip(spaces)
	word := s.rest[:min(longest, len(s.rest))]
	if end := strings.IndexAny(word, spaces); end >= 0 {
		return word[:end]
	}
	return word
}

func (s *scanner) word() string { return s.advance(len(s.peek())) }

// takes reports whether a mark comes next, and passes it if so.
func (s *scanner) takes(mark string) bool {
	if s.skip(" \t\n"); !strings.HasPrefix(s.rest, mark) {
		return false
	}
	s.advance(len(mark))
	return true
}

// number skips whatever does not start one. It reports false at the end of the text.
func (s *scanner) number(leading func(string) (int64, int)) (int64, bool) {
	for s.skip(spaces); s.rest != ""; s.skip(spaces) {
		value, length := leading(s.rest)
		if length > 0 {
			s.advance(length)
			return value, true
		}
		if s.skipped == nil {
			s.skipped = &Finding{s.line, s.peek()}
		}
		if first := s.advance(1); (first == "-" || first == "+") && !strings.HasPrefix(s.rest, "#") {
			s.advance(1) // fscanf has taken the sign before it fails, and then one more goes
		}
	}
	return 0, false
}

// A count may be octal or hexadecimal, as in C.
var leadingCount = mca.LeadingNumber

// leadingSize reads a size, which is decimal and has no sign: a negative one wraps round.
func leadingSize(text string) (size int64, length int) {
	digits := strings.TrimPrefix(text, "+")
	if len(digits) == len(text) {
		digits = strings.TrimPrefix(text, "-")
	}
	after := strings.TrimLeft(digits, "0123456789")
	if len(after) == len(digits) {
		return 0, 0
	}
	length = len(text) - len(after)
	if size, _ = strconv.ParseInt(text[:length], 10, 64); size < 0 { // it clamps, as wanted
		size = math.MaxInt64
	}
	return size, length
}
