package scenarios_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim/machine"
)

const oneStep = "\nsteps: [{collective: bcast, size: 8KiB, algorithm: basic_linear}]"

func TestMCASettingsPlaceRanks(t *testing.T) {
	const byNode = "mca: {rmaps_base_mapping_policy: node}"
	for _, test := range []struct{ keys, set, want string }{
		{keys: byNode, want: "128 node 0 []"},
		{keys: "mca_file: site.conf", want: "8 ppr:2:socket 0 []"},
		{keys: "mca: {orte_rmaps_base_schedule_policy: SOCKET}", want: "128 socket 0 []"},
		{keys: "mca: {rmaps_base_bynode: 1, rmaps_base_bycore: 0}", want: "128 node 0 []"},
		{keys: "mca: {rmaps_ppr_pattern: '3:node'}", want: "6 ppr:3:node 0 []"},
		{keys: "mca: {rmaps_base_pernode: true}", want: "2 ppr:1:node 0 []"},
		{keys: "mca: {rmaps_ppr_n_pernode: 4, rmaps_base_cpus_per_rank: 8}", want: "8 ppr:4:node:PE=8 0 []"},
		{keys: "mca: {rmaps_base_cpus_per_proc: 16}", want: "8 numa:PE=16 0 []"},
		{keys: "map_by: socket\nmca: {rmaps_base_cpus_per_proc: 16}", want: "8 socket:PE=16 0 []"},
		{keys: "map_by: core\nmca: {rmaps_base_n_persocket: 3}", want: "12 core 6 []"},
		{keys: "map_by: core\n" + byNode, want: "128 core 0 [s.yaml:3: rmaps_base_mapping_policy has no effect, as map_by wins over it]"},
		{keys: "library: openmpi-5.0\nmca: {rmaps_default_mapping_policy: 'package:PE=12'}", want: "8 socket:PE=12 0 []"},
		{keys: "library: openmpi-5.0\n" + byNode, want: "128  0 [s.yaml:3: rmaps_base_mapping_policy has no effect in Open MPI 5.0, which takes its mapping from rmaps_default_mapping_policy]"},
		{keys: "mca: {mapby: node}", want: "128  0 [s.yaml:2: mapby has no effect in Open MPI 4.1.4, which takes its mapping from rmaps_base_mapping_policy]"},
		{keys: "library: openmpi-5.0\nmap_by: slot:PE=20", want: "4 slot:PE=20 0 []"},
		{keys: "map_by: core", set: "mca.rmaps_base_mapping_policy=[node,slot]", want: "128 node 0 []"},
	} {
		file, err := scenarios.Parse("s.yaml", "nodes: 2\n"+test.keys+oneStep, scenarios.Options{
			Overrides: simtest.Set(strings.Fields(test.set)...),
			FS:        fstest.MapFS{"site.conf": {Data: []byte("rmaps_base_mapping_policy = ppr:2:socket")}},
		})
		require.NoError(t, err, test.keys)
		s, err := file.Scenario(0)
		require.NoError(t, err, test.keys)
		assert.Equal(t, test.want, fmt.Sprintf("%d %s %d %v", s.Ranks, s.MapBy, s.RanksPerNode, s.Warnings), test.keys)
		assert.Empty(t, s.MCA)
	}
}

func TestMCASettingsMoveTheEagerLimit(t *testing.T) {
	const twoNodes = "nodes: 2\n"
	for keys, want := range map[string]struct {
		rendezvous int64
		warning    string
	}{
		"machine: tcp-10g": {rendezvous: 1},
		"machine: tcp-10g\nmca: {btl_vader_eager_limit: 16k}":                       {},
		"machine: tcp-10g\nmca: {btl_vader_rndv_eager_limit: 16k}":                  {1, "skipped"},
		"machine: tcp-10g\nmca: {btl_sm_eager_limit: 16k}":                          {1, "skipped"},
		"library: openmpi-5.0\nmachine: tcp-10g\nmca: {btl_sm_eager_limit: 16k}":    {},
		"library: openmpi-5.0\nmachine: tcp-10g\nmca: {btl_vader_eager_limit: 16k}": {},
		twoNodes + "machine: tcp-10g\nmca: {pml: ob1}":                              {},
		twoNodes + "machine: tcp-10g\nmca: {btl_tcp_eager_limit: 8k}":               {rendezvous: 1},
		"mca: {btl_vader_eager_limit: 1k}":                                          {0, "has no effect, as the machine's shared_memory.transport is ucx"},
		"mca: {pml: ^ucx}":                                                          {1, "limits of vader inside a node and of tcp between"},
		"mca: {pml: ob1, btl_vader_eager_limit: 16k}":                               {0, "limits of vader"},
		"mca: {pml: ob1, btl: [self, vader, openib]}":                               {1, "limits of vader inside a node and of ucx between"},
		"mca: {pml: [ucx, ob1]}":                                                    {},
		"machine: tcp-10g\nmca: {pml: ucx}":                                         {0, "limits of ucx inside a node and of ucx between"},
		"mca: {pml: obl}":                                                           {0, "allows none of"},
	} {
		s, err := first("ranks: 2\n" + keys + oneStep)
		require.NoError(t, err, keys)
		r, err := run.Run(t.Context(), s, run.Options{})
		require.NoError(t, err, keys)
		assert.Equal(t, want.rendezvous, r.Steps[0].Rendezvous, keys)
		assert.Contains(t, strings.Join(r.Warnings, "\n"), want.warning, keys)
		assert.Equal(t, want.warning == "", len(r.Warnings) == 0, "%s: %v", keys, r.Warnings)
	}
}

func TestAnEagerLimitHoldsForBothKindsOfSend(t *testing.T) {
	s, err := first("ranks: 2\nmachine: tcp-10g\nmca: {btl_tcp_eager_limit: 8k}" + oneStep)
	require.NoError(t, err)
	assert.Equal(t, machine.Protocol{Transport: machine.TCP, RendezvousFrom: 8192, BlockingRendezvousFrom: 8192}, s.Machine.Network.Protocol)
}

func TestBadMCASettingsAreNamed(t *testing.T) {
	for settings, want := range map[string]string{
		"rmaps_base_mapping_policy: sockt":                        `s.yaml:2: rmaps_base_mapping_policy: unknown mapping "sockt"`,
		"rmaps_base_mapping_policy: socket, rmaps_base_bynode: 1": "rmaps_base_bynode and rmaps_base_mapping_policy ask for different mappings",
		"rmaps_base_n_pernode: 65":                                "rmaps_base_n_pernode: 65 ranks per node do not fit",
		"btl_tcp_eager_limit: 55":                                 "btl_tcp_eager_limit is 55, but Open MPI needs at least 56",
		"btl_tcp_eager_limit: big":                                `btl_tcp_eager_limit: "big" is not a whole number`,
		"btl_tcp_eager_limit: ''":                                 "btl_tcp_eager_limit: it has no value",
	} {
		_, err := first("nodes: 2\nmca: {" + settings + "}" + oneStep)
		assert.ErrorContains(t, err, want)
	}
}
