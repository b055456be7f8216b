package measured

import (
	"cmp"
	"fmt"
	"sort"
	"strings"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/lists"
)

// LibraryFact is the one fact that may also be given for a kit, which can run on any library.
const LibraryFact = "library"

// libraryLine leaves out the empty cells and the quotes that a spreadsheet adds.
var libraryLine = input.Pattern(`(?i)^[\s"]*#\s*library\s*[:=]\s*([^\s,;"].*?)[\s,;"]*$`)

// statement is a line that names the library of the rows below it.
type statement struct {
	line int
	name string
}

func statedLibraries(lines []string) (all []statement) {
	for i, line := range lines {
		if !strings.Contains(line, "#") {
			continue
		}
		if match := libraryLine().FindStringSubmatch(line); match != nil {
			all = append(all, statement{i + 1, match[1]})
		}
	}
	return all
}

// statedLibrary is the row's cell, or else the nearest statement above it. The first one also covers the rows before it.
func (f *file) statedLibrary(r *record) string {
	if cell := r.cell(LibraryFact); cell != "" || f.libraries == nil {
		return cell
	}
	above := sort.Search(len(f.libraries), func(i int) bool { return f.libraries[i].line > r.line })
	return f.libraries[max(above-1, 0)].name
}

// readLibrary takes the file's own word, as for any fact. For a library that collsim
// lacks the user's stands in, or else the default: its times still describe the machine.
func (r *reading) readLibrary() error {
	stated, given := r.statedLibrary(r.record), r.given[LibraryFact]
	if stated == "" && given == "" {
		return nil
	}
	library, err := algorithms.Recognize(cmp.Or(given, algorithms.Default().Name))
	if err != nil || r.Kind != Collective {
		return err
	}
	switch own, lacking := algorithms.Recognize(stated); {
	case lacking == nil:
		if given != "" && own != library {
			r.notef(r.line, "the file gives its own library, so --library %s does not apply here", given)
		}
		library, r.used[LibraryFact] = own, true
	case stated != "" && given == "":
		r.doubts = lists.AppendNew(r.doubts, fmt.Sprintf("the measurements are from %.80q, which collsim does not have; their collectives are simulated "+
			"as in %v, whose algorithms may differ. To choose another library, give --library", stated, library))
	}
	if library != algorithms.Default() {
		r.Library = library
	}
	return nil
}
