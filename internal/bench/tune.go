//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
)

const tunedRanks = 256

const tuneEverything = `ranks: %d
ranks_per_node: %d
steps: [{}]
sweep:
  collective: [allgather, allgatherv, allreduce, alltoall, alltoallv, barrier, bcast, exscan,
               gather, reduce, reduce_scatter, reduce_scatter_block, scan, scatter]
  size: 8..4MiB
`

// smpiSample is candidates of a search, under SMPI's names: a logarithmic and a
// linear one for each collective that its replay mode has here. It leaves out the
// segmented algorithms and the linear all-to-all, which cost SMPI most.
var smpiSample = [][2]string{
	{"bcast", "binomial_tree"}, {"bcast", "flattree"}, {"reduce", "binomial"}, {"reduce", "flat_tree"},
	{"allreduce", "rdb"}, {"allreduce", "lr"}, {"allgather", "bruck"}, {"allgather", "ring"},
	{"alltoall", "bruck"}, {"alltoall", "ring"},
}

// tune sets the time of a search for each candidate beside SMPI's for one call.
func (b *bench) tune() error {
	if err := b.write("tune.yaml", fmt.Sprintf(tuneEverything, tunedRanks, ranksPerNode)); err != nil {
		return err
	}
	var output bytes.Buffer
	search, err := b.command(&output, b.collsim, "tune", "tune.yaml", "-o", "tuned.rules", "--format", "json")
	if err != nil {
		return err
	}
	var report results.Document
	if err := json.Unmarshal(output.Bytes(), &report); err != nil {
		return err
	}
	var points, candidates int
	for _, r := range report.Runs {
		points += len(r.Tuning.Points)
		candidates += r.Tuning.Effort.Finished + r.Tuning.Effort.CutOff
	}
	ours := search.cpu / float64(candidates)
	fmt.Printf("collsim tune: %v for %d points and %d candidates, %.1f ms each\n", search, points, candidates, ours*1000)

	if built, err := b.buildSMPI(); !built {
		return err
	}
	var total float64
	var calls []float64
	for _, pair := range smpiSample {
		for _, size := range []sim.Bytes{8, 4 * sim.KiB, 4 * sim.MiB} {
			used, err := b.smpi(contest{collective: pair[0], theirs: pair[1], ranks: tunedRanks, size: size}, smpiReplay)()
			if err != nil {
				return err
			}
			total, calls = total+used.cpu, append(calls, used.cpu)
		}
	}
	mean, middle := total/float64(len(calls)), median(calls)
	fmt.Printf("SMPI, %d calls: mean %.0f ms (%s), median %.0f ms (%s)\n", len(calls), mean*1000, times(mean/ours), middle*1000, times(middle/ours))
	return nil
}
