package script_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/script"
	"github.com/collsim/collsim/internal/command/check"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/quota"
)

func load(t testing.TB, path string) *script.Script {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	s, err := script.Parse(path, string(text), nil)
	require.NoError(t, err)
	return s
}

func callOf(a *coll.Algorithm, ranks int) *scenarios.Scenario {
	step := scenarios.Step{Collective: a.Collective, Custom: a, Type: data.Uint64, Count: 4}
	return &scenarios.Scenario{Ranks: ranks, Machine: machine.Default(), Steps: []scenarios.Step{step}}
}

func requireRight(t *testing.T, a *coll.Algorithm) {
	t.Helper()
	report, err := check.Run(t.Context(), nil, a, []int{1, 2, 3, 5})
	require.NoError(t, err)
	require.Nil(t, report.Failure, "%v: %+v", a.Collective, report.Failure)
	require.Positive(t, report.Passed)
}

func TestEveryOperationGivesTheRightData(t *testing.T) {
	for _, a := range load(t, "testdata/own.star").Algorithms {
		requireRight(t, a)
	}
}

// signature is the parameters that pass a call on to the collective of the same name.
func signature(k coll.Collective) string {
	parameters := map[coll.Collective]string{coll.Barrier: "", coll.Bcast: "buf"}
	list, special := parameters[k]
	if !special {
		list = "send, recv"
	}
	if k.Reduces() {
		list += ", op"
	}
	if k.Rooted() {
		list += ", root"
	}
	return list
}

func TestAScriptCanCallEveryCollectiveItsOwnIncluded(t *testing.T) {
	for _, k := range coll.Collectives() {
		s, err := script.Parse("pass.star", fmt.Sprintf("def %v(c, %s):\n  c.%[1]v(%s)", k, signature(k)), nil)
		require.NoError(t, err)
		requireRight(t, s.Algorithms[0])

		call := callOf(s.Algorithms[0], 4)
		call.Communicators = map[string]scenarios.Communicator{"sides": {Inter: [][]int32{{2, 0}, {1, 3}}}}
		if call.Steps[0].Comm = "sides"; !k.Neighbourly() && k != coll.Scan && k != coll.Exscan {
			result, err := run.Run(t.Context(), call, run.Options{})
			require.NoError(t, err, k)
			assert.Equal(t, results.OK, result.Steps[0].Check, k)
			assert.Equal(t, k.String(), result.Steps[0].Nested[0].Collective)
		}
	}
}

func TestTheBinomialScriptIsTheBinomialTree(t *testing.T) {
	a := load(t, "../../scenarios/examples/binomial.star").Algorithms[0]
	call := callOf(a, 13)
	call.Machine.Model, call.Steps[0].Root = machine.Hockney, 5
	call.Steps = append(call.Steps, call.Steps[0])
	call.Steps[1].Custom, call.Steps[1].Forcing.Algorithm = nil, "binomial"
	result, err := run.Run(t.Context(), call, run.Options{Detail: true})
	require.NoError(t, err)
	assert.Equal(t, result.Steps[1].Sends, result.Steps[0].Sends)
	assert.Equal(t, result.Steps[1].Latency.Max, result.Steps[0].Latency.Max)
}

func TestEachCallGetsANewSegment(t *testing.T) {
	a, err := load(t, "testdata/own.star").Algorithm(coll.Reduce)
	require.NoError(t, err)
	for _, measure := range []scenarios.Measure{scenarios.OSU, scenarios.Flow} {
		call := callOf(a, 5)
		call.Measure, call.Steps = measure, append(call.Steps, call.Steps[0])
		call.Steps[1].Count = 100
		result, err := run.Run(t.Context(), call, run.Options{Trace: true})
		require.NoError(t, err)
		assert.Equal(t, results.OK, result.Steps[1].Check)
		assert.Equal(t, &results.Shared{Fragments: 5, FlagWrites: 5, BytesCopied: 8000, MappedBytes: 5 * (64 + 832)}, result.Steps[1].Shared)
	}
}

