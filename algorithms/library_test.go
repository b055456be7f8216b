package algorithms_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/batch"
	"github.com/collsim/collsim/scenarios/run"
)

// byLeaders is right however many ranks each node has, as every node has a rank 0.
var byLeaders = &coll.Algorithm{Collective: coll.Allreduce, Name: "by_leaders", Commutative: true, Run: func(c coll.Comm, a coll.Args) {
	split := c.SplitByNode()
	split.Node.Reduce(a.Send, a.Recv, a.Op, 0)
	if split.Node.Rank() == 0 {
		split.Across.Call(coll.Allreduce, coll.Args{Send: a.Recv, Recv: a.Recv, Op: a.Op, InPlace: true})
	}
	split.Node.Bcast(a.Recv, 0)
}}

// namesake has the name of one of tuned's algorithms.
var namesake = &coll.Algorithm{Collective: coll.Allreduce, Name: "ring", Run: byLeaders.Run}

func componentOf(name string, offered ...*coll.Algorithm) *coll.Component {
	bid := func(comm coll.Communicator) coll.Bid {
		if comm.OneNode {
			return coll.Decline("the ranks are all on one node")
		}
		return coll.Offer(35, coll.Serving(offered[0]))
	}
	return &coll.Component{Name: name, Algorithms: offered, Menu: &coll.Menu{}, Open: func(coll.Env) (coll.Query, error) { return bid, nil }}
}

func sweepWith(t *testing.T, keys string, components ...*coll.Component) []results.Run {
	t.Helper()
	mine := algorithms.Default().With("mine", components...)
	file, err := scenarios.Parse("s.yaml", "{library: mine, "+keys+"}", scenarios.Options{Libraries: []*coll.Library{mine}})
	require.NoError(t, err)
	document, _ := batch.Run(t.Context(), file, run.Options{})
	return document.Runs
}

func TestNestedCallsOnThePartsGiveTheRightData(t *testing.T) {
	runs := sweepWith(t, `steps: [{collective: allreduce, count: 50}], sweep: {ranks: [6, 10, 16], ranks_per_node: [1, 3, 4],
		map_by: [core, node], comm: [world, column], mca.coll_sm_priority: [0, 100], mca.coll_demo_priority: [-1, 90], iterations: [2]}`,
		componentOf("levels", byLeaders))
	require.Len(t, runs, 144)
	for _, r := range runs {
		require.Empty(t, r.Error, "%v", r.Point)
		assert.Equal(t, results.OK, r.Steps[0].Check, "%v", r.Point)
	}
}

func TestOtherComponentsServeTheParts(t *testing.T) {
	step := sweepWith(t, "ranks: 10, ranks_per_node: 4, mca: {coll_sm_priority: 100}, steps: [{collective: allreduce}]", componentOf("levels", byLeaders))[0].Steps[0]
	assert.Equal(t, "levels", step.Component)
	var nested []string
	for _, call := range step.Nested {
		nested = append(nested, call.Component+" "+call.Collective)
	}
	assert.ElementsMatch(t, []string{"sm reduce", "tuned allreduce", "sm bcast"}, nested)
	require.Len(t, step.ByLevel, 1, "sm sends no messages")
	assert.Equal(t, "network", step.ByLevel[0].Level)
}

func TestTwoComponentsThatSplitDoNotCallEachOtherForEver(t *testing.T) {
	step := sweepWith(t, "ranks: 8, ranks_per_node: 2, steps: [{collective: allreduce}]", componentOf("first", namesake), componentOf("second", byLeaders))[0].Steps[0]
	assert.Equal(t, "second", step.Component)
	assert.Equal(t, results.OK, step.Check)
}

func TestSplitNumbersUnevenNodes(t *testing.T) {
	var seen [7]string
	look := &coll.Algorithm{Collective: coll.Barrier, Name: "look", Run: func(c coll.Comm, _ coll.Args) {
		s := c.SplitByNode()
		inNode, across := s.Locate(c.Rank())
		assert.Equal(t, [2]int{s.Node.Rank(), s.Across.Rank()}, [2]int{inNode, across})
		seen[c.Rank()] = fmt.Sprintf("%d/%d %d/%d", inNode, s.Node.Size(), across, s.Across.Size())
	}}
	// The nodes have ranks 0, 3 and 6; 1 and 4; 2 and 5.
	sweepWith(t, "ranks: 7, ranks_per_node: 3, map_by: node, steps: [{collective: barrier}]", componentOf("levels", look))
	assert.Equal(t, [7]string{"0/3 0/3", "0/2 1/3", "0/2 2/3", "1/3 0/3", "1/2 1/3", "1/2 2/3", "2/3 0/1"}, seen)
}

func TestAStepFindsAnAlgorithmOnAnyMenu(t *testing.T) {
	for keys, want := range map[string]string{
		"algorithm: By-Leaders":                   "levels by_leaders",
		"algorithm: ring":                         "tuned ring",
		"algorithm: ring, component: levels":      "levels ring",
		"algorithm: 2":                            "tuned nonoverlapping",
		"algorithm: 2, component: levels":         "levels ring",
		"algorithm: 3, component: levels":         "its numbers are 1 to 2 (by_leaders, ring)",
		"algorithm: by_leader":                    `did you mean "by_leaders"`,
		"algorithm: by_leaders, component: basic": "algorithm by_leaders is levels's, so it cannot go with component basic",
		"algorithm: by_leaders, comm: row":        "levels cannot serve this step: the ranks are all on one node",
	} {
		r := sweepWith(t, "ranks: 4, ranks_per_node: 2, steps: [{collective: allreduce, count: 8, "+keys+"}]", componentOf("levels", byLeaders, namesake))[0]
		got := r.Error
		if got == "" {
			got = r.Steps[0].Component + " " + r.Steps[0].Algorithm
		}
		assert.Contains(t, got, want, keys)
	}
}

func TestAllHasTheAlgorithmsOfEachComponentThatBids(t *testing.T) {
	for perNode, want := range map[int]int{2: 8, 4: 7} { // the default, tuned's 6, and across nodes one more
		keys := fmt.Sprintf("ranks: 4, ranks_per_node: %d, steps: [{collective: allreduce}], sweep: {algorithm: all}", perNode)
		assert.Len(t, sweepWith(t, keys, componentOf("levels", byLeaders, namesake)), want)
	}
}

func TestAComponentMayReplaceOneThatIsNotModelled(t *testing.T) {
	r := sweepWith(t, "ranks: 4, ranks_per_node: 2, mca: {coll: 'hcoll,basic,self,libnbc'}, steps: [{collective: allreduce}]", componentOf("hcoll", byLeaders))[0]
	require.Empty(t, r.Error)
	assert.Equal(t, "hcoll", r.Steps[0].Component)
}

func TestLibrariesAreToldApartByName(t *testing.T) {
	const text = "{library: openmpi-9, ranks: 2, steps: [{collective: barrier}]}"
	_, err := scenarios.Parse("s.yaml", text, scenarios.Options{})
	assert.ErrorContains(t, err, `unknown library "openmpi-9"; choose one of openmpi-4.1.0, openmpi-4.1.1,`)
	_, err = scenarios.Parse("s.yaml", text, scenarios.Options{Libraries: []*coll.Library{algorithms.Default().With("openmpi-4.1.4")}})
	assert.ErrorContains(t, err, "two libraries are called openmpi-4.1.4")
}
