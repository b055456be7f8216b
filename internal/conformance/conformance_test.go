package conformance

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/results"
)

const corpus = "../../../shared/conformance/cases"

func recordings(t *testing.T, folder string) []string {
	paths, err := filepath.Glob(filepath.Join(folder, "*.jsonl*"))
	require.NoError(t, err)
	return paths
}

func read(t *testing.T, path string) []*Case {
	cases, err := ReadFile(path)
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	return cases
}

func newChecker(t *testing.T) *Checker {
	checker := NewChecker()
	t.Cleanup(checker.Close)
	return checker
}

func checkAll(t *testing.T, paths []string) {
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			checker := newChecker(t)
			for _, c := range read(t, path) {
				assert.NoError(t, checker.Check(t.Context(), c), c.ID)
			}
		})
	}
}

func TestRecordings(t *testing.T) { checkAll(t, recordings(t, "testdata")) }

func TestWholeCorpus(t *testing.T) {
	paths := recordings(t, corpus)
	if paths == nil || testing.Short() {
		t.Skip("needs " + corpus + ", and no -short")
	}
	checkAll(t, paths)
}

func TestRecordingsRunEveryAlgorithm(t *testing.T) {
	type key struct{ component, collective, algorithm string }
	ran, checker := map[key]bool{}, newChecker(t)
	for _, path := range recordings(t, "testdata") {
		for _, c := range read(t, path) {
			got, _ := checker.Simulate(t.Context(), c) // a case that is refused has no steps
			for _, step := range got.Steps {
				ran[key{step.Component, step.Collective, step.Algorithm}] = true
			}
		}
	}
	for _, component := range algorithms.Default().Components {
		for _, a := range component.Algorithms {
			isSpared := component.Name == "self" && a.Name == "nothing" // MPI returns before it asks
			assert.True(t, isSpared || ran[key{component.Name, a.Collective.String(), a.Name}],
				"no recording runs %s's %v %s", component.Name, a.Collective, a.Name)
		}
	}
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
	for want, spoil := range map[string]func(*Case, *Step){
		"component is":     func(_ *Case, s *Step) { s.Component = "tuned" },
		"components[1]":    func(_ *Case, s *Step) { s.Components = []string{"basic", "self", "basic"} },
		"sends[1]":         func(_ *Case, s *Step) { s.Sends[1][0][1]++ },
		"recvs[2]":         func(_ *Case, s *Step) { s.Recvs[2][0], s.Recvs[2][1] = s.Recvs[2][1], s.Recvs[2][0] },
		"crc32[2]":         func(_ *Case, s *Step) { *s.CRC32[2] = "00000000" },
		"segment_bytes":    func(_ *Case, s *Step) { s.SegmentBytes = 1 },
		`want "wrong"`:     func(_ *Case, s *Step) { s.Check = results.Wrong },
		"1 steps, want 2":  func(c *Case, s *Step) { c.Expect.Steps = append(c.Expect.Steps, *s) },
		"signal 11; in":    func(c *Case, _ *Step) { c.Fault = "stopped: on signal 11" },
		"MPI_ERR_ARG; in ": func(c *Case, _ *Step) { c.Fault = "stopped: returned MPI_ERR_ARG" },
	} {
		assert.ErrorContains(t, check(spoil), want)
	}
}
