package check_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/script"
	"github.com/collsim/collsim/internal/command/check"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
)

func TestTheSmallestFailureIsFoundAndItsScenarioRepeatsIt(t *testing.T) {
	for _, c := range []struct {
		script     string
		want       check.Case
		text, hint string
	}{
		{"def bcast(c, buf): c.bcast(buf, 0)", check.Case{Ranks: 2, Count: 1, Root: 1}, "never written", ""},
		{"def bcast(c, buf, root): c.bcast(buf[:2], root)", check.Case{Ranks: 2, Count: 3}, "element 2 of rank 1", ""},
		{"def bcast(c, buf, root): c.size < 70 and c.bcast(buf, root)", check.Case{Ranks: 70, Count: 1}, "wrong result", ""},
		{"def bcast(c, buf, root, radix): radix == 3 or c.bcast(buf, root)", check.Case{Ranks: 2, Count: 1, Knob: check.Knob{Key: "radix", Value: 3}}, "wrong", "radix"},
		{"def reduce(c, send, recv): c.copy(recv, send)", check.Case{Ranks: 2, Count: 1}, "only the root has both", ""},
		{
			"def allreduce(c, send, recv, op):\n  all = c.alloc(send, len(send) * c.size).divide(c.size)\n  c.allgather(send, all)\n" +
				"  c.copy(recv, all.block(0))\n  for r in range(1, c.size): c.combine(op, all.block(r), recv)",
			check.Case{Ranks: 2, Count: 1, Op: data.Affine}, "out of order", "commutative",
		},
		{
			"def scan(c, send, recv, op):\n  c.copy(recv, c.alloc(send))\n  c.scan(send, recv, op)",
			check.Case{Ranks: 1, Count: 1, InPlace: true}, "wrong result", "in place",
		},
		{"def alltoallv(c, send, recv): c.alltoall(send, recv)", check.Case{Ranks: 2, Count: 1, Uneven: true}, "equal blocks", ""},
		{
			"def neighbor_allgather(c, send, recv):\n  for n in c.neighbors: c.send(send, n)\n  for i, n in enumerate(c.neighbors): c.recv(recv.block(i), n)",
			check.Case{Ranks: 2, Count: 1, Unbuffered: true}, "deadlock", "buffers each send",
		},
	} {
		path := filepath.Join(t.TempDir(), "x.star")
		require.NoError(t, os.WriteFile(path, []byte(c.script), 0o644))
		parsed, err := script.Parse(path, c.script, nil)
		require.NoError(t, err)
		report, err := check.Run(t.Context(), nil, parsed.Algorithms[0], []int{70, 3, 2, 1})
		require.NoError(t, err)
		require.NotNil(t, report.Failure, c.script)
		assert.Equal(t, c.want, report.Failure.Case, c.script)
		assert.Contains(t, report.Failure.Text, c.text)
		assert.Contains(t, report.Failure.Hint(), c.hint)

		file, err := scenarios.Parse("again.yaml", report.Failure.Scenario(parsed.Algorithms[0]), scenarios.Options{})
		require.NoError(t, err)
		again, err := file.Scenario(0)
		require.NoError(t, err)
		if result, err := run.Run(t.Context(), again, run.Options{}); err != nil {
			assert.ErrorContains(t, err, report.Failure.Text)
		} else {
			assert.Equal(t, results.Wrong, result.Steps[0].Check)
			assert.Contains(t, report.Failure.Text, result.Steps[0].Fault)
		}
	}
}

func checked(t *testing.T, text string) check.Report {
	parsed, err := script.Parse("x.star", text, nil)
	require.NoError(t, err)
	report, err := check.Run(t.Context(), nil, parsed.Algorithms[0], []int{2, 3, 4})
	require.NoError(t, err)
	return report
}

func TestABarrierMustHoldEveryone(t *testing.T) {
	failure := checked(t, "def barrier(c): c.sendrecv(None, (c.rank + 1) % c.size, None, (c.rank - 1) % c.size)").Failure
	require.NotNil(t, failure)
	assert.Equal(t, 3, failure.Ranks)
	assert.Contains(t, failure.Text, "if rank 0 comes late")
}

func TestDeclinedCasesAreCounted(t *testing.T) {
	report := checked(t, "def barrier(c):\n  require(c.size % 2 == 0, 'even ranks')\n  c.barrier()")
	assert.Equal(t, check.Report{Passed: 4, Declined: 2, Requirements: []string{"even ranks"}}, report)
}
