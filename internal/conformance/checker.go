package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// Checker runs cases through collsim, one at a time.
type Checker struct{ runner *run.Runner }

// NewChecker makes a Checker, which the caller must Close.
func NewChecker() *Checker { return &Checker{run.NewRunner(run.Options{Detail: true})} }

// Close frees the checker's actors.
func (k *Checker) Close() { k.runner.Close() }

// Check returns the first way in which collsim departs from a recording, or nil.
func (k *Checker) Check(ctx context.Context, c *Case) error {
	got, err := k.Simulate(ctx, c)
	return compareRun(c, &got, err)
}

// compareRun holds the outcome of Simulate to the recording.
func compareRun(c *Case, got *results.Run, err error) error {
	switch {
	case c.Fault != "":
		return compareFault(c.Fault, got, err)
	case err != nil:
		return err
	}
	calls := slices.DeleteFunc(slices.Clone(got.Steps), func(step results.Step) bool { return !step.IsCall() })
	if len(calls) != len(c.Expect.Steps) {
		return fmt.Errorf("%d calls, want %d", len(calls), len(c.Expect.Steps))
	}
	for i := range calls {
		want, step := c.Expect.Steps[i], &calls[i]
		if want.Check == results.Wrong && step.Check == results.OK && warnsOfBug(got, results.Call{Collective: step.Collective, Choice: step.Choice}) {
			want.Check, want.CRC32 = "", nil // the messages must still agree
		}
		err := compareStep(&want, step)
		if err == nil && c.showsSegments() {
			err = compareSegment(&want, step)
		}
		if err != nil {
			return fmt.Errorf("call %d, %s by %s's %s: %w", i+1, step.Collective, step.Component, step.Algorithm, err)
		}
	}
	return nil
}

// Simulate runs a case with real data. It goes through the parser, as a user's file would.
func (k *Checker) Simulate(ctx context.Context, c *Case) (results.Run, error) {
	var folder string
	if c.Files != nil {
		var err error
		if folder, err = os.MkdirTemp("", "conformance-"); err != nil {
			return results.Run{}, err
		}
		defer os.RemoveAll(folder)
	}
	for name, text := range c.Files {
		if err := os.WriteFile(filepath.Join(folder, filepath.Base(name)), []byte(text), 0o600); err != nil {
			return results.Run{}, err
		}
	}

	keys := map[string]any{"data": "real"}
	maps.Copy(keys, c.Scenario)
	text, err := json.Marshal(keys)
	if err != nil {
		return results.Run{}, err
	}
	file, err := scenarios.Parse(filepath.Join(folder, "case.yaml"), string(text), scenarios.Options{})
	if err != nil {
		return results.Run{}, err
	}
	scenario, err := file.Scenario(0)
	if err != nil {
		return results.Run{}, err
	}
	return k.runner.Run(ctx, scenario)
}

var namesOpenMPI = regexp.MustCompile(`Open MPI \d\.\d`)

// warnsOfBug is true if a run says that Open MPI gets a call wrong, or one inside it, and that collsim does not.
func warnsOfBug(run *results.Run, call results.Call) bool {
	isOfCall := func(warning string) bool {
		return strings.Contains(warning, " "+call.Collective+" ") && strings.Contains(warning, "as was intended")
	}
	return slices.ContainsFunc(run.Warnings, isOfCall) ||
		slices.ContainsFunc(call.Nested, func(inner results.Call) bool { return warnsOfBug(run, inner) })
}

// compareFault demands the same MPI error where Open MPI returns one. Where it
// crashes or hangs, collsim must refuse the run, or warn that Open MPI would fail.
func compareFault(fault string, got *results.Run, err error) error {
	mpi, isMPI := errors.AsType[*coll.MPIError](err)
	_, isFailure := errors.AsType[*run.Failure](err)
	switch {
	case strings.Contains(fault, "returned MPI_"):
		if isMPI && strings.Contains(fault, mpi.Code) {
			return nil
		}
	case err != nil && !isFailure, err == nil && slices.ContainsFunc(got.Warnings, namesOpenMPI.MatchString):
		return nil
	}
	if err == nil {
		err = errors.New("it runs")
	}
	return fmt.Errorf("in Open MPI: %s; in collsim: %w", fault, err)
}

func compareStep(want *Step, got *results.Step) error {
	var messages int64
	var bytes sim.Bytes
	for _, sends := range want.Sends {
		for _, send := range sends {
			messages, bytes = messages+1, bytes+sim.Bytes(send[1])
		}
	}
	samePostings := slices.Equal[[][2]int64]
	if want.Ordered != nil && !*want.Ordered {
		samePostings = sameInAnyOrder
	}
	sameChecksum := func(want, got *string) bool { return want == nil || got != nil && *want == *got }
	return cmp.Or(
		compare("component", want.Component, got.Component),
		compareRanks("components", want.Components, got.Components, func(want, got string) bool { return want == got }),
		compareRanks("sends", want.Sends, got.Sends, samePostings),
		compareRanks("recvs", want.Recvs, got.Recvs, samePostings),
		compareRanks("crc32", want.CRC32, got.CRC32, sameChecksum),
		compare("messages", messages, got.Messages),
		compare("bytes", bytes, got.Bytes),
		compare("check", cmp.Or(want.Check, results.OK), got.Check),
	)
}

func sameInAnyOrder(sorted, got [][2]int64) bool {
	byPeerAndBytes := func(a, b [2]int64) int { return slices.Compare(a[:], b[:]) }
	return slices.Equal(sorted, slices.SortedFunc(slices.Values(got), byPeerAndBytes))
}

func compareSegment(want *Step, got *results.Step) error {
	return cmp.Or(
		compare("segment_bytes", want.SegmentBytes, got.SegmentBytes),
		compare("segment_data_crc32", want.SegmentDataCRC32, got.SegmentDataCRC32),
	)
}

func compare[T comparable](key string, want, got T) error {
	if want == got {
		return nil
	}
	return differs(key, want, got)
}

// compareRanks compares lists with an entry for each rank, unless none was recorded.
func compareRanks[T any](key string, want, got []T, same func(want, got T) bool) error {
	if want != nil && len(want) != len(got) {
		return differs("the length of "+key, len(want), len(got))
	}
	for rank := range want {
		if !same(want[rank], got[rank]) {
			return differs(fmt.Sprintf("%s[%d]", key, rank), want[rank], got[rank])
		}
	}
	return nil
}

func differs(key string, want, got any) error {
	show := func(value any) []byte {
		text, _ := json.Marshal(value) // strings, numbers and lists of them
		return text
	}
	return fmt.Errorf("%s is %.200s, want %.200s", key, show(got), show(want))
}
