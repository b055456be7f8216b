package measured

import (
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
)

var (
	osuTitle   = input.Pattern(`#\s*OSU (.+?)(?: Test\b.*| v\d.*)?$`)
	osuColumns = input.Pattern(`(?i)^\s*#\s*(Size|Avg Latency)\b`)
	osuType    = input.Pattern(`#\s*Datatype:\s*(\w+)`)
	osuPairs   = input.Pattern(`#\s*\[ pairs: (\d+)`)
	imbTitle   = input.Pattern(`#\s*Benchmarking\s+(\S+)`)
	imbRanks   = input.Pattern(`#processes\s*=\s*(\d+)`)
	decimal    = input.Pattern(`^\d+\.\d+$`)
	number     = input.Pattern(`^(\d+(\.\d+)?|Pass|Fail)$`)
)

// osuTitles has the titles that do not just name their benchmark.
var osuTitles = map[string]string{
	"Bi-Directional Bandwidth":          "bibw",
	"Multiple Bandwidth / Message Rate": "bandwidth",
	"All-to-All Personalized Exchange":  "alltoall",
	"All-to-Allv Personalized Exchange": "alltoallv",
	"All-to-Allw Personalized Exchange": "alltoallw",
}

// leastBareRows is how many rows make a table of numbers that has no heading.
const leastBareRows = 3

// scanner finds the tables of OSU's and Intel's benchmarks among a job's other output.
type scanner struct {
	*file
	stated  Facts
	ignored bool // the current benchmark is not one that is simulated
	hasSize bool
	column  int // of the value
	unit    unit

	table    *table // nil between tables
	lastSize int64
}

func (f *file) readText() {
	s := &scanner{file: f, stated: Facts{}, hasSize: true, column: 1}
	for i, line := range f.lines {
		if strings.Contains(line, "#") {
			s.readHeading(i+1, strings.Join(strings.Fields(line), " "))
		} else if !s.ignored {
			s.readRow(i+1, strings.Fields(line))
		}
	}
	f.tables = slices.DeleteFunc(f.tables, func(t *table) bool { return len(t.stated) == 0 && len(t.records) < leastBareRows })
}

func (s *scanner) readHeading(at int, line string) {
	if match := osuTitle().FindStringSubmatch(line); match != nil {
		name := strings.TrimSuffix(strings.TrimPrefix(match[1], "MPI "), " Latency")
		if known, ok := osuTitles[name]; ok {
			name = known
		}
		s.begin(at, name)
	} else if match := imbTitle().FindStringSubmatch(line); match != nil {
		s.begin(at, match[1])
	} else if match := osuType().FindStringSubmatch(line); match != nil {
		s.stated[datatypeFact] = match[1]
	} else if match := osuPairs().FindStringSubmatch(line); match != nil {
		s.stated[pairsFact] = match[1]
	} else if match := imbRanks().FindStringSubmatch(line); match != nil {
		s.stated[ranksFact] = match[1]
		if ranks, _ := strconv.Atoi(match[1]); s.stated[benchmarkFact] != "latency" {
			s.stated[pairsFact] = strconv.Itoa(ranks / 2)
		}
	} else if match := osuColumns().FindStringSubmatch(line); match != nil {
		s.readOSUColumns(line, strings.EqualFold(match[1], "Size"))
	} else if strings.Contains(line, "#repetitions") {
		s.readIMBColumns(strings.Fields(line))
	}
}

func (s *scanner) begin(line int, name string) {
	var setup Setup
	s.stated, s.table, s.ignored = Facts{}, nil, setup.setBenchmark(name) != nil
	s.hasSize, s.column, s.unit = true, 1, 0
	if s.ignored {
		s.notef(line, "skipped %s, which collsim does not simulate", name)
		return
	}
	s.stated[benchmarkFact] = setup.Benchmark()
}

func (s *scanner) readOSUColumns(line string, hasSize bool) {
	s.table, s.hasSize, s.column, s.unit = nil, hasSize, 0, microseconds
	if hasSize {
		s.column = 1
	}
	if strings.Contains(line, "MB/s") {
		if s.unit = megabytesPerSecond; s.stated[benchmarkFact] != "bibw" {
			s.stated[benchmarkFact] = "bandwidth"
		}
	}
}

func (s *scanner) readIMBColumns(names []string) {
	s.table, s.hasSize, s.unit = nil, names[0] == "#bytes", microseconds
	s.column = max(slices.Index(names, "t_avg[usec]"), slices.Index(names, "t[usec]"))
	if s.column < 0 {
		s.column, s.unit = slices.Index(names, "Mbytes/sec"), megabytesPerSecond
	}
	s.ignored = s.ignored || s.column < 0
}

func (s *scanner) readRow(line int, fields []string) {
	if len(fields) > 1 && s.table != nil && (strings.HasPrefix(fields[1], "out-of-mem") || strings.HasPrefix(fields[1], "time-out")) {
		s.notef(line, "skipped: the benchmark gave no time for %s bytes", fields[0])
		return
	}
	isText := func(field string) bool { return !number().MatchString(field) }
	if len(fields) <= s.column || !decimal().MatchString(fields[s.column]) || slices.ContainsFunc(fields, isText) {
		return
	}
	r := record{line: line, value: fields[s.column], unit: s.unit}
	if s.hasSize {
		size, err := strconv.ParseInt(fields[0], 10, 64)
		if err != nil {
			return
		}
		if size <= s.lastSize {
			s.table = nil // a size that starts again is another run
		}
		r.size, s.lastSize = fields[0], size
	} else if s.table != nil {
		return // a barrier has one row
	}
	if slices.Contains(fields, "Fail") {
		s.notef(line, "skipped: the benchmark's validation failed")
		return
	}
	if s.table == nil {
		s.table = &table{line: line, stated: s.stated.with(nil)}
		s.tables = append(s.tables, s.table)
	}
	s.table.records = append(s.table.records, r)
}
