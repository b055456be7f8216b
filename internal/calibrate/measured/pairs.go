package measured

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim/machine"
)

// Limits on a point-to-point benchmark.
const (
	maxPairs  = 1024
	maxWindow = 4096
)

func (r *reading) readPairs(t *table) (err error) {
	subject := "this " + r.Benchmark() + " benchmark"
	if err := r.askFor(subject, levelFact); err != nil {
		return err
	}
	if r.Level, err = parseLevel(r.fact(levelFact)); err != nil {
		return r.withHint(levelFact, err)
	}
	if r.Pairs, err = r.whole(pairsFact, 1, maxPairs); err != nil {
		return err
	}
	// A flag for the ranks may be meant for other files, so it counts only where all ranks are known to pair up.
	allPair := slices.Contains(allRanksPair, programName(r.facts[benchmarkFact]))
	if hasOwnRanks := r.cell(ranksFact) != "" || t.stated[ranksFact] != ""; r.Pairs == 0 && (allPair || hasOwnRanks) {
		if err := r.askFor(subject, ranksFact); err != nil {
			return err
		}
		count, err := r.whole(ranksFact, 2, 2*maxPairs)
		if r.Pairs = count / 2; err != nil {
			return err
		}
	}
	if r.Pairs = max(r.Pairs, 1); r.Pairs > 1 && r.Kind == PingPong {
		r.Kind = ManyPingPongs
	}
	if r.IsStream() {
		r.Acknowledged = r.Kind == TwoStreams && programName(r.facts[benchmarkFact]) == "biband"
		if r.Window, err = r.whole(windowFact, 1, maxWindow); err != nil {
			return err
		}
	}
	if r.Level == machine.Network && (r.Pairs > 1 || r.facts[waitingFact] != "") {
		return r.readNodesOfPairs()
	}
	return nil
}

// readNodesOfPairs finds how many nodes the pairs were on, and so how many shared a NIC.
func (r *reading) readNodesOfPairs() error {
	nodes, nodesErr := r.whole(nodesFact, 1, ranks.MaxRanks)
	perNode, perNodeErr := r.whole(perNodeFact, 1, ranks.MaxRanks)
	if err := cmp.Or(nodesErr, perNodeErr, r.readMapping()); err != nil {
		return err
	}
	active, waiting, dealt := 2*r.Pairs, atoi(r.facts[waitingFact]), r.MapBy == string(machine.ByNode)
	if perNode == 0 && nodes > 0 && waiting > 0 {
		perNode = ceilDiv(active+waiting, nodes)
	}
	switch {
	case perNode > 0 && !dealt:
		nodes = ceilDiv(active, perNode)
	case nodes == 0 && waiting > 0 && !dealt:
		r.notef(r.line, "this table used only the first ranks of its job, which may have shared a node; give --nodes, and collsim will check")
		nodes = 2
	case nodes == 0 && r.cell(pairsFact) != "": // as the manual's layout says
		nodes = 2
	case nodes == 0 || nodes == 1 && r.cell(nodesFact) == "": // that flag is for other files
		r.notef(r.line, "the pairs are taken to be on 2 nodes, and to share their NICs; if the job had more, give --nodes")
		nodes = 2
	}
	if r.Nodes = min(nodes, active); r.Nodes == 1 || dealt && r.Pairs%r.Nodes == 0 {
		return skipped(fmt.Sprintf("with these nodes and --map-by %s, the two ranks of a pair were on one node, so the level is not network", r.MapBy))
	}
	if r.Pairs == 1 {
		r.Nodes, r.MapBy = 0, ""
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
