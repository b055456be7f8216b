package tune

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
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
	perNode := s.RanksPerNode
	if p.Nodes() > 1 {
		perNode = p.RanksOn(0)
	}
	if !p.Policy().FillsNodes() || perNode >= s.Machine.Node.Cores() {
		perNode = 0
	}
	flags, needsSlots := p.Policy().Flags(s.Machine.Node, perNode)
	if needsSlots {
		flags += fmt.Sprintf("%swith %d slots on each node", remark, perNode)
	}
	return flags
}

// remark starts a comment at the end of a command.
const remark = "  # "

// mpirunLines has a command for each mapping that was assumed. If there are
// several, each says which rank counts it is for.
func (r Result) mpirunLines(paths Paths, program string) []string {
	if !r.HasHanRules() {
		paths.Han = ""
	}
	var command strings.Builder
	command.WriteString("mpirun")
	for _, s := range paths.settings() {
		fmt.Fprintf(&command, " --mca %s %s", s.Name, s.Value)
	}
	var mappings []string
	ranksOf := map[string][]int{}
	for _, t := range r {
		for _, mapping := range t.Mappings {
			mappings, ranksOf[mapping] = lists.AppendNew(mappings, mapping), lists.AppendNew(ranksOf[mapping], t.Ranks)
		}
	}
	if len(mappings) == 0 { // results that an earlier version saved
		return []string{table.Plain(command.String() + program)}
	}
	var lines []string
	for _, mapping := range mappings {
		parts := strings.Split(mapping, remark)
		flags, remarks := parts[0], parts[1:]
		if len(mappings) > 1 {
			slices.Sort(ranksOf[mapping])
			remarks = append(remarks, "for ranks: "+strings.Trim(fmt.Sprint(ranksOf[mapping]), "[]"))
		}
		line := command.String() + " " + flags + program
		if len(remarks) > 0 {
			line += remark + strings.Join(remarks, "; ")
		}
		lines = append(lines, table.Plain(line))
	}
	return lines
}

// mappingOf also names the library if the series has several runtimes, as neither takes the other's flags.
func (s *series) mappingOf(t *trial) string {
	library := t.scenario.LibraryOrDefault()
	if !slices.ContainsFunc(s.libraries, func(other *coll.Library) bool { return other.Mpirun.Runtime != library.Mpirun.Runtime }) {
		return t.mapping
	}
	return t.mapping + remark + "under " + library.Name
}