func TestKnobsDocstringsAndPrint(t *testing.T) {
	s, err := script.Parse("dir/mine.star", "def barrier(c, radix, fanout = 7, segment_size = 1):\n"+
		"  '''Two\n  lines.\n\n  More.'''\n  print(radix, fanout, segment_size)", nil)
	require.NoError(t, err)
	a := s.Algorithms[0]
	assert.Equal(t, []any{"mine", "Two lines.", coll.Radix | coll.Fanout | coll.SegmentSize}, []any{a.Name, a.Idea, a.Knobs})

	call := callOf(a, 2)
	call.Steps[0].Forcing.SegmentSize = new(sim.KiB)
	var lines []string
	_, err = run.Run(t.Context(), call, run.Options{Log: func(line string) { lines = append(lines, line) }})
	require.NoError(t, err)
	assert.Equal(t, []string{"rank 0: 0 7 1024", "rank 1: 0 7 1024"}, lines)
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for _, c := range []struct{ body, want string }{
		{"c.recv(recv, next)", "cycle, 0 → 1 → 2 → 0\n  rank 0 (x.star:3) waits for a message from rank 1"},
		{"c.spin(c.shared().flags[0], 2)", "rank 2 (x.star:3) waits for flag 0 to reach 2, but it stays 0"},
		{"c.copy(recv, send); c.send(send, next)", "rank 0 (x.star:3) sends 32 bytes to rank 1 that are never received"},
		{"r = c.isend(recv, next)|c.copy(recv, send)", "(x.star:4) reuses a buffer while the isend of line 3 is pending"},
		{"r = c.irecv(recv[1], next)|c.send(recv, next)", "(x.star:4) reads a buffer that the irecv of line 3 is still filling"},
		{"r = c.irecv(recv, next)|c.irecv(recv[3:], next)", "(x.star:4) writes to a buffer that the irecv of line 3"},
		{"c.isend(send, next)|c.recv(recv)", "(x.star:3) never waits for this isend"},
		{"c.sendrecv(recv, next, recv, next)", "receives into the buffer that it is sending"},
		{"c.combine(op, recv, send)", "(x.star:3) writes to send"},
		{"c.send(send, c.rank - 1)", "there is no rank -1"},
		{"c.send(send, c.size)", "(x.star:3) sends to rank 3, but ranks run from 0 to 2"},
		{"c.send(send[::2], next)", "cannot have a step"},
		{"c.send(send, next, tag = 5000)", "tags run from 0 to 1023"},
		{"c.sendrecv(send, next, recv[:1], (c.rank - 1) % c.size)", "MPI_ERR_TRUNCATE"},
		{"c.sendd(send, next)", "did you mean .send?"},
		{"c.wait(send)", "is not a request"},
		{"recv.block(0)", "a buffer that has none"},
		{"recv.divide(2).block(2)", "the blocks are 0 to 1"},
		{"recv.divide([1, 2])", "leave out 1 of its 4"},
		{"c.shared(send, slots = c.rank + 1)", "but another rank gave it"},
		{"c.gather(send, recv, 0)", "does not make 3 equal blocks"},
		{"c.reduce(send, recv[:2], op, 0)", "do not fit together"},
		{"c.bcast(recv, 3)", "with root 3"},
		{"x = 1|y = x // 0", "(x.star:4) stops: floored division by zero"},
		{"fail('no')", "rank 0 (x.star:3) stops: no"},
		{"require(c.size == 2, 'two ranks')", "x.star:3 requires two ranks"},

		{"while True:|  pass", "still running after 1003000 steps: is this an endless loop?"},
		{"while True:|  c.allreduce(send, recv, op)", "(x.star:4) is still going after 1029 messages, spins and collectives"},
		{"s = c.shared()|while True: c.spin(s.flags[0], 0)", "(x.star:4) is still going after 1029"},
		{"while True:|  c.sendrecv(send, next, recv, (c.rank - 1) % c.size)", "(x.star:4) is still going after 1029 messages"},
		{"while True:|  c.copy(c.alloc(send, 1 << 16), send)", "(x.star:4) sends, copies and allocates more than 16 MiB"},
		{"def again(): c.compute(0); again()|again()", "is this an endless recursion?"},
		{"x = [0] * (1 << 29)", "(x.star:3) stops: it makes 536870912 more elements"},
		{"x = list(range(1 << 40))", "more elements"},
		{"max(*range(1 << 40))", "more elements"},
		{"x = [1]|while True: x += x", "more elements"},
		{"x = [1]|while True: x.extend(x)", "more elements"},
		{"x = 'a'|while True: x = x + x", "more elements"},
		{"x = 'a'|while True: x = '%s%s' % (x, x)", "more elements"},
		{"x = 3|while True: x *= x", "more elements"},

		{"c.copy(recv, send)", "the contributions of ranks 1, 2 are missing; it was last written at x.star:3"},
		{"c.allreduce(send, recv, op)|c.combine(op, send, recv)", "the contribution of rank 0 is doubled; it was last written at x.star:4"},
	} {
		text := "def allreduce(c, send, recv, op):\n  next = (c.rank + 1) % c.size\n  " + strings.ReplaceAll(c.body, "|", "\n  ")
		s, err := script.Parse("x.star", text, nil)
		require.NoError(t, err)
		result, err := run.Run(t.Context(), callOf(s.Algorithms[0], 3), run.Options{})
		if err != nil {
			assert.ErrorContains(t, err, c.want, c.body)
		} else {
			assert.Contains(t, result.Steps[0].Fault, c.want, c.body)
		}
	}
}

