package measured

import (
	"regexp"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
)

var (
	// streamTag is what mpirun puts around each piece of a rank's output: a time, a rank, both, or XML.
	streamTag = input.Pattern(`(?:\[?\w{3} \w{3} +\d+ [\d:]{8} \d{4}\]?|\[[^\[\]]*\])*<std(?:out|err|diag)>:|(?:&#010;)?</?std(?:out|err|diag)(?: rank="\d+")?>`)
	// rankLabel is what srun --label and MPICH's -prepend-rank put before a line.
	rankLabel = input.Pattern(`^(?: *\d+:|\[\d+\])(?: |$)`)
	digitRun  = input.Pattern(`\s*\d+`)
)

// withoutPrefixes removes what a launcher or a log has put before the lines of a job's output.
func withoutPrefixes(lines []string) []string {
	for i, line := range lines {
		if strings.Contains(line, "std") {
			line = streamTag().ReplaceAllString(line, "")
		}
		lines[i] = rankLabel().ReplaceAllString(line, "")
	}
	// Whatever else stands before a benchmark's title stands before its rows too, with other digits.
	title := slices.IndexFunc(lines, isTitle)
	if title < 0 {
		return lines
	}
	before, _, _ := strings.Cut(lines[title], "#")
	if before = strings.TrimSpace(before); strings.Trim(before, `"`) == "" {
		return lines
	}
	literals := digitRun().Split(strings.ToValidUTF8(before, ""), -1)
	for i := range literals {
		literals[i] = regexp.QuoteMeta(literals[i])
	}
	prefix, err := regexp.Compile(`^\s*` + strings.Join(literals, `\s*\d+`))
	for i := 0; err == nil && i < len(lines); i++ {
		lines[i] = prefix.ReplaceAllString(lines[i], "")
	}
	return lines
}
