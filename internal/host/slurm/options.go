package slurm

import (
	"errors"
	"slices"
	"strings"
)

// plainLetters are sbatch's short options that take no value, so that others may follow in the same word.
const plainLetters = "HOQsvW"

// options are the user's words for sbatch.
type options []string

// option is one of sbatch's. Its long name may be cut down to shortest.
type option struct {
	letter         byte
	name, shortest string
}

var (
	array    = option{'a', "--array", "--ar"}
	clusters = option{'M', "--clusters", "--cluster"}
	quiet    = option{'Q', "--quiet", "--qu"}
)

// splitLetters takes -HQa3 apart into HQ and a3. Any other kind of word gives nothing.
func splitLetters(word string) (plain, rest string) {
	letters, isOption := strings.CutPrefix(word, "-")
	if !isOption || strings.HasPrefix(letters, "-") {
		return "", ""
	}
	rest = strings.TrimLeft(letters, plainLetters)
	return strings.TrimSuffix(letters, rest), rest
}

func (o option) isCalled(name string) bool {
	return strings.HasPrefix(name, o.shortest) && strings.HasPrefix(o.name, name)
}

// value is the last that an option is given.
func (words options) value(o option) (value string, isGiven bool) {
	for i, word := range words {
		name, joined, _ := strings.Cut(word, "=")
		if _, rest := splitLetters(word); rest != "" && rest[0] == o.letter {
			joined = rest[1:]
		} else if !o.isCalled(name) {
			continue
		}
		if value, isGiven = joined, true; value == "" && i+1 < len(words) {
			value = words[i+1]
		}
	}
	return value, isGiven
}

// forSbatch leaves out --quiet, under which sbatch keeps the job's number to itself.
func (words options) forSbatch() (options, error) {
	if _, isGiven := words.value(array); isGiven {
		return nil, errors.New("leave --array to collsim, which makes it from --shards")
	}
	kept := slices.Clone(words)
	for i, word := range kept {
		if plain, rest := splitLetters(word); plain != "" {
			kept[i] = "-" + strings.ReplaceAll(plain, string(quiet.letter), "") + rest
		}
	}
	return slices.DeleteFunc(kept, func(word string) bool { return word == "-" || quiet.isCalled(word) }), nil
}
