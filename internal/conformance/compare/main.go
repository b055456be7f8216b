// Compare runs scenarios through Open MPI 4.1 and collsim, and prints where
// they differ. Run it from the top of the repository:
//
//	go run ./internal/conformance/compare -seed 7       fresh random scenarios
//	go run ./internal/conformance/compare cases.jsonl   recordings, without Open MPI
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"

	"github.com/collsim/collsim/internal/conformance"
)

const recorder = "internal/conformance/recorder/record.py"

func main() {
	seed := flag.Int("seed", 1, "chooses the random scenarios")
	jobs := flag.Int("jobs", 8, "runs of mpirun, each with its own ranks and parameters")
	keep := flag.String("keep", "", "add the recordings that differ to this `file`")
	openMPI := flag.String("openmpi", "", "run the Open MPI 4.1 that is installed in this `folder`, not the system's")
	flag.Parse()

	t := tally{openMPI: *openMPI, checker: conformance.NewChecker(), kept: io.Discard}
	if err := t.run(*seed, *jobs, *keep, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(2)
	}
	fmt.Printf("%d of %d cases agree (%d calls)\n", t.cases-t.differing, t.cases, t.calls)
	if t.differing > 0 || t.cases == 0 {
		os.Exit(1)
	}
}

// tally checks cases and counts them.
type tally struct {
	openMPI                 string
	checker                 *conformance.Checker
	kept                    io.Writer
	cases, calls, differing int
}

func (t *tally) run(seed, jobs int, keep string, files []string) error {
	if keep != "" {
		file, err := os.OpenFile(keep, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		defer file.Close()
		t.kept = file
	}
	if len(files) == 0 {
		return t.checkFresh(seed, jobs)
	}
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
	}
	return nil
}

func (t *tally) checkFresh(seed, jobs int) error {
	record := exec.Command("python3", "-B", recorder)
	if t.openMPI != "" {
		record.Args = append(record.Args, "--openmpi", t.openMPI)
	}
	record.Args = append(record.Args, "fresh", "--seed", strconv.Itoa(seed), "--jobs", strconv.Itoa(jobs))
	record.Stderr = os.Stderr
	recordings, err := record.StdoutPipe()
	if err != nil {
		return err
	}
	if err := record.Start(); err != nil {
		return err
	}
	for c, err := range conformance.Read(recordings) {
		if err == nil {
			err = t.check(c)
		}
		if err != nil {
			return errors.Join(err, recordings.Close(), record.Wait())
		}
	}
	if err := record.Wait(); err != nil {
		return fmt.Errorf("%s: %w", recorder, err)
	}
	return nil
}

func (t *tally) check(c *conformance.Case) error {
	t.cases, t.calls = t.cases+1, t.calls+len(c.Expect.Steps)
	difference := t.checker.Check(context.Background(), c)
	if difference == nil {
		return nil
	}
	t.differing++
	fmt.Printf("%s: %v\n", c.ID, difference)
	return json.NewEncoder(t.kept).Encode(c)
}
