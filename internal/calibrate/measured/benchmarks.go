package measured

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/scenarios"
)

// otherNames has the usual name for each other one.
var otherNames = map[string]string{
	"pingpong": "latency", "multi_lat": "latency", "bw": "bandwidth", "mbw_mr": "bandwidth", "uniband": "bandwidth", "biband": "bibw", "broadcast": "bcast",
}

// allRanksPair has the benchmarks in which the first half of the ranks pairs with the second.
var allRanksPair = []string{"multi_lat", "mbw_mr", "uniband", "biband"}

func programName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(document.Canonical(name), "osu_"), "mpi_")
}

// benchmarkName is the usual spelling of a benchmark's name.
func benchmarkName(name string) string {
	return cmp.Or(otherNames[programName(name)], programName(name))
}

func isBenchmark(name string) bool { return name != "" && new(Setup).setBenchmark(name) == nil }

func (s *Setup) setBenchmark(name string) (err error) {
	name = benchmarkName(name)
	for s.Kind = TwoStreams; s.Kind != Collective; s.Kind-- {
		if name == s.Benchmark() {
			return nil
		}
	}
	s.Collective, err = scenarios.ParseCollective(name)
	if err == nil && s.Collective.Neighbourly() {
		return fmt.Errorf("%s needs a topology, which a benchmark's output does not give", name)
	}
	return err
}
