package rules

import (
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
)

// Dialect is what one version of Open MPI understands. The zero Dialect knows only Classic.
type Dialect struct {
	// Version2: it reads FiveColumn, if the file starts with the version line.
	Version2 bool
}

// versionLine opens a file whose rules have a fifth column.
const versionLine = "rule-file-version-"

// versionAtStart is what Open MPI's fscanf takes. Nothing may come before it, not even a space.
var versionAtStart = input.Pattern(`^` + versionLine + `\s*([+-]?\d+)`)

// cutVersion takes the version off a text's start, if the dialect reads it, and keeps the lines in place.
func (d Dialect) cutVersion(text string) (rest string, fifthColumn bool) {
	match := versionAtStart().FindStringSubmatch(text)
	if !d.Version2 || match == nil {
		return text, false
	}
	version, _ := strconv.ParseInt(match[1], 10, 64) // one that is too long gives the limit
	return strings.Repeat("\n", strings.Count(match[0], "\n")) + text[len(match[0]):], int32(version) > 1
}

// detect finds the format that a text was meant to have, where Open MPI reads it as Classic.
func detect(text string, numbers []number, classic *reader) Format {
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return JSON
	case hasVersionLine(text, numbers) || !classic.fits() && parse(numbers, fifthOnLine).fits():
		return FiveColumn
	}
	return Classic
}

func hasVersionLine(text string, numbers []number) bool {
	before, _, found := strings.Cut(text, versionLine)
	return found && len(numbers) > 0 && numbers[0].value < 0 && numbers[0].line == 1+strings.Count(before, "\n")
}

// foreign says why the dialect does not take a format for what it is.
func (d Dialect) foreign(format Format, r *reader) Finding {
	if format == JSON {
		return Finding{1, "this is the JSON format of later versions, which Open MPI 4.1 and 5.0 cannot read"}
	}
	line := r.last.line
	if r.firstRule != 0 {
		line = r.firstRule
	}
	if d.Version2 {
		return Finding{line, "this is the five-column format, which needs " + versionLine + "2 at the very start of the file, with no comment, space or byte order mark before it"}
	}
	return Finding{line, "this is the newer five-column format, which Open MPI cannot read before 4.1.8: it knows no version line, and takes a fifth number for the start of what follows"}
}
