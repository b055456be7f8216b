package calibrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// This file puts a row's ranks where the launcher put them.

// mostThreads is the most hardware threads that any processor has in a core.
const mostThreads = 8

// launched is a copy of the rows in which Nodes counts only the nodes whose ranks took part.
func launched(m *machine.Machine, rows []measured.Row) ([]measured.Row, error) {
	rows = slices.Clone(rows)
	for i := range rows {
		if err := launch(m, &rows[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", rows[i].Where, err)
		}
	}
	return rows, nil
}

func launch(m *machine.Machine, row *measured.Row) error {
	job := row.Setup
	job.Ranks += job.Waiting
	if perNode, cores := ranksPerNode(&job), m.Node.Cores(); m.Model == machine.Hierarchical && perNode > mostThreads*cores {
		return fmt.Errorf("a node would have %d ranks, but it has only %s; correct ranks, nodes or the machine's node", perNode, table.Plural(cores, "core"))
	}
	if row.Kind != measured.Collective {
		return nil
	}
	roomy := *m
	makeRoom(&roomy, ranksPerNode(&job))
	job.Nodes = min(job.Nodes, job.Ranks)
	if full := fullNode(roomy.Node, &job); full > 0 {
		job.Nodes = min(job.Nodes, ceilDiv(job.Ranks, full))
	}
	row.EmptyNodes, row.Nodes = row.Nodes-job.Nodes, job.Nodes
	if row.Waiting == 0 {
		return nil
	}
	return takeFirstRanks(&roomy, &job, &row.Setup)
}

// takeFirstRanks gives a row the places of a larger job's first ranks.
func takeFirstRanks(m *machine.Machine, job, row *measured.Setup) error {
	s := scenarios.Scenario{Library: job.Library, Machine: *m}
	placeAsMeasured(&s, job)
	placement, err := machine.Request{Ranks: job.Ranks, Nodes: s.Nodes, PerNode: s.RanksPerNode, MapBy: s.MapBy, Defaults: s.LibraryOrDefault().Mpirun}.Place(m.Node)
	if err != nil {
		return err
	}
	row.Nodes = 0
	for rank := range row.Ranks {
		row.Nodes = max(row.Nodes, int(placement.Address(rank).Node)+1)
	}
	row.RanksPerNode, row.Level = placement.RanksOn(0), placement.Level(0, 1)
	policy := placement.Policy()
	if policy.Span {
		policy.Span = false // RanksPerNode now has its effect
		row.MapBy = string(policy.Mapping())
	}
	return nil
}

// fullNode is how many ranks a node takes before the next gets any, or 0 if the nodes get equal shares.
func fullNode(node machine.Node, row *measured.Setup) int {
	policy, err := cmp.Or(row.Library, algorithms.Default()).Mpirun.Runtime.Policy(machine.Mapping(row.MapBy))
	switch {
	case err != nil: // the launch reports it
	case policy.PerResource > 0:
		return policy.PerNode(node)
	case policy.FillsNodes() && policy.Resource == machine.BySlot:
		return row.RanksPerNode
	case policy.FillsNodes():
		return cmp.Or(row.RanksPerNode, policy.PerNode(node))
	}
	return 0
}

// placeAsMeasured puts the ranks on all of a row's nodes.
func placeAsMeasured(s *scenarios.Scenario, row *measured.Setup) {
	if s.Nodes = row.Nodes; row.MapBy != string(machine.BySlot) { // that is in the library's default seats
		s.MapBy = machine.Mapping(row.MapBy)
	}
	if full := fullNode(s.Machine.Node, row); row.Nodes > 1 && full > 0 && ceilDiv(row.Ranks, full) == row.Nodes {
		s.RanksPerNode = full
	}
	if row.Waiting > 0 && row.Ranks == 2 && row.Nodes == 1 {
		// mpirun would seat a job of two ranks side by side, but these had the seats of a larger job.
		s.MapBy = [...]machine.Mapping{machine.ByCore, machine.ByL3, machine.ByNuma, machine.BySocket}[row.Level]
	}
}

// ranksPerNode is the least that the fullest node can have had.
func ranksPerNode(s *measured.Setup) int {
	switch {
	case s.Kind == measured.Collective:
		return max(ceilDiv(s.Ranks, s.Nodes), min(s.RanksPerNode, s.Ranks))
	case s.Level == machine.Network:
		return ceilDiv(2*s.Pairs, max(s.Nodes, 2))
	}
	return 2 * s.Pairs
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// makeRoom lets ranks beyond a node's cores share its L3 caches, as hardware threads do.
func makeRoom(m *machine.Machine, ranks int) {
	if ranks > m.Node.Cores() {
		m.Node = m.Node.Even()
	}
	if cores := m.Node.Cores(); ranks > cores {
		sharers := ceilDiv(ranks, cores/m.Node.CoresPerL3)
		m.Memory.CachePerCore = m.Memory.CachePerCore * sim.Bytes(m.Node.CoresPerL3) / sim.Bytes(sharers)
		m.Node.CoresPerL3 = sharers
	}
}

// placePairs puts senders and receivers as far apart as a level says. Inside a node,
// it shrinks the domains below that level, so that the senders just fill one.
func placePairs(node machine.Node, s *measured.Setup) (*machine.Placement, error) {
	if s.Level == machine.Network {
		request := machine.Request{Ranks: 2 * s.Pairs, Nodes: max(s.Nodes, 2), MapBy: machine.ByCore}
		if s.MapBy == string(machine.ByNode) {
			request.MapBy = machine.ByNode
		}
		return request.Place(node)
	}
	node, level := node.Even(), node.Innermost(s.Level)
	if node.CoresPerL3 = s.Pairs; level == machine.SameL3 {
		node.CoresPerL3 *= 2
	}
	if level > machine.SameNuma {
		node.L3PerNuma = 1
	}
	if level > machine.SameSocket {
		node.NumaPerSocket = 1
	}
	return machine.Place(node, 2*s.Pairs, 0, machine.ByCore)
}

// emptyNodesWarning is "" unless a mapping that fills nodes left some of a row's nodes empty.
func emptyNodesWarning(predictions []Prediction) string {
	i := slices.IndexFunc(predictions, func(p Prediction) bool { return p.EmptyNodes > 0 })
	if i < 0 {
		return ""
	}
	p := predictions[i]
	return fmt.Sprintf("%s: mapped by %s, the job's %s use only %d of its %d nodes. If a node took fewer ranks than it has cores, give --ranks-per-node",
		p.Where, p.MapBy, table.Plural(p.Ranks+p.Waiting, "rank"), p.Nodes, p.Nodes+p.EmptyNodes)
}
