package measured

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim"
)

func (r *reading) readCollective() error {
	if err := r.readJob(); err != nil {
		return err
	}
	r.Algorithm, r.Component, r.Datatype = algorithmName(r.fact(algorithmFact)), document.Canonical(r.fact(componentFact)), r.fact(datatypeFact)
	if name := r.facts[algorithmFact]; !r.knows(algorithmFact, name) {
		_, err := cmp.Or(r.Library, algorithms.Default()).Menus(r.Component).Find(r.Collective, r.Algorithm)
		return r.withHint(algorithmFact, err)
	}
	statistic, statisticErr := choose(Facts{statisticFact: r.fact(statisticFact)}, statisticFact, "avg", "max")
	loop, loopErr := choose(r.facts, loopFact, "osu", "pico", imbLoop)
	r.Slowest, r.PICO = statistic == "max", loop == "pico"
	if err := cmp.Or(r.readMapping(), r.readKnobs(), statisticErr, loopErr); err != nil {
		return err
	}
	if version := imbVersion(r.facts[versionFact]); loop == imbLoop && r.Collective.ReducesAndScatters() && version.sizesAreBlocks() {
		if version == "" {
			r.notef(r.line, "the file does not name its version of Intel's benchmarks, so the size of %s is read as one rank's block, as since 2019", r.Benchmark())
		}
		r.sizeIsBlock = true
	}
	return nil
}

// addUpBlocks makes the size that of the whole vector.
func (r *reading) addUpBlocks() error {
	if !r.sizeIsBlock {
		return nil
	}
	if r.Bytes > sim.MaxBytes/sim.Bytes(r.Ranks) {
		return fmt.Errorf("%d blocks of %v are above the largest size, %v", r.Ranks, r.Bytes, sim.MaxBytes)
	}
	r.Bytes *= sim.Bytes(r.Ranks)
	return nil
}

// readJob reads the ranks, the nodes and the ranks per node. Any two of them will do.
func (r *reading) readJob() error {
	var errs [3]error
	r.Ranks, errs[0] = r.whole(ranksFact, 1, ranks.MaxRanks)
	r.Nodes, errs[1] = r.whole(nodesFact, 1, ranks.MaxRanks)
	r.RanksPerNode, errs[2] = r.whole(perNodeFact, 1, ranks.MaxRanks)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	r.Waiting = min(atoi(r.facts[waitingFact]), ranks.MaxRanks-r.Ranks)
	missing := []string{ranksFact, nodesFact, algorithmFact}
	if r.RanksPerNode > 0 && r.Ranks+r.Nodes > 0 {
		missing = missing[2:]
		r.Ranks = cmp.Or(r.Ranks, int(min(int64(r.Nodes)*int64(r.RanksPerNode), math.MaxInt32)))
		r.Nodes = cmp.Or(r.Nodes, ceilDiv(r.Ranks+r.Waiting, r.RanksPerNode))
	}
	if err := r.askFor("this "+r.Benchmark(), missing...); err != nil {
		return err
	}
	switch job := r.Ranks + r.Waiting; {
	case r.Ranks > ranks.MaxRanks:
		return errors.New("the job has more than the limit of " + strconv.Itoa(ranks.MaxRanks) + " ranks")
	case r.RanksPerNode > 0 && ceilDiv(job, r.RanksPerNode) > r.Nodes:
		return fmt.Errorf("%d ranks do not fit on %d nodes with %d on each; correct ranks, nodes or ranks-per-node", job, r.Nodes, r.RanksPerNode)
	case r.Nodes > job && r.cell(nodesFact) != "" && r.facts[mapByFact] == "":
		return fmt.Errorf("nodes: %d is more than the %d ranks; are the two columns swapped?", r.Nodes, job)
	}
	return nil
}

func (r *reading) readKnobs() error {
	if r.Algorithm == "" {
		return nil // Open MPI reads them only for an algorithm that is forced
	}
	if r.fact(segmentFact) != "" {
		size, err := r.bytes(segmentFact)
		if r.SegmentSize = (Knob[sim.Bytes]{size, true}); err != nil {
			return err
		}
	}
	for i, knob := range []*Knob[int32]{&r.Fanout, &r.Radix, &r.MaxRequests} {
		fact := []string{fanoutFact, radixFact, maxRequestsFact}[i]
		n, err := r.whole(fact, 0, math.MaxInt32)
		if *knob = (Knob[int32]{int32(n), r.facts[fact] != ""}); err != nil {
			return err
		}
	}
	return nil
}
