package tune

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios/run"
)

func describePlacement(plan *run.Plan) string {
	s, p := plan.Scenario, plan.Placement
	text := fmt.Sprintf("%s on %s, %d to a node, mapped by %s", table.Plural(s.Ranks, "rank"), table.Plural(p.Nodes(), "node"),
		p.RanksOn(0), p.Policy().Mapping())
	if comm := s.Steps[0].Comm; comm != "" {
		text += ", in communicator " + comm
	}
	return text + ", on machine " + cmp.Or(s.Machine.Name, string(s.Machine.Model))
}

// mappingFlags asks mpirun for a plan's placement, on nodes that have a slot for each core.
func mappingFlags(plan *run.Plan) string {
	s, p := plan.Scenario, plan.Placement
	text := "--map-by " + string(p.Policy().Mapping())
	perNode := s.RanksPerNode
	if p.Nodes() > 1 {
		perNode = p.RanksOn(0)
	}
	if p.Policy().FillsNodes() && perNode > 0 && perNode < s.Machine.Node.Cores() {
		text += fmt.Sprintf(" --npernode %d", perNode)
	}
	return text
}

// mpirunLines has a command for each mapping that was assumed. If there are
// several, each says which rank counts it is for.
func (r Result) mpirunLines(path, program string) []string {
	var mappings []string
	ranksOf := map[string][]int{}
	for _, t := range r {
		for _, mapping := range t.Mappings {
			mappings, ranksOf[mapping] = lists.AppendNew(mappings, mapping), lists.AppendNew(ranksOf[mapping], t.Ranks)
		}
	}
	if len(mappings) == 0 { // results that an earlier version saved
		return []string{table.Plain("mpirun " + flags(path) + program)}
	}
	var lines []string
	for _, mapping := range mappings {
		line := "mpirun " + flags(path) + " " + mapping + program
		if len(mappings) > 1 {
			slices.Sort(ranksOf[mapping])
			line += "  # for ranks: " + strings.Trim(fmt.Sprint(ranksOf[mapping]), "[]")
		}
		lines = append(lines, table.Plain(line))
	}
	return lines
}
