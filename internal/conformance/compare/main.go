// Compare runs scenarios through Open MPI and collsim, and prints where they differ:
//
//	go run ./internal/conformance/compare -seed 7       fresh random scenarios
//	go run ./internal/conformance/compare cases.jsonl   recordings, without Open MPI
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/collsim/collsim/internal/conformance"
	"github.com/collsim/collsim/internal/conformance/openmpi"
)

var (
	seed   = flag.Int("seed", 1, "chooses the random scenarios")
	jobs   = flag.Int("jobs", 0, "runs of mpirun for each library (default: one of each kind)")
	kinds  = flag.String("kinds", "", "run only these kinds of job, such as han,nbc")
	ranks  = flag.Int("ranks", 0, "give every job this many ranks")
	keep   = flag.String("keep", "", "add the recordings that differ to this `file`")
	folder = flag.String("openmpi", "", "run only the Open MPI that is installed in this `folder`")
)

func main() {
	flag.Parse()
	t := tally{checker: conformance.NewChecker(), kept: io.Discard}
	if err := t.run(context.Background(), flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(2)
	}
	if t.failed {
		os.Exit(1)
	}
}

// tally checks cases and counts them.
type tally struct {
	checker *conformance.Checker
	kept    io.Writer
	failed  bool
	counts
}

type counts struct{ cases, calls, differing, faults int }

func (t *tally) run(ctx context.Context, files []string) error {
	if *keep != "" {
		file, err := os.OpenFile(*keep, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		defer file.Close()
		t.kept = file
	}
	if len(files) > 0 {
		return t.checkFiles(files)
	}
	if *folder != "" {
		library, err := openmpi.In(ctx, *folder)
		if err != nil {
			return err
		}
		return t.checkFresh(ctx, library)
	}
	for _, find := range []func(context.Context) (openmpi.Installation, error){openmpi.System, openmpi.Five} {
		library, missing := find(ctx)
		if missing != nil {
			fmt.Println("skipped:", missing)
		} else if err := t.checkFresh(ctx, library); err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) checkFiles(files []string) error {
	for _, path := range files {
		cases, err := conformance.ReadFile(path)
		if err != nil {
			return err
		}
		for _, c := range cases {
			if err := t.check(c); err != nil {
				return err
			}
		}
		t.report(path)
	}
	return nil
}

func (t *tally) checkFresh(ctx context.Context, library openmpi.Installation) error {
	options := []string{fmt.Sprint("--seed=", *seed), fmt.Sprint("--jobs=", *jobs), fmt.Sprint("--ranks=", *ranks), "--kinds=" + *kinds}
	recorder := conformance.Recorder{OpenMPI: library, Log: os.Stderr}
	if err := recorder.Fresh(ctx, options, t.check); err != nil {
		return err
	}
	t.report("Open MPI " + library.Version)
	return nil
}

// report prints the counts, and starts them afresh.
func (t *tally) report(source string) {
	fmt.Printf("%s: %d of %d cases agree (%d calls); Open MPI fails in %d\n", source, t.cases-t.differing, t.cases, t.calls, t.faults)
	t.failed = t.failed || t.differing > 0 || t.cases == 0
	t.counts = counts{}
}

func (t *tally) check(c *conformance.Case) error {
	t.cases, t.calls = t.cases+1, t.calls+len(c.Expect.Steps)
	if c.Fault != "" {
		t.faults++
	}
	difference := t.checker.Check(context.Background(), c)
	if difference == nil {
		return nil
	}
	t.differing++
	fmt.Printf("%s: %v\n", c.ID, difference)
	return json.NewEncoder(t.kept).Encode(c)
}
