// Accuracy prints the table of docs/accuracy.md. For each data set it fits a
// machine to some rows, starting from the node's layout alone, and scores the others.
//
//	go run ./internal/calibrate/accuracy FOLDER
//
// FOLDER has a folder for each set, with p2p.csv and collectives.csv.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"

	"github.com/collsim/collsim/internal/calibrate"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/files/output"
	"github.com/collsim/collsim/sim/machine"
)

// trial says what to score.
type trial struct {
	folder  string  // has a folder for each set
	only    string  // a regular expression for the names of jobs
	share   float64 // of the points
	presets bool    // score the nearest presets alone, in place of the fitted machine
	keep    string  // a folder for what was fitted and predicted, if any

	scored []scoredSet
}

// score is a row of the table.
type score struct {
	name string
	calibrate.Summary
}

func (s score) String() string {
	return fmt.Sprintf("| %s | %d | %.1f%% | %.0f%% | %v | %.0f%% | %.1f |", s.name, s.Rows, 100*s.Median, 100*s.P90, s.Picks, 100*s.Ranges.Held, s.Ranges.Span)
}

func main() {
	var t trial
	flag.StringVar(&t.only, "only", "", "a regular expression for the sets and jobs to score")
	flag.Float64Var(&t.share, "share", 1, "the share of points to score")
	flag.StringVar(&t.keep, "keep", "", "a folder for the fitted machines and the predictions")
	flag.BoolVar(&t.presets, "presets", false, "score the nearest presets alone, without fitting")
	if flag.Parse(); flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: accuracy [flags] FOLDER")
		flag.PrintDefaults()
		os.Exit(2)
	}
	fmt.Println("| Data | Rows scored | Median error | 90th percentile | Best algorithm within 10% | In range | High / low |\n|---|---|---|---|---|---|---|")
	t.folder = flag.Arg(0)
	if err := t.run(context.Background(), func(s score) { fmt.Println(s) }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	if len(t.scored) > 2 && !t.presets {
		printRangesOfEachSetLeftOut(t.scored)
	}
}

// run reports each score as soon as it is known.
func (t *trial) run(ctx context.Context, report func(score)) error {
	for _, s := range sets {
		if err := t.scoreSet(ctx, &s, report); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) scoreSet(ctx context.Context, s *set, report func(score)) error {
	wanted, err := regexp.Compile(t.only)
	if err != nil {
		return err
	}
	folder := filepath.Join(t.folder, s.name)
	data, err := measured.Read(nil, []string{filepath.Join(folder, "p2p.csv"), filepath.Join(folder, "collectives.csv")}, nil)
	if err != nil {
		return err
	}
	var names []string
	jobs := map[string][]measured.Row{}
	for _, row := range data.Rows {
		if s.name == "alaska-ib" && row.Kind == measured.Collective {
			row.Algorithm = choiceBefore41(&row)
		}
		name := s.name + s.job(&row)
		if jobs[name] == nil && wanted.MatchString(name) {
			names = append(names, name)
		}
		jobs[name] = append(jobs[name], row)
	}
	var all []calibrate.Prediction
	for _, name := range names {
		predictions, err := t.predictJob(ctx, s, name, jobs[name])
		if err != nil {
			return err
		}
		report(score{name, calibrate.Summarize(predictions)})
		all = append(all, predictions...)
	}
	if all != nil {
		t.scored = append(t.scored, scoredSet{s.name, all})
	}
	if len(names) > 1 {
		report(score{s.name + ", all jobs", calibrate.Summarize(all)})
	}
	return nil
}

// predictJob fits a machine to some of the rows, and predicts the others.
func (t *trial) predictJob(ctx context.Context, s *set, name string, rows []measured.Row) ([]calibrate.Prediction, error) {
	var training, held []measured.Row
	isFitted := s.fitted(rows)
	for _, row := range rows {
		if row.Kind != measured.Collective || isFitted(&row) {
			training = append(training, row)
		} else if point := rand.NewPCG(uint64(row.Bytes), uint64(row.Ranks)); rand.New(point).Float64() < t.share {
			held = append(held, row)
		}
	}
	start := machine.Default()
	start.Node = s.node
	fit, err := calibrate.Fit(ctx, &start, training, calibrate.Options{})
	if err != nil {
		return nil, err
	}
	if t.presets {
		fit.Machine = fit.Start
	}
	predictions, err := calibrate.Predict(ctx, &fit.Machine, held, calibrate.Options{})
	if err != nil || t.keep == "" {
		return predictions, err
	}
	base := filepath.Join(t.keep, regexp.MustCompile(`\W`).ReplaceAllString(name, "-"))
	outputs := output.Sparing(input.From(nil))
	if err := outputs.Write(base+".yaml", func(w io.Writer) error { return fit.Write(w, []string{name}) }); err != nil {
		return nil, err
	}
	return predictions, outputs.Write(base+".json", func(w io.Writer) error { return calibrate.WriteJSON(w, predictions) })
}
