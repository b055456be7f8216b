package kit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/files/input"
)

// The files that are not named by the plan, or that have a meaning of their own.
const (
	planFile       = "plan.txt"
	layoutFile     = "node.yaml"
	memoryFile     = "memory.yaml"
	placementFile  = "placement.csv"
	validationFile = "validation.csv"
	finishedFile   = "finished.txt"
)

var (
	contentLine = regexp.MustCompile(`(?m)^[ \t]*[^#\s]`)
	libraryLine = regexp.MustCompile(`(?m)^# library: (.+)$`)
	coresLine   = regexp.MustCompile(`(?m)^# cores in all: (\d+)$`)
)

// round is what one start of the program left.
type round struct {
	folder   string
	finished bool
	library  string
	cores    int // of the first node, used or not; 0 if unknown
	// layout and memory are parts of a machine file, or nil.
	layout, memory *document.Node
	samples        []sample
	notes          []string
}

// sample is a row of one round.
type sample struct {
	measured.Row
	kept bool // for validation
}

// numbered lists the folders PREFIX-N in a folder, by their numbers.
func numbered(files *input.Files, folder, prefix string) ([]string, error) {
	entries, err := fs.ReadDir(files, folder)
	number := func(entry fs.DirEntry) int {
		digits, found := strings.CutPrefix(entry.Name(), prefix+"-")
		n, err := strconv.Atoi(digits)
		if !found || err != nil {
			return 0
		}
		return n
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(number(a), number(b)) })
	var paths []string
	for _, entry := range entries {
		if number(entry) > 0 {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}

// readRounds reads the rounds of one run.
func readRounds(files *input.Files, run string, given measured.Facts) ([]round, error) {
	folders, err := numbered(files, run, "round")
	if err != nil {
		return nil, err
	}
	rounds := make([]round, len(folders))
	for i, folder := range folders {
		rounds[i].folder = folder
		entries, err := fs.ReadDir(files, folder)
		for _, entry := range entries {
			err = errors.Join(err, rounds[i].read(files, entry.Name(), given))
		}
		if err != nil {
			return nil, err
		}
	}
	return rounds, nil
}

func (r *round) read(files *input.Files, name string, given measured.Facts) error {
	isTable := filepath.Ext(name) == ".csv" && !strings.HasPrefix(name, ".")
	if !isTable && !slices.Contains([]string{layoutFile, memoryFile, finishedFile}, name) {
		return nil
	}
	path := filepath.Join(r.folder, name)
	text, err := r.wholeLines(files, path)
	if err != nil {
		return err
	}
	lines := len(contentLine.FindAllStringIndex(text, 2))
	switch {
	case name == finishedFile:
		r.finished = true
	case name == layoutFile && lines > 0:
		if match := libraryLine.FindStringSubmatch(text); match != nil {
			r.library = match[1]
		}
		if match := coresLine.FindStringSubmatch(text); match != nil {
			r.cores, _ = strconv.Atoi(match[1])
		}
		r.layout, err = document.Parse(path, text)
	case name == memoryFile && lines > 0:
		r.memory, err = document.Parse(path, text)
	case name != placementFile && lines > 1: // a header and a row
		var data measured.Data
		data, err = measured.Read(files.With(path, []byte(text)), []string{path}, given)
		r.notes = append(r.notes, data.Notes...)
		for _, row := range data.Rows {
			r.samples = append(r.samples, sample{row, name == validationFile})
		}
	}
	return err
}

// wholeLines reads a file without the line in which it was cut off: what is left of a number is another number.
func (r *round) wholeLines(files *input.Files, path string) (string, error) {
	text, err := files.Text(path, input.MaxSize)
	whole := text[:strings.LastIndexByte(text, '\n')+1]
	if strings.TrimSpace(text[len(whole):]) != "" {
		r.notes = append(r.notes, fmt.Sprintf("%s:%d: this line has no end, so it may be cut short, and is left out", path, strings.Count(whole, "\n")+1))
	}
	return whole, err
}
