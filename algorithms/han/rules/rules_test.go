package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/han/rules"
	"github.com/collsim/collsim/sim"
)

var (
	five = new(han.OpenMPI50()).Dialect()
	four = new(han.OpenMPI410()).Dialect()
)

func ruleFor(f *rules.File, ranks int, size sim.Bytes) string {
	if _, rule := f.Find(coll.Bcast, coll.Unsplit, ranks, size); rule != nil {
		return strings.TrimSpace(rule.Component + " " + rule.Algorithm)
	}
	return ""
}

func TestTheLastEntryThatFitsCounts(t *testing.T) {
	f := five.Read(`2
		bcast 1 2 1 1 1 0 self
		7 2
		  global_communicator 2
		    1 1   1 basic
		    0x8 3 0 han @2   010 han @ intra [ 1 2 ]  100 tuned # a size is decimal
		  intra_node 0`)
	require.Nil(t, f.Dropped)
	assert.Equal(t, []string{"", "basic", "han simple", "han intra", "tuned"},
		[]string{ruleFor(f, 7, 0), ruleFor(f, 7, 500), ruleFor(f, 8, 9), ruleFor(f, 8, 10), ruleFor(f, 9, 100)})
	band, _ := f.Find(coll.Bcast, coll.WithinNode, 8, 0)
	assert.Nil(t, band)
}

func TestWhatMakesOpenMPIDropAFile(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "it ends where the number of collectives should be",
		"0":                                   "the number of collectives is 0",
		"2 bcast 0":                           "it ends where the name of a collective should be",
		"1 bcats 0":                           `did you mean "bcast"`,
		"1 22 0":                              `unknown collective "22"`,
		"1 bcast 1 3 0":                       `unknown level "3"`,
		"1 bcast 1 2 -1":                      "the number of bands is -1",
		"1 bcast 1 2 1 2 0":                   "the first band is for 2 ranks",
		"1 bcast 1 2 1 1 1 2 han":             "the first rule of a band is for size 2",
		"1 bcast 1 2 1 1 1 0 3":               "write tuned for 3",
		"1 bcast 1 2 1 1 2 0 han 8k han":      `unknown component "k"`,
		"1 bcast 1 2 1 1 1 0 han@simple":      `unknown component "han@simple"`,
		"1 bcast 1 2 1 1 1 0 han# no space":   `unknown component "han#"`,
		"1 bcast 1 2 1 1 1 0 han @3":          `unknown bcast algorithm "3"`,
		"1 alltoall 1 2 1 1 1 0 han @simple":  "han has no algorithms for alltoall",
		"1 bcast 1 2 1 1 99999999999 0 basic": "it ends where a size should be",
	} {
		f := five.Read(text)
		require.NotNil(t, f.Dropped, text)
		assert.Contains(t, f.Dropped.Text, want)
		assert.Empty(t, f.Blocks)
	}
	assert.Equal(t, 4, five.Read("1\n# bcast\nbcast 1\nlevel").Dropped.Line)
}

func TestWhatIsAcceptedButDoubtful(t *testing.T) {
	for text, want := range map[string]string{
		"1 bcast 1 2 1 1 1 0 han 8 tuned":          `"8" and all after it are ignored`,
		"2 bcast 0 7 0":                            "replaces the one before it",
		"1 bcast 2 2 0 2 0":                        "replace the ones before them",
		"1 bcast 1 2 3 1 0 8 0 4 0":                "sort the bands",
		"1 bcast 1 2 1 1 3 0 han 9 tuned 8 basic":  "sort the rules",
		"1 bcast 1 2 1 1 2 0 tuned @simple 8 self": `"@simple" is skipped`,
		"1 bcast 1 2 1 1 1 0 han [4096":            "ignores the segment sizes",
	} {
		f := five.Read(text)
		require.Nil(t, f.Dropped, text)
		require.Len(t, f.Doubts, 1, text)
		assert.Contains(t, f.Doubts[0].Text, want)
	}
}

func TestTheOlderDialectSkipsNames(t *testing.T) {
	f := four.Read("1 bcast 1 2 1 1 2 0 han @simple 8 tuned")
	assert.Equal(t, []string{"han", "tuned"}, []string{ruleFor(f, 2, 0), ruleFor(f, 2, 8)})
	f = four.Read("1 bcast 1 global_communicator 1 1 1 0 tuned")
	assert.Empty(t, ruleFor(f, 2, 0), "it takes the number of bands for the level")
	assert.Contains(t, f.Doubts[0].Text, `"global_communicator" is skipped`)
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	for algorithm, dialect := range map[string]rules.Dialect{"": four, han.Simple: five} {
		bands := []rules.Band{
			{Ranks: 1, Rules: []rules.Rule{{Component: "tuned"}}},
			{Ranks: 16, Rules: []rules.Rule{{Component: "basic"}, {Size: sim.MiB, Component: "han", Algorithm: algorithm}}},
		}
		var text strings.Builder
		require.NoError(t, rules.Write(&text, []rules.Block{{Collective: coll.Bcast, Levels: []rules.Section{{Level: coll.Unsplit, Bands: bands}}}}))
		f := dialect.Read(text.String())
		assert.Empty(t, f.Doubts)
		assert.Equal(t, []string{"tuned", "basic", strings.TrimSpace("han " + algorithm)},
			[]string{ruleFor(f, 15, sim.MiB), ruleFor(f, 16, sim.MiB-1), ruleFor(f, 16, sim.MiB)})
	}
}

func FuzzRead(f *testing.F) {
	f.Add("1 bcast 1 2 1 1 2 0 han @simple [ 1 -# ] \n 8 tuned")
	f.Fuzz(func(t *testing.T, text string) {
		for _, dialect := range []rules.Dialect{four, five} {
			if file := dialect.Read(text); file.Dropped != nil {
				assert.Positive(t, file.Dropped.Line)
			}
		}
	})
}
