package tuned_test

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/conformance/openmpi"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

func TestParametersAreOpenMPIs(t *testing.T) {
	for name, find := range map[string]func(context.Context) (openmpi.Installation, error){"4.1": openmpi.System, "5.0": openmpi.Five} {
		t.Run(name, func(t *testing.T) {
			installed, err := find(t.Context())
			if err != nil {
				t.Skip(err)
			}
			library, err := algorithms.Recognize(installed.Version)
			require.NoError(t, err)
			listing, err := installed.Command(t.Context(), "ompi_info", "--all", "--parsable").Output()
			require.NoError(t, err)
			compareParameters(t, library, string(listing))
		})
	}
}

func compareParameters(t *testing.T, library *coll.Library, listing string) {
	var all []mca.Setting
	want, got := map[string]string{}, map[string]string{}
	for line := range strings.Lines(listing) {
		// mca:coll:COMPONENT:param:NAME:value:VALUE
		f := strings.Split(strings.TrimSpace(line), ":")
		if len(f) == 7 && f[1] == "coll" && f[3] == "param" && f[5] == "value" {
			if all = append(all, mca.Setting{Name: f[4], Value: f[6]}); f[2] == "tuned" {
				want[f[4]] = f[6]
			}
		}
	}
	for _, p := range library.Component("tuned").Parameters {
		got[p.Name] = p.Default
	}
	assert.Equal(t, want, got)
	_, err := mca.Resolve(library.Parameters(), all)
	require.NoError(t, err, "every real parameter is accepted")
}

func TestNumber(t *testing.T) {
	menu := tuned.OpenMPI41().Menu
	for name, want := range map[string]int{"6": 6, "In_Order_Binary": 6, "in-order_binary": 6, "ignore": 0, "default": 0} {
		got, err := menu.Number(coll.Reduce, name)
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
	number, _ := menu.Number(coll.Allgatherv, "default")
	assert.Equal(t, 1, number)
	_, err := menu.Number(coll.Reduce, "8")
	require.ErrorContains(t, err, "numbers are 1 to 7")
	_, err = menu.Number(coll.Reduce, "binomal")
	require.ErrorContains(t, err, `did you mean "binomial"`)
}

func TestRuleSizeOverflowsAsInOpenMPI(t *testing.T) {
	size := func(k coll.Collective, count int64) sim.Bytes {
		return tuned.RuleMeasure(k).Of(coll.Shape{Ranks: 1024, Count: count, Type: data.Int32})
	}
	assert.Equal(t, 4*sim.GiB, size(coll.Gather, 1<<20))
	assert.Equal(t, sim.Bytes(math.MaxInt64), size(coll.Gather, 1<<21))
	assert.Equal(t, sim.Bytes(0), size(coll.Gather, 1<<22))
	assert.Equal(t, 16*sim.GiB, size(coll.Allgather, 1<<22))
}
