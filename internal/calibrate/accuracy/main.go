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
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/calibrate"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/files/output"
	"github.com/collsim/collsim/sim/machine"
)

// set is one cluster's measurements.
type set struct {
	name string
	node machine.Node
	// job tells apart the rows that get a machine of their own.
	job func(*measured.Row) string
	// fitted says which of a job's rows of collectives are fitted.
	fitted func(job []measured.Row) func(*measured.Row) bool
}

func is(row *measured.Row, k coll.Collective, algorithms ...string) bool {
	return row.Collective == k && slices.Contains(algorithms, row.Algorithm)
}

func always(fitted func(*measured.Row) bool) func([]measured.Row) func(*measured.Row) bool {
	return func([]measured.Row) func(*measured.Row) bool { return fitted }
}

func node(sockets, numas, l3s, cores int) machine.Node {
	return machine.Node{Sockets: sockets, NumaPerSocket: numas, L3PerNuma: l3s, CoresPerL3: cores}
}

func oneJob(*measured.Row) string { return "" }

var sets = []set{
	{"orfeo-thin", node(2, 1, 1, 12), oneJob, always(func(r *measured.Row) bool {
		return r.MapBy == "core" && (is(r, coll.Bcast, "1", "6") || is(r, coll.Barrier, "3"))
	})},
	{"orfeo-epyc-rome", node(2, 4, 4, 4), oneJob, always(func(r *measured.Row) bool {
		return r.Ranks == 2 || r.MapBy == "core" && (is(r, coll.Bcast, "1", "5") || is(r, coll.Barrier, "4"))
	})},
	{"orfeo-epyc-rooted", node(2, 4, 4, 4), oneJob, always(func(r *measured.Row) bool { return is(r, coll.Reduce, "4") })},
	{"leonardo", node(1, 1, 1, 32), func(r *measured.Row) string { return fmt.Sprintf(" %d/%d", r.Ranks, r.Nodes) }, fittedOnLeonardo},
	{"alaska-ib", node(2, 1, 1, 16), oneJob, always(func(r *measured.Row) bool { return r.Collective == coll.Allgather })},
	{"aws-c5n-efa", node(2, 1, 1, 18), oneJob, always(func(r *measured.Row) bool { return r.Collective == coll.Allreduce })},
	{"aws-hpc6a-efa", node(2, 2, 3, 8), oneJob, always(func(r *measured.Row) bool { return r.Nodes == 32 && bits.Len64(uint64(r.Bytes))%2 == 1 })},
}

// fittedOnLeonardo is allgather and allreduce where that leaves rows to score.
// Otherwise it is every fifth algorithm that was forced.
func fittedOnLeonardo(job []measured.Row) func(*measured.Row) bool {
	usual := func(r measured.Row) bool { return r.Collective == coll.Allgather || r.Collective == coll.Allreduce }
	if slices.ContainsFunc(job, usual) && slices.ContainsFunc(job, func(r measured.Row) bool { return !usual(r) }) {
		return func(r *measured.Row) bool { return usual(*r) }
	}
	var algorithms []string
	for _, r := range job {
		if name := r.Benchmark() + r.Algorithm; r.Algorithm != "" && !slices.Contains(algorithms, name) {
			algorithms = append(algorithms, name)
		}
	}
	return func(r *measured.Row) bool { return slices.Index(algorithms, r.Benchmark()+r.Algorithm)%5 == 0 }
}

// choiceBefore41 is what Open MPI 4.0, which alaska-ib ran, selects on 64 ranks.
func choiceBefore41(r *measured.Row) string {
	switch {
	case r.Collective == coll.Allgather && r.Bytes*64 < 50000, r.Collective == coll.Allreduce && r.Bytes < 10000:
		return "recursive_doubling"
	case r.Collective == coll.Allgather:
		return "neighbor"
	case r.Collective == coll.Allreduce:
		return "ring"
	case r.Bytes < 200:
		return "modified_bruck"
	case r.Bytes < 3000:
		return "linear"
	}
	return "pairwise"
}

// trial says what to score.
type trial struct {
	folder  string  // has a folder for each set
	only    string  // a regular expression for the names of jobs
	share   float64 // of the points
	presets bool    // score the nearest presets alone, in place of the fitted machine
	keep    string  // a folder for what was fitted and predicted, if any
}

// score is a row of the table.
type score struct {
	name string
	calibrate.Summary
	// inRange is the share of rows that their range holds, and span the median of high / low.
	inRange, span float64
}

func scoreOf(name string, predictions []calibrate.Prediction) score {
	var held float64
	var spans []float64
	for _, p := range predictions {
		if p.Low == 0 || p.Time == 0 {
			continue
		}
		if spans = append(spans, float64(p.High)/float64(p.Low)); p.Low <= p.Time && p.Time <= p.High {
			held++
		}
	}
	s := score{name: name, Summary: calibrate.Summarize(predictions)}
	if slices.Sort(spans); spans != nil {
		s.inRange, s.span = held/float64(len(spans)), spans[len(spans)/2]
	}
	return s
}

func (s score) String() string {
	return fmt.Sprintf("| %s | %d | %.1f%% | %.0f%% | %v | %.0f%% | %.1f |", s.name, s.Rows, 100*s.Median, 100*s.P90, s.Picks, 100*s.inRange, s.span)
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
		report(scoreOf(name, predictions))
		all = append(all, predictions...)
	}
	if len(names) > 1 {
		report(scoreOf(s.name+", all jobs", all))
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
