package batch_test

import (
	"io/fs"
	"runtime/debug"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/batch"
	"github.com/collsim/collsim/scenarios/run"
)

// countingFS counts how often each file is opened.
type countingFS struct {
	fs.FS
	lock   sync.Mutex
	opened map[string]int
}

func (c *countingFS) Open(name string) (fs.File, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.opened[name]++
	return c.FS.Open(name)
}

// .ci/run also runs this test as WebAssembly.
func TestEveryFileComesFromTheFSOnce(t *testing.T) {
	texts := map[string]string{
		"study/s.yaml": `{ranks: 4, mca_file: site.conf, noise: {late: 1us, repetitions: 2},
			steps: [{collective: allreduce, count: 64}, {collective: barrier, script: mine.star}],
			sweep: {machine.latency: [1us, 2us], count: [64, 128]}}`,
		"study/site.conf":    "coll_tuned_use_dynamic_rules = 1\ncoll_tuned_dynamic_rules_filename = ../ring.rules",
		"study/mine.star":    "def barrier(c):\n    c.barrier()\n",
		"ring.rules":         "1\n2\n1\n1\n1\n0 4 0 0\n",
		"machines/own.yaml":  "preset: base.yaml",
		"machines/base.yaml": "{model: hockney, node: node.xml}",
		"machines/node.xml":  `<topology><object type="Machine"><object type="Core" cpuset="0x1"/><object type="Core" cpuset="0x2"/></object></topology>`,
	}
	files, once := fstest.MapFS{}, map[string]int{}
	for name, text := range texts {
		files[name], once[name] = &fstest.MapFile{Data: []byte(text)}, 1
	}
	counting := &countingFS{FS: files, opened: map[string]int{}}

	file, err := scenarios.Load("study/s.yaml", scenarios.Options{FS: counting, Overrides: simtest.Set("machine=machines/own.yaml")})
	require.NoError(t, err)
	document, err := batch.Run(t.Context(), file, run.Options{})
	require.NoError(t, err)
	require.Len(t, document.Runs, 4)
	for _, r := range document.Runs {
		assert.Equal(t, []any{2, "ring", results.OK}, []any{r.Nodes, r.Steps[0].Algorithm, r.Steps[0].Check})
	}
	assert.Equal(t, once, counting.opened)
}

func TestAnFSDoesNotReachThisComputersFiles(t *testing.T) {
	for _, path := range []string{"../allreduce.yaml", "files_test.go", "/etc/passwd"} {
		_, err := scenarios.Load(path, scenarios.Options{FS: fstest.MapFS{}})
		assert.ErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestALargeRunLeavesTheCollectorAlone(t *testing.T) {
	const percent = 77
	defer debug.SetGCPercent(debug.SetGCPercent(percent))
	var during []int
	options := run.Options{Log: func(string) { during = append(during, debug.SetGCPercent(percent)) }}
	file := simtest.File(t, "{ranks: 50000, data: none, mca: {coll_base_verbose: 9}, steps: [{collective: bcast}]}")
	_, err := batch.Run(t.Context(), file, options)
	require.NoError(t, err)
	require.NotEmpty(t, during)
	assert.Equal(t, percent, during[0])
}