func TestMeteringChangesNoValue(t *testing.T) {
	_, err := script.Parse("x.star", `
first = [1]
alias = first
first += [2]
n = 3
n *= 1 + n
got = [alias, n, 2 * [n] + [1] * 2, "a" + "b" * 2, "%d %s" % (1, "x"), sorted([2, 1], reverse = True), max(*alias), dict(**{"k": 1.5 * 2})]
if got != [[1, 2], 12, [12, 12, 1, 1], "abb", "1 x", [2, 1], 2, {"k": 3.0}]:
  fail(got)
def barrier(c): pass`[1:], nil)
	assert.NoError(t, err)
}

func TestBadScriptsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "x.star: no function is named after a collective",
		"def bcats(c): pass":            "should bcats be bcast?",
		"def bcast(c:\n  pass":          "x.star:1:",
		"def bcast(c):\n  open('file')": "x.star:2:3: undefined: open",
		"load('other.star', 'f')":       "x.star:1:1: a script cannot load other files",
		"\ndef bcast(buf, root): pass":  "x.star:2: bcast takes the communicator first, and then names what it needs, as in def bcast(c, buf, root)",
		"def bcast(c, buffer): pass":    `did you mean "buf"`,
		"\nwhile True: pass":            "x.star:2: it is still running",
	} {
		_, err := script.Parse("x.star", text, nil)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzScript(f *testing.F) {
	for _, path := range []string{"testdata/own.star", "../../scenarios/examples/binomial.star", "../../scenarios/examples/blackboard.star", "../../scenarios/examples/ring.star"} {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := script.Parse("x.star", text, nil)
		if err != nil {
			assert.Contains(t, err.Error(), "x.star")
			return
		}
		for _, a := range s.Algorithms {
			if a.Collective.Neighbourly() {
				continue
			}
			if _, err := run.Run(t.Context(), callOf(a, 3), run.Options{}); err != nil {
				assert.NotRegexp(t, "panics: |internal error", err.Error())
			}
		}
	})
}

func BenchmarkBinomial(b *testing.B) {
	call := callOf(load(b, "../../scenarios/examples/binomial.star").Algorithms[0], 1<<16)
	call.Data = scenarios.DataNone
	for b.Loop() {
		_, err := run.Run(b.Context(), call, run.Options{})
		require.NoError(b, err)
	}
}

func TestAScriptStopsWhenTheMemoryIsUsedUp(t *testing.T) {
	const growing = "kept = []\n  table = {i: i for i in range(100)}\n  while True: kept.append(table.items())"
	asked := 0
	memory := func(sim.Bytes) error {
		if asked++; asked > 100 {
			return quota.ErrExceeded
		}
		return nil
	}
	s, err := script.Parse("x.star", "def allreduce(c):\n  "+growing, memory)
	require.NoError(t, err)
	_, err = run.Run(quota.With(t.Context(), memory), callOf(s.Algorithms[0], 3), run.Options{})
	assert.ErrorIs(t, err, quota.ErrExceeded)
	assert.ErrorContains(t, err, "rank 0 (x.star:4) stops")
	assert.NotErrorAs(t, err, new(*run.Failure))

	_, err = script.Parse("x.star", "if True:\n  "+growing, memory)
	assert.ErrorContains(t, err, quota.ErrExceeded.Error())
}
