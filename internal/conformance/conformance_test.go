package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/results"
)

// corpusSize is the number of cases that the README names.
const corpusSize = 7489

// corpus and supplements give the number of cases in each file of testdata.
var (
	corpus = map[string]int{
		"basic.jsonl.gz":          1071,
		"basic_inter.jsonl.gz":    443,
		"basic_neighbor.jsonl.gz": 372,
		"selection.jsonl.gz":      130,
		"self.jsonl.gz":           188,
		"sm.jsonl.gz":             891,
		"tuned_fixed.jsonl.gz":    1153,
		"tuned_forced.jsonl.gz":   2597,
		"tuned_rules.jsonl.gz":    644,
	}
	supplements = map[string]int{
		"edges.jsonl":           24,
		"han.jsonl.gz":          236,
		"han_edges.jsonl.gz":    144,
		"in_flight.jsonl.gz":    60,
		"inter.jsonl.gz":        60,
		"nbc.jsonl.gz":          298,
		"ompi5_fixed.jsonl.gz":  478,
		"ompi5_forced.jsonl.gz": 405,
		"ompi5_han.jsonl.gz":    531,
		"ompi5_nbc.jsonl.gz":    216,
		"versions.jsonl":        18,
	}
)

func total(counts map[string]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

func newChecker(t *testing.T) *Checker {
	checker := NewChecker()
	t.Cleanup(checker.Close)
	return checker
}

func TestTheReadmeCountsTheCorpus(t *testing.T) {
	assert.Equal(t, corpusSize, total(corpus))
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	assert.Contains(t, string(readme), fmt.Sprintf("%d,%03d", corpusSize/1000, corpusSize%1000))
}

// TestRecordings checks every case, or with -short every tenth of each large file.
func TestRecordings(t *testing.T) {
	files, err := os.ReadDir("testdata")
	require.NoError(t, err)
	require.Len(t, files, len(corpus)+len(supplements))

	var seen coverage
	t.Cleanup(func() { seen.demandEveryAlgorithm(t) }) // after the parallel subtests
	for _, file := range files {
		name := file.Name()
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cases, err := ReadFile(filepath.Join("testdata", name))
			require.NoError(t, err)
			count := len(cases)
			require.Equal(t, corpus[name]+supplements[name], count, "the number of cases")

			// Each part takes every tenth case, so that the costly ones are spread evenly.
			const parts = 10
			for part := range parts {
				if testing.Short() && count > 100 && part > 0 {
					break
				}
				t.Run(strconv.Itoa(part), func(t *testing.T) {
					t.Parallel()
					checker := newChecker(t)
					for i := part; i < count; i += parts {
						got, err := checker.Simulate(t.Context(), cases[i])
						assert.NoError(t, compareRun(cases[i], &got, err), cases[i].ID)
						seen.add(&got)
					}
				})
			}
		})
	}
}

// coverage notes what the cases ran. It is safe for concurrent use.
type coverage struct {
	cases      atomic.Int64
	algorithms sync.Map // a set
}

// algorithm names one of a component's algorithms.
type algorithm struct{ component, collective, name string }

func (c *coverage) add(run *results.Run) {
	c.cases.Add(1)
	for _, step := range run.Steps {
		c.algorithms.Store(algorithm{step.Component, step.Collective, step.Algorithm}, true)
	}
}

// demandEveryAlgorithm does nothing if -short or -run left cases out.
func (c *coverage) demandEveryAlgorithm(t *testing.T) {
	if c.cases.Load() < int64(corpusSize+total(supplements)) {
		return
	}
	libraries := algorithms.Libraries()
	for _, component := range slices.Concat(algorithms.Default().Components, libraries[len(libraries)-1].Components) {
		for _, a := range component.Algorithms {
			isSpared := component.Name == "self" && a.Name == "nothing" // MPI returns before it asks
			isSpared = isSpared || a.Run == nil                         // it only hands the call on
			_, hasRun := c.algorithms.Load(algorithm{component.Name, a.CallName(), a.Name})
			assert.True(t, isSpared || hasRun, "no recording runs %s's %s %s", component.Name, a.CallName(), a.Name)
		}
	}
}

func TestAWrongResultIsExcusedOnlyByAWarningOfThatCall(t *testing.T) {
	recorded := &Case{}
	recorded.Expect.Steps = []Step{{Check: results.Wrong, Detail: results.Detail{Sends: [][][2]int64{{}}, CRC32: []*string{new("bad")}}}}
	check := func(warning string, sends ...[2]int64) error {
		step := results.Step{Collective: "gather", Check: results.OK, Detail: &results.Detail{Sends: [][][2]int64{sends}, CRC32: []*string{new("good")}}}
		return compareRun(recorded, &results.Run{Steps: []results.Step{step}, Warnings: []string{warning}}, nil)
	}
	const warning = "han's gather is wrong; here it runs as was intended"
	assert.NoError(t, check(warning))
	assert.ErrorContains(t, check(warning, [2]int64{0, 8}), "sends[0]")
	assert.ErrorContains(t, check(strings.Replace(warning, "gather", "allgather", 1)), "crc32[0]")
}

func TestCheckerNoticesEachKindOfDifference(t *testing.T) {
	const recording = `{"scenario": {"ranks": 3, "mca": {"coll": "basic,self,libnbc"},
		"steps": [{"collective": "reduce", "count": 12, "datatype": "float32", "op": "sum", "root": 2, "in_place": true}]},
		"expect": {"steps": [{"component": "basic", "sends": [[[2,48]], [[2,48]], []],
		"recvs": [[], [], [[1,48],[0,48]]], "crc32": [null, null, "c4098ae9"]}]}}`
	checker := newChecker(t)
	check := func(spoil func(*Case, *Step)) (difference error) {
		for c, err := range Read(strings.NewReader(recording)) {
			require.NoError(t, err)
			spoil(c, &c.Expect.Steps[0])
			difference = checker.Check(t.Context(), c)
		}
		return difference
	}

	require.NoError(t, check(func(*Case, *Step) {}))
	unordered := func(_ *Case, s *Step) { s.Ordered, s.Recvs[2] = new(false), [][2]int64{{0, 48}, {1, 48}} }
	require.NoError(t, check(unordered))
	assert.ErrorContains(t, check(func(c *Case, s *Step) { unordered(c, s); s.Recvs[2][1][1]++ }), "recvs[2]")
	for want, spoil := range map[string]func(*Case, *Step){
		"component is":     func(_ *Case, s *Step) { s.Component = "tuned" },
		"components[1]":    func(_ *Case, s *Step) { s.Components = []string{"basic", "self", "basic"} },
		"sends[1]":         func(_ *Case, s *Step) { s.Sends[1][0][1]++ },
		"recvs[2]":         func(_ *Case, s *Step) { s.Recvs[2][0], s.Recvs[2][1] = s.Recvs[2][1], s.Recvs[2][0] },
		"crc32[2]":         func(_ *Case, s *Step) { *s.CRC32[2] = "00000000" },
		"segment_bytes":    func(_ *Case, s *Step) { s.SegmentBytes = 1 },
		`want "wrong"`:     func(_ *Case, s *Step) { s.Check = results.Wrong },
		"1 calls, want 2":  func(c *Case, s *Step) { c.Expect.Steps = append(c.Expect.Steps, *s) },
		"signal 11; in":    func(c *Case, _ *Step) { c.Fault = "stopped: on signal 11" },
		"MPI_ERR_ARG; in ": func(c *Case, _ *Step) { c.Fault = "stopped: returned MPI_ERR_ARG" },
	} {
		assert.ErrorContains(t, check(spoil), want)
	}
}
