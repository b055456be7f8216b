//go:build linux

// Bench times collsim as a whole process: beside LogGOPSim and SimGrid SMPI, at
// a million ranks, and across its features. docs/speed.md has the results.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// bench is the settings of one invocation.
type bench struct {
	dir       string // for scratch files
	collsim   string
	logGOPSim string
	repeat    int
	only      string
}

var suites = map[string]func(*bench) error{
	"peers": (*bench).peers, "scale": (*bench).scale, "algorithms": (*bench).algorithms, "features": (*bench).features,
	"tune": (*bench).tune, "folding": (*bench).folding,
}

func main() {
	var b bench
	flag.StringVar(&b.logGOPSim, "loggopsim", "", "folder with schedgen, txt2bin and LogGOPSim; without it their cases are skipped")
	flag.IntVar(&b.repeat, "repeat", 3, "runs of each program, of which the median counts")
	flag.StringVar(&b.only, "only", "", "run only the cases whose names contain this")
	flag.Parse()
	suite, known := suites[flag.Arg(0)]
	if !known {
		log.Fatalf("usage: go run ./internal/bench [flags] %s", strings.Join(slices.Sorted(maps.Keys(suites)), "|"))
	}
	if err := b.run(suite); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(suite func(*bench) error) (err error) {
	if b.dir, err = os.MkdirTemp("", "collsim-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	b.collsim = filepath.Join(b.dir, "collsim")
	build := exec.Command("go", "build", "-o", b.collsim, "github.com/collsim/collsim/cmd/collsim")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building collsim: %w\n%s", err, output)
	}
	return suite(b)
}

func (b *bench) wants(name string) bool { return strings.Contains(name, b.only) }

// row prints a line of a Markdown table.
func row(cells ...any) {
	for _, cell := range cells {
		fmt.Printf("| %v ", cell)
	}
	fmt.Println("|")
}

func header(cells ...any) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}
