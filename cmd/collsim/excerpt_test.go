package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var ellipsis = regexp.MustCompile(`(?m)^…\n`)

// excerpt cuts printed in the way that shown is cut: each passage between lines
// of "…" becomes the printed lines that are most like it. So a true excerpt
// comes back as it is. found is false if some passage is like nothing.
func excerpt(shown, printed string) (fresh string, found bool) {
	passages := ellipsis.Split(shown, -1)
	if len(passages) == 1 {
		return printed, true
	}
	rest := slices.Collect(strings.Lines(printed))
	for i, passage := range passages {
		lines := slices.Collect(strings.Lines(passage))
		if len(lines) == 0 {
			continue
		}
		first, last := 0, len(rest)-len(lines) // where the passage may start
		switch {
		case last < 0:
			return "", false
		case i == 0:
			last = 0
		case i == len(passages)-1:
			first = last
		}
		best, bestScore := 0, 0
		for start := first; start <= last; start++ {
			if score := likeness(lines, rest[start:]); score > bestScore {
				best, bestScore = start, score
			}
		}
		if bestScore == 0 {
			return "", false
		}
		passages[i] = strings.Join(rest[best:best+len(lines)], "")
		rest = rest[best+len(lines):]
	}
	return strings.Join(passages, "…\n"), true
}

// likeness counts the words of each line that its counterpart has too, and one more if the two are equal.
func likeness(lines, counterparts []string) (score int) {
	for i, line := range lines {
		words := strings.Fields(counterparts[i])
		for word := range strings.FieldsSeq(line) {
			if slices.Contains(words, word) {
				score++
			}
		}
		if line == counterparts[i] {
			score++
		}
	}
	return score
}

func TestExcerpt(t *testing.T) {
	const printed = "title\n\nring 5 µs\ntree 3 µs\nend\n"
	for shown, want := range map[string]string{
		printed:                  printed,
		"title\n":                printed,
		"title\n…\n":             "title\n…\n",
		"…\nring 5 µs\n…\nend\n": "…\nring 5 µs\n…\nend\n",
		"…\ntree 4 µs\n…\n":      "…\ntree 3 µs\n…\n",
		"…\nring  5 µs\n…\n":     "…\nring 5 µs\n…\n",
		"ring 5 µs\n…\n":         "", // it is not the start
		"…\nring 5 µs\n":         "", // it is not the end
		"…\nend\n…\ntitle\n…\n":  "", // out of order
		"…\nsomething else\n…\n": "",
	} {
		fresh, found := excerpt(shown, printed)
		assert.Equal(t, want, fresh, shown)
		assert.Equal(t, want != "", found, shown)
	}
}
