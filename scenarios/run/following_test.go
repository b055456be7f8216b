package run_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/script"
	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
)

// runOf runs a scenario. A script, whose lines are parted by |, serves its first step.
func runOf(t *testing.T, text, lines string) results.Run {
	t.Helper()
	s := simtest.Scenario(t, text)
	if lines != "" {
		parsed, err := script.Parse("x.star", strings.ReplaceAll(lines, "|", "\n  "), nil)
		require.NoError(t, err)
		s.Steps[0].Custom = parsed.Algorithms[0]
	}
	result, err := run.Run(t.Context(), s, run.Options{})
	require.NoError(t, err)
	return result
}

func TestALargeRunIsCheckedAtItsRealSize(t *testing.T) {
	const (
		allreduce = "def allreduce(c, send, recv, op):|c.allreduce(send, recv, op)|"
		// Each rank meets some contributions twice, unless the ranks are a power of two.
		dissemination = "def allreduce(c, send, recv, op):|c.copy(recv, send)|other = c.alloc(send)|d = 1|while d < c.size:|" +
			"  c.sendrecv(recv, (c.rank + d) % c.size, other, (c.rank - d) % c.size)|  c.combine(op, other, recv)|  d *= "
		// The ranks take turns to add to a slot that starts as zeros.
		intoZeros = "def allreduce(c, send, recv, op):|s = c.shared(send)|c.spin(s.flags[0], c.rank)|c.combine(op, send, s.slots[0])|" +
			"c.add(s.flags[0])|c.spin(s.flags[0], c.size)|c.copy(recv, s.slots[0])"
	)
	for _, c := range []struct{ step, script, fault string }{
		{"allreduce, size: 64MiB, algorithm: ring", "", ""},
		{"allreduce, size: 64MiB, algorithm: ring, op: affine", "", "the operands are out of order: ranks 1, 2, 3, 4, 5, 0 were"},
		{"allreduce, size: 64MiB, component: sm, op: affine", "", ""},
		{"allreduce, size: 1GiB", allreduce, ""},
		{"allreduce, size: 1GiB", allreduce + "if send.bytes > 1 << 29 and c.rank == 4: c.combine(op, send[7:8], recv[7:8])",
			"element 7 of rank 4 does not hold what it should: the contribution of rank 4 is doubled; it was last written at x.star:3"},
		{"allreduce, size: 1GiB", allreduce + "c.copy(recv[1:2], recv[2:3])", "(6 ranks are wrong): it holds element 2 of rank"},
		{"allreduce, size: 1GiB, op: max", dissemination + "2", ""},
		{"allreduce, size: 1GiB, op: max", dissemination + "3", "missing"},
		{"allreduce, size: 1GiB, op: sum", dissemination + "2", "doubled"},
		{"allreduce, size: 1GiB, op: sum", intoZeros, ""},
		{"allreduce, size: 1GiB, op: min", intoZeros, "element 0 of rank 0"},
		{"exscan, size: 1GiB, op: bxor", "def exscan(c, send, recv, op):|c.scan(send, recv, op)|c.combine(op, send, recv)", ""},
		{"bcast, count: 1000000001", "def bcast(c, buf, root):|for s in buf.segments(1 << 20)[:-1]: c.bcast(s, root)", "never written"},
		{"alltoall, size: 1GiB", "def alltoall(c, send, recv):|c.copy(recv, send)", "of rank 0's input, where element 0 of rank 1 belongs"},
		{"allgatherv, counts: [1, 0, 1000000000, 2, 0, 3]", "", ""},
		{"allgatherv, counts: [1, 0, 1000000000, 2, 0, 3]", "def allgatherv(c, send, recv):|c.allgatherv(send, recv)|c.copy(recv.block(5), recv.block(3))",
			"element 1000000003 of rank 0 does not hold what it should (6 ranks are wrong): the contribution of rank 5 is missing"},
	} {
		for _, how := range []string{"measure: once", "measure: osu", "iterations: 2"} {
			result := runOf(t, fmt.Sprintf("ranks: 6\n%s\nsteps: [{collective: %s}]", how, c.step), c.script)
			step := result.Steps[0]
			assert.Equal(t, results.ByContributions, step.CheckedBy, c)
			assert.Equal(t, map[bool]results.Check{true: results.OK, false: results.Wrong}[c.fault == ""], step.Check, c)
			assert.Contains(t, step.Fault, c.fault, c)
			assert.Empty(t, result.Unchecked)
		}
	}
}

