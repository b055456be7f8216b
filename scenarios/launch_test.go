package scenarios_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim/machine"
)

// eightCores has four NUMA domains, each of two caches with one core.
const eightCores = "\nmachine: {node: {sockets: 2, numa_per_socket: 2, l3_per_numa: 2, cores_per_l3: 1}}\nsteps: [{collective: barrier}]"

func placementOf(t *testing.T, s *scenarios.Scenario) *machine.Placement {
	job, err := s.Launch(func(string) {}, func(string) {})
	require.NoError(t, err)
	return job.Placement
}

func TestRanksOnEachNode(t *testing.T) {
	for text, want := range map[string][]int{
		"ranks: 10":                               {8, 2},
		"ranks: 10\nnodes: 2":                     {5, 5},
		"ranks: 6\nnodes: 4":                      {2, 2, 1, 1},
		"ranks: 6\nnodes: 4\nranks_per_node: 2":   {2, 2, 1, 1},
		"ranks: 6\nnodes: 2\nranks_per_node: 4":   {4, 2},
		"ranks: 7\nnodes: 3\nmap_by: node":        {3, 2, 2},
		"ranks: 9\nnodes: 3\nmap_by: socket:span": {4, 3, 2},
		"ranks: 5\nmap_by: slot:PE=3":             {2, 2, 1},
		"ranks: 5\nmap_by: ppr:2:socket":          {4, 1},
		"nodes: 2":                                {8, 8},
		"nodes: 2\nranks_per_node: 3":             {3, 3},
		"nodes: 2\nmap_by: ppr:1:numa:PE=2":       {4, 4},
		"nodes: 2\nmap_by: socket:PE=3":           {2, 2},
	} {
		s, err := first(text + eightCores)
		require.NoError(t, err, text)
		p := placementOf(t, s)
		var got []int
		for node := range p.Nodes() {
			got = append(got, p.RanksOn(node))
		}
		assert.Equal(t, want, got, text)
	}
}

func TestPlacementsThatCannotBe(t *testing.T) {
	for text, want := range map[string]string{
		"ranks: 17\nnodes: 2":                             ":2:8: nodes is 2, but 17 ranks need 3 nodes",
		"ranks: 2\nnodes: 3":                              "each node needs a rank",
		"ranks: 8\nnodes: 4\nranks_per_node: 4":           "8 ranks fill only 2, as ranks_per_node puts 4 on each",
		"ranks: 5\nnodes: 4\nmap_by: ppr:2:node":          "5 ranks fill only 3",
		"nodes: 2\nranks_per_node: 3\nmap_by: ppr:2:node": "remove ranks_per_node",
		"nodes: 2\nranks_per_node: 9\nmap_by: numa":       ":2:17: ranks_per_node: 9 ranks per node do not fit",
		"nodes: 2\nmap_by: ppr:4:node:PE=3":               ":2:9: map_by: ppr:4:node:PE=3 runs out of cores",
		"nodes: 2\nmap_by: numa:PE=3":                     "one numa has only 2",
		"ranks: 4\nnodes: 2\nmap_by: numa:span":           "leave some of 2 nodes empty",
		"nodes: 1000000":                                  "more than the limit",
		"ranks: 4\nmap_by: sockett":                       `did you mean "socket"`,
		"ranks_per_node: 4":                               `"ranks" is missing`,
	} {
		_, err := first(text + eightCores)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestTheLibraryGivesTheDefaultMapping(t *testing.T) {
	s, err := first("ranks: 5" + eightCores)
	require.NoError(t, err)
	caches := func() (all []int32) {
		for rank := range s.Ranks {
			_, seat := placementOf(t, s).Locate(rank)
			all = append(all, seat.L3)
		}
		return all
	}
	s.Library = algorithms.Default().With("other")
	assert.Equal(t, []int32{0, 2, 4, 6, 1}, caches())
	s.Library.Mpirun.MapBy = machine.BySocket
	assert.Equal(t, []int32{0, 4, 2, 6, 1}, caches())
	s.Ranks = 2
	assert.Equal(t, []int32{0, 1}, caches())
}
