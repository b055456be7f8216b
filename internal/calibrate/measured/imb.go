package measured

import (
	"cmp"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
)

// imbLoop marks rows of the Intel MPI Benchmarks. Their loop is timed as OSU's is.
const imbLoop = "imb"

var (
	imbBanner  = input.Pattern(`#\s*Intel ?\(R\) MPI Benchmarks?(?: Suite)? V?(\d.*)`)
	imbRelease = input.Pattern(`^(\d+)(?:(?:\.| Update )(\d+))?`)
	imbTitle   = input.Pattern(`#\s*Benchmarking\s+(\S+)`)
	imbRanks   = input.Pattern(`#processes\s*=\s*(\d+)`)
	imbWaiting = input.Pattern(`#\s*\(\s*(\d+) additional process`)

	imbWindow     = input.Pattern(`-window_size[ =](\d+)`)
	imbType       = input.Pattern(`MPI_Datatype for reductions : (\w+)`)
	imbOtherData  = input.Pattern(`\(GPU\)|-contig_type[ =](?:base_vec|resize\w*)`)
	imbOtherLoops = input.Pattern(`(?i)-(?:root_shift[ =](?:on|1|yes|true|enable)|sync[ =](?:off|0|no|false|disable)|off_cache)\b`)
)

// imbVersion is as the banner has it, such as "2019 Update 1" or "2021.7". It is "" if that is lost.
type imbVersion string

// isBefore takes a version that is not known to be a recent one.
func (v imbVersion) isBefore(year, update int) bool {
	match := imbRelease().FindStringSubmatch(string(v))
	return match != nil && slices.Compare([]int{atoi(match[1]), atoi(match[2])}, []int{year, update}) < 0
}

// hasBinaryMegabytes: the versions that are not named after a year mean 2^20 bytes by Mbytes.
func (v imbVersion) hasBinaryMegabytes() bool { return v.isBefore(2017, 0) }

// sizesAreBlocks: the size of Reduce_scatter is what one rank receives, and not the whole vector.
func (v imbVersion) sizesAreBlocks() bool { return !v.isBefore(2019, 1) }

// window is the default of Uniband and Biband.
func (v imbVersion) window() string {
	if v.isBefore(2021, 2) {
		return "64"
	}
	return "256"
}

// imbRun is what one start of the program prints above its first benchmark.
type imbRun struct {
	version imbVersion
	// settings has those lines joined, since a long command line is broken anywhere.
	settings   string
	inSettings bool
}

// readIMBHeading reports whether the line was one of Intel's.
func (s *scanner) readIMBHeading(at int, line string) bool {
	const longestSettings = 1 << 14
	if match := imbBanner().FindStringSubmatch(line); match != nil {
		s.imb = imbRun{version: imbVersion(match[1]), settings: match[1], inSettings: true}
	} else if match := imbRanks().FindStringSubmatch(line); match != nil {
		s.stated[ranksFact] = match[1]
		if strings.Contains(line, "rank order") && s.given[mapByFact] == "" {
			s.usual[mapByFact] = "node"
			s.notef(at, "-map changed the order of the ranks; they are taken to go to the nodes in turn, as with --map-by node")
		}
	} else if match := imbWaiting().FindStringSubmatch(line); match != nil {
		s.usual[waitingFact] = match[1]
	} else {
		if s.imb.inSettings && len(s.imb.settings) < longestSettings {
			s.imb.settings += " " + strings.TrimLeft(line, "# ")
		}
		return false
	}
	return true
}

// beginIMB gives a benchmark the settings of its run.
func (s *scanner) beginIMB(line int) {
	s.imb.inSettings = false
	setting := func(match []string) string { return append(match, "", "")[1] }
	s.usual[loopFact], s.usual[versionFact] = imbLoop, string(s.imb.version)
	s.usual[windowFact] = cmp.Or(setting(imbWindow().FindStringSubmatch(s.imb.settings)), s.imb.version.window())
	var setup Setup
	if setup.setBenchmark(s.stated[benchmarkFact]) == nil && setup.Kind == Collective && setup.Collective.Reduces() {
		s.usual[datatypeFact] = setting(imbType().FindStringSubmatch(s.imb.settings))
	}
	if other := imbOtherData().FindString(s.imb.settings); other != "" {
		s.ignore(line, "skipped "+s.stated[benchmarkFact]+": it ran with "+other+", and collsim simulates only contiguous data in main memory")
	} else if other := imbOtherLoops().FindString(s.imb.settings); other != "" {
		s.notef(line, "the benchmark ran with %s, but collsim simulates its usual loop; expect a larger error", other)
	}
}