func TestFollowingSeesABufferChangeBeforeItsMessageLeaves(t *testing.T) {
	s := simtest.Scenario(t, "ranks: 2\nsteps: [{collective: bcast, size: 1GiB}]")
	s.Steps[0].Custom = &coll.Algorithm{Collective: coll.Bcast, Run: func(c coll.Comm, a coll.Args) {
		if c.Rank() == 1 {
			c.Recv(a.Recv, 0)
			return
		}
		staged := c.AllocLike(a.Send)
		c.Copy(staged, a.Send)
		request := c.Isend(staged, 1)
		c.Copy(staged, a.Send.Slice(1, 1))
		c.Wait(request)
	}}
	result, err := run.Run(t.Context(), s, run.Options{})
	require.NoError(t, err)
	assert.Equal(t, results.Wrong, result.Steps[0].Check)
}

func TestARunTooLargeForAnyCheck(t *testing.T) {
	const tooLarge = "ranks: 2000\nsteps: [{collective: alltoall, size: 1KiB, algorithm: modified_bruck}]"
	result := runOf(t, tooLarge, "")
	assert.Equal(t, []any{results.Skipped, results.CheckedBy("")}, []any{result.Steps[0].Check, result.Steps[0].CheckedBy})
	assert.Contains(t, result.Unchecked, "real data would take 7.645 GiB")

	const beside = `ranks: 2000
steps:
  - {collective: reduce, count: 1, op: affine, algorithm: binomial}
  - {collective: reduce, count: 1, op: sum, algorithm: binomial}
  - {collective: reduce, count: 1, op: affine, algorithm: linear}
  - {collective: allreduce, count: 1, op: affine, algorithm: nonoverlapping}
  - {collective: alltoall, size: 1KiB, algorithm: modified_bruck}
mca: {coll_tuned_use_dynamic_rules: 1, coll_tuned_reduce_algorithm: 5}
`
	var verdicts []string
	for _, step := range runOf(t, beside, "").Steps {
		verdicts = append(verdicts, fmt.Sprint(step.Check, " ", step.CheckedBy))
	}
	assert.Equal(t, []string{"wrong algorithm", "skipped ", "skipped ", "wrong algorithm", "skipped "}, verdicts)
	assert.Equal(t, results.Skipped, runOf(t, beside+"data: none", "").Steps[0].Check)

	// A script is then checked by itself.
	result = runOf(t, strings.Replace(tooLarge, "[", "[{collective: bcast}, ", 1), "def bcast(c): pass")
	assert.Equal(t, []results.Check{results.Wrong, results.Skipped}, []results.Check{result.Steps[0].Check, result.Steps[1].Check})
	assert.Contains(t, result.Steps[0].Fault, "never written")
}

func TestSegmentsOnThePartsOfACommunicatorCountAsData(t *testing.T) {
	const common = "ranks: 8\nranks_per_node: 4\nmca: {coll_sm_priority: 100, coll_sm_fragment_size: 8M}\n"
	s := simtest.Scenario(t, common+"steps: [{collective: bcast}]")
	result, err := run.Run(t.Context(), s, run.Options{})
	require.NoError(t, err)
	assert.Equal(t, results.ByData, result.Steps[0].CheckedBy)

	s.Steps[0].Custom = &coll.Algorithm{Collective: coll.Bcast, Run: func(c coll.Comm, a coll.Args) {
		split := c.SplitByNode()
		split.Across.Bcast(a.Recv, 0)
		split.Node.Bcast(a.Recv, 0)
	}}
	result, err = run.Run(t.Context(), s, run.Options{})
	require.NoError(t, err)
	assert.Equal(t, []any{results.OK, results.ByContributions}, []any{result.Steps[0].Check, result.Steps[0].CheckedBy})

	sides := runOf(t, common+"communicators: {c: {inter: [[0, 1, 2, 3], [4, 5, 6, 7]]}}\nsteps: [{collective: bcast, comm: c}]", "")
	assert.Equal(t, results.ByContributions, sides.Steps[0].CheckedBy)
}

func TestAFaultAmongManyRanksShowsWhereTheOrderBreaks(t *testing.T) {
	step := resultOf(t, "ranks: 100\nsteps: [{collective: allreduce, size: 64MiB, algorithm: ring, op: affine}]").Steps[0]
	assert.Contains(t, step.Fault, "ranks 1 to 99, 0 were combined")
}
