package han_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/results"
)

func TestEachBugIsWarnedOfInItsVersions(t *testing.T) {
	const (
		inOrder, scattered = "map_by: core, ", "map_by: node, "
		all41              = "0 1 2 3 4 5 6 7 8"
	)
	for _, c := range []struct{ placement, step, versions string }{
		{scattered, "gather, algorithm: intra", all41},
		{scattered, "gather, algorithm: intra, in_place: true", all41 + " 5.0"},
		{inOrder, "gather, algorithm: intra, in_place: true", ""},
		{inOrder, "gather, algorithm: simple, in_place: true", all41},
		{scattered, "allgather", "0"},
		{scattered, "bcast", ""},
		{inOrder, "scatter, in_place: true, root: 1", "0"},
		{inOrder, "reduce, in_place: true, size: 128KiB", all41},
		{inOrder, "reduce, in_place: true, size: 64KiB", ""},
		{inOrder, "allreduce, in_place: true, size: 128KiB", "0 1 2 3 4 5"},
		{inOrder, "allreduce, size: 100KiB", "0 1 2 3 4 5"},
		{inOrder, "allreduce, size: 128KiB", ""},
	} {
		var warned []string
		for _, library := range algorithms.Libraries() {
			r := simulate(t, "library: "+library.Name+", ranks: 6, ranks_per_node: 3, mca: {coll_han_priority: 99}, "+c.placement+steps(c.step), "")
			if slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "as was intended") }) {
				warned = append(warned, strings.TrimPrefix(strings.TrimPrefix(library.Name, "openmpi-"), "4.1."))
			}
		}
		assert.Equal(t, c.versions, strings.Join(warned, " "), c.step)
	}
}

func TestAShortLastSegmentIsBroadcastAtFullLengthBefore416(t *testing.T) {
	// With 2 nodes of 2 ranks, a reduce and a bcast each send the data 3 times.
	for version, kib := range map[string]int{"4.1.5": 3*100 + 3*128, "4.1.6": 6 * 100} {
		keys := "library: openmpi-" + version + ", ranks: 4, ranks_per_node: 2, mca: {coll_han_priority: 99}, "
		assert.EqualValues(t, kib*1024, simulate(t, keys+steps("allreduce, size: 100KiB"), "").Steps[0].Bytes, version)
	}
}

func TestBlocksAreMixedUpIfThePlacesOrderTheNodesDifferently(t *testing.T) {
	// Colour 0 has world ranks 0 and 4 on one node, and 1 and 3 on the other.
	const keys = "library: openmpi-5.0, ranks: 8, ranks_per_node: 4, map_by: node, communicators: {c: {split: [0, 0, 1, 0, 0, 1, 1, 1]}}, "
	for step, want := range map[string]results.Check{
		"gather, root: 2": results.Wrong, "scatter, root: 2": results.Wrong,
		"gather, root: 1": results.OK, "bcast, root: 2": results.OK, "reduce, root: 2": results.OK, "allgather": results.OK,
	} {
		r, err := try(t, keys+steps(step+", comm: c"), "")
		require.NoError(t, err)
		assert.Equal(t, want, r.Steps[0].Check, step)
		if want == results.Wrong {
			assert.Contains(t, strings.Join(r.Warnings, ""), "mixes up the blocks")
		}
	}
}
