package measured

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim"
)

// Data is what some files hold.
type Data struct {
	Paths []string
	Rows  []Row
	// Notes say what was passed over or assumed.
	Notes []string
}

// MaxRows is the most measurements that one file may hold.
const MaxRows = 1_000_000

// mostNotes is how many notes on one file are shown.
const mostNotes = 50

// Read reads files in order. Given says what they do not; an argument such as
// "bcast.txt:ranks=64:nodes=2" says it for one file.
func Read(fsys fs.FS, arguments []string, given Facts) (Data, error) {
	files := input.From(fsys)
	var data Data
	var read []*file
	for _, argument := range arguments {
		path, own, err := splitArgument(argument)
		if err != nil {
			return data, err
		}
		text, err := files.Text(path, input.MaxSize)
		if err != nil {
			return data, err
		}
		f := &file{path: path, given: given.with(own), noted: map[string]bool{}}
		rows, err := f.read(text)
		if err != nil {
			return data, err
		}
		if err := checkColumnsExist(own, f); err != nil {
			return data, err
		}
		if len(rows) == 0 {
			f.notes = slices.Insert(f.notes, 0, path+": no measurements that collsim can use")
		}
		if more := len(f.notes) - mostNotes; more > 1 {
			f.notes = append(f.notes[:mostNotes], fmt.Sprintf("%s: and %d more warnings, most of them on lines that were skipped", path, more))
		}
		read = append(read, f)
		data.Paths, data.Rows, data.Notes = append(data.Paths, path), append(data.Rows, rows...), append(data.Notes, f.notes...)
		data.Notes = lists.AppendNew(data.Notes, f.doubts[:min(len(f.doubts), mostNotes)]...)
	}
	if len(data.Rows) == 0 {
		return data, errors.New(strings.Join(data.Notes, "\n  "))
	}
	return data, checkColumnsExist(given, read...)
}

// file is one file as it is being read.
type file struct {
	path      string
	given     Facts
	lines     []string
	libraries []statement
	// doubts are notes that name no file, so that many files can share one.
	doubts []string

	tables   []*table
	notation notation
	notes    []string
	noted    map[string]bool
	// The same few sizes and units stand in row after row.
	sizes     memo[sim.Bytes]
	timeUnits memo[sim.Duration]
}

// memo has the values of the texts that were parsed without an error.
type memo[V any] map[string]V

func (m *memo[V]) parse(text string, parse func(string) (V, error)) (V, error) {
	value, isKnown := (*m)[text]
	if isKnown {
		return value, nil
	}
	value, err := parse(text)
	if *m == nil {
		*m = memo[V]{}
	}
	if err == nil {
		(*m)[text] = value
	}
	return value, err
}

// table is the output of one run of one benchmark, or a whole CSV file.
type table struct {
	line int
	// The table's heading states some facts. Others are usual for its benchmark, and yield to the user's.
	stated, usual Facts
	records       []record
}

// record is a row as text.
type record struct {
	line   int
	header *header
	cells  []string
}

// cell is the text of the column with a meaning, or "".
func (r *record) cell(meaning string) string {
	if i, ok := r.header.of[meaning]; ok {
		return r.at(i)
	}
	return ""
}

func (r *record) at(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[column])
}

func (f *file) read(text string) ([]Row, error) {
	if strings.Count(text, "\n") > MaxRows {
		return nil, fmt.Errorf("%s: more than the limit of %d lines", f.path, MaxRows)
	}
	f.lines = withoutPrefixes(strings.Split(text, "\n"))
	f.libraries = statedLibraries(f.lines)
	joinStackedHeaders(f.lines)
	if err := f.findTables(); err != nil {
		return nil, err
	}
	if len(f.tables) == 0 {
		if len(f.notes) > 0 {
			return nil, fmt.Errorf("%s: no measurements that collsim can use\n  %s", f.path, strings.Join(f.notes[:min(len(f.notes), mostNotes)], "\n  "))
		}
		return nil, fmt.Errorf("%s: no measurements: expected the output of an OSU or Intel MPI benchmark, or CSV with a header", f.path)
	}
	rows, err := f.rows()
	if err != nil && f.lacksColumn() != nil {
		return nil, fmt.Errorf("%w\nAlso, %w", err, f.lacksColumn())
	}
	return rows, err
}

// findTables tries the surest signs first: a known header of CSV above any benchmark's
// title, then a wide table, then a benchmark's own tables, and then anything that has the shape of CSV.
func (f *file) findTables() error {
	beforeTitle := slices.IndexFunc(f.lines, isTitle)
	if beforeTitle < 0 {
		beforeTitle = len(f.lines)
	}
	if start, found := f.findKnownHeader(beforeTitle); found {
		return f.readCSV(start)
	}
	if start, found := f.findWideHeader(); found && beforeTitle == len(f.lines) {
		return f.readCSV(start)
	}
	if f.readText(); len(f.tables) > 0 {
		return nil
	}
	if start, found := f.findAnyHeader(); found {
		f.notes = nil
		return f.readCSV(start)
	}
	return nil
}

// headers lists the file's headers, once each.
func (f *file) headers() (all []*header) {
	for _, t := range f.tables {
		for _, r := range t.records {
			if len(all) == 0 || all[len(all)-1] != r.header {
				all = append(all, r.header)
			}
		}
	}
	return all
}

// lacksColumn is the likely cause of another error, if the user named a column that is not there.
func (f *file) lacksColumn() error { return checkColumnsExist(f.given, f) }

// checkColumnsExist refuses a name of a column that none of the files has.
func checkColumnsExist(facts Facts, files ...*file) error {
	for _, key := range slices.Sorted(maps.Keys(facts)) {
		fact, name, isOfColumn := strings.Cut(key, "=")
		if !isOfColumn || slices.ContainsFunc(files, func(f *file) bool { return f.has(fact, name) }) {
			continue
		}
		last := files[len(files)-1]
		if headers := last.headers(); len(headers) > 0 {
			return fmt.Errorf("%s: there is no column %q; the columns are %s", last.where(headers[0].line), name, headers[0])
		}
	}
	return nil
}

func (f *file) has(fact, name string) bool {
	return slices.ContainsFunc(f.headers(), func(h *header) bool { return h.find(name) >= 0 }) ||
		fact == whereFact && slices.ContainsFunc(f.tables, func(t *table) bool { return t.stated[factName(name)] != "" })
}

func (f *file) where(line int) string { return f.path + ":" + strconv.Itoa(line) }

// notef adds a note, unless the file has the same one for an earlier line.
func (f *file) notef(line int, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !f.noted[text] {
		f.noted[text] = true
		f.skipf(line, "%s", text)
	}
}

// skipf adds a note on what is passed over, however often that happens.
func (f *file) skipf(line int, format string, args ...any) {
	f.notes = append(f.notes, f.where(line)+": "+fmt.Sprintf(format, args...))
}
