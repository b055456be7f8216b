// Package measured reads what benchmarks print: OSU's and Intel's tables, and CSV.
package measured

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Kind is a kind of benchmark.
type Kind uint8

// The kinds.
const (
	Collective Kind = iota
	PingPong        // one-way time, as osu_latency
	Stream          // windows of non-blocking sends, as osu_bw
	TwoStreams      // the same in both directions, as osu_bibw
)

// Row is one measurement.
type Row struct {
	Where string // file and line
	Setup
	// Time is one call's or, in a stream, that of one message at the measured rate.
	// It is 0 if the benchmark printed 0, which says nothing of the machine.
	Time sim.Duration
	// Slowest: Time is the slowest rank's, not the mean over ranks.
	Slowest bool
}

// Setup is what was run.
type Setup struct {
	Kind  Kind
	Bytes sim.Bytes

	// Point to point:
	Level machine.Level
	Pairs int
	// Window is the messages that a stream sends before it waits; 0 for the usual number.
	Window int

	// Collectives:
	Collective   coll.Collective
	Algorithm    string // a name or a number; "" for the library's own choice
	Component    string
	Datatype     string
	Ranks, Nodes int
	MapBy        string // as for mpirun
	PICO         bool   // timed in that benchmark's loop, not in OSU's
}

// Benchmark names the collective, or the kind of point-to-point benchmark.
func (s *Setup) Benchmark() string {
	if s.Kind == Collective {
		return s.Collective.String()
	}
	return [...]string{PingPong: "latency", Stream: "bandwidth", TwoStreams: "bibw"}[s.Kind]
}

// usualWindow is that of both OSU's and Intel's streams.
const usualWindow = 64

// WindowSize is the messages that a stream sends before it waits.
func (s *Setup) WindowSize() int { return cmp.Or(s.Window, usualWindow) }

func (s *Setup) isStream() bool { return s.Kind == Stream || s.Kind == TwoStreams }

// Data is what some files hold.
type Data struct {
	Paths []string
	Rows  []Row
	// Notes say what was passed over.
	Notes []string
}

// MaxRows is the most measurements that one file may hold.
const MaxRows = 1_000_000

// Read reads files in order. Given says what they do not; an argument such as
// "bcast.txt:ranks=64:nodes=2" says it for one file.
func Read(fsys fs.FS, arguments []string, given Facts) (Data, error) {
	files := input.From(fsys)
	var data Data
	var empty []string
	for _, argument := range arguments {
		path, facts, err := splitArgument(argument, given)
		if err != nil {
			return data, err
		}
		text, err := files.Text(path, input.MaxSize)
		if err != nil {
			return data, err
		}
		before := len(data.Rows)
		if err := data.add(path, text, facts); err != nil {
			return data, err
		}
		if len(data.Rows) == before {
			empty = append(empty, path)
			data.Notes = append(data.Notes, path+" has a header but no measurements")
		}
	}
	if len(data.Rows) == 0 {
		return data, fmt.Errorf("%s: no measurements under the header", strings.Join(empty, ", "))
	}
	return data, nil
}

func (d *Data) add(path, text string, given Facts) error {
	if strings.Count(text, "\n") > MaxRows {
		return fmt.Errorf("%s: more than the limit of %d lines", path, MaxRows)
	}
	f := &file{path: path, lines: strings.Split(text, "\n")}
	isCSV, err := f.readCSV()
	if err != nil {
		return err
	}
	if !isCSV {
		f.readText()
	}
	if !isCSV && len(f.tables) == 0 {
		return fmt.Errorf("%s: no measurements: expected the output of an OSU or Intel MPI benchmark, or CSV with a header%s",
			path, strings.Join(append([]string{""}, f.notes...), "\n  "))
	}
	rows, err := f.rows(given)
	d.Paths, d.Rows, d.Notes = append(d.Paths, path), append(d.Rows, rows...), slices.Concat(d.Notes, f.notes)
	return err
}

// file is one file as it is being read.
type file struct {
	path   string
	lines  []string
	tables []*table
	notes  []string
}

// table is the output of one run of one benchmark, or a whole CSV file.
type table struct {
	line    int
	stated  Facts // by the table's heading
	records []record
}

// record is a row as text, with the facts that its own line gives.
type record struct {
	line        int
	size, value string
	unit        unit
	stated      Facts
}

// unit is that of a record's value: picoseconds in one, or else megabytesPerSecond.
type unit sim.Duration

const (
	microseconds            = unit(sim.Microsecond)
	megabytesPerSecond unit = -1
)

func (f *file) where(line int) string { return fmt.Sprintf("%s:%d", f.path, line) }

func (f *file) notef(line int, format string, args ...any) {
	f.notes = append(f.notes, f.where(line)+": "+fmt.Sprintf(format, args...))
}
