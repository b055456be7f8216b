package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned/rules"
	"github.com/collsim/collsim/sim"
)

var classic, version2 = rules.Dialect{}, rules.Dialect{Version2: true}

const twoBands = `1 # collectives
7 # bcast
2
8 # ranks
2
0 1 0 0
0x400 2 3 64
64
1
0 6 0 0
`

func TestLookup(t *testing.T) {
	f := classic.Read(twoBands)
	require.Nil(t, f.Dropped)
	require.Empty(t, f.Misread)
	for _, c := range []struct{ ranks, size, line int }{{2, 0, 6}, {8, 1023, 6}, {63, 1024, 7}, {64, 1 << 20, 10}} {
		assert.Equal(t, c.line, f.Band(coll.Bcast, c.ranks).Rule(sim.Bytes(c.size)).Line, c)
	}
	assert.Equal(t, coll.Tuning{Fanout: 3, SegmentSize: 64}, f.Band(coll.Bcast, 8).Rule(2000).Tuning)
	assert.Nil(t, f.Band(coll.Reduce, 8))

	replaced := classic.Read("2  7 1 2 1 0 1 0 0  7 1 2 1 0 5 0 0")
	assert.Equal(t, 5, replaced.Band(coll.Bcast, 8).Rule(0).Algorithm)
	unsorted := classic.Read("1 7 1 2 3  0 1 0 0  100 2 0 0  50 3 0 0")
	assert.Equal(t, 1, unsorted.Band(coll.Bcast, 8).Rule(70).Algorithm)
	assert.Equal(t, 3, unsorted.Band(coll.Bcast, 8).Rule(100).Algorithm)
}

func TestFindings(t *testing.T) {
	const head = "1\n7\n1\n8\n"
	for _, c := range []struct{ text, dropped, misread string }{
		{"", "1 the file ends before the number of collectives", ""},
		{"23", "1 23 collectives are announced", ""},
		{"1\n22 1 1 1 0 1 0 0", "2 no collective has the id 22", ""},
		{head + "1\n8 1 0 0", "6 the first rule of a band must start at size 0", ""},
		{head + "2\n0 1 0 0", "6 the file ends before all of rule 2 of the 2 that line 5 announces", ""},
		{head + "1\n0 -1 0 0", "6 -1 is negative", ""},
		{head + "2\n0 1 0\n64 2 0 0", "7 the file ends", "6 a rule has 4 numbers and this line has 3"},
		{head + "1\n0 1 0 0\n64 2 0 0", "", "7 this looks like one more rule than the 1 that line 5 announces"},
		{head + "1\n0 1 0 0\n11\n1", "", "7 the counts above are used up"},
		{"1\n7\n2\n2\n2\n0 1 0 0\n4\n1\n0 2 0 0", "", "5 2 rules are announced and 1 follow, so line 7"},
		{head + "2\n0 1 0 0\n8k 2 0 0", "", `7 "8k" is read as 8`},
		{head + "2\n0 1 0 0\n0100 2 0 0", "", `7 "0100" is read as 64`},
		{head + "2\n0 1 0 0\n1,024 2 0", "", `7 "1,024" is read as 1 and 20`},
		{head + "1\n0 3 0 4294967297", "", "6 4294967297 does not fit in 32 bits, and is read as 1"},
		{"1 3 1 8 2\n0 3 0 0 4\n1024 2 0 0 4", "", "2 this is the newer five-column format"},
		{"rule-file-version-2\n1 3 1 8 1 0 3 0 0", "1 -2 is negative", "1 this is the newer five-column format"},
		{`{"rule_file_version": 3, "comm_size_min": 64}`, "1 no collective has the id 64", "1 this is the JSON format"},
		{"My rules\n1;7;1;8;1\n\"0\",\"1\",0,0 # 9\n", "", ""},
		{"1\n7\n1\n8\n1\n0\n1\n0\n0", "", ""},
	} {
		f := classic.Read(c.text)
		if assert.Equal(t, c.dropped != "", f.Dropped != nil, c) && f.Dropped != nil {
			assert.Contains(t, fmt.Sprint(*f.Dropped), "{"+c.dropped)
			assert.Nil(t, f.Band(coll.Bcast, 8))
		}
		assert.Equal(t, c.misread != "", f.Misread != nil, "%v: %v", c, f.Misread)
		assert.Contains(t, fmt.Sprint(f.Misread), c.misread)
	}
}

func TestVersion2(t *testing.T) {
	const head = "rule-file-version-2\n1\n3\n1\n8\n"
	f := version2.Read(head + "3\n0 4 0 0 8 # five\n64 4 0 0\n99 4 0 0\t0")
	require.Empty(t, f.Misread)
	assert.Equal(t, []rules.Rule{
		{Algorithm: 4, Tuning: coll.Tuning{MaxRequests: 8}, HasMaxRequests: true, Line: 7},
		{Size: 64, Algorithm: 4, Line: 8},
		{Size: 99, Algorithm: 4, HasMaxRequests: true, Line: 9},
	}, f.Band(coll.Alltoall, 8).Rules)

	for text, misread := range map[string]string{
		"# mine\n" + head + "1\n0 4 0 0 8": "at the very start of the file",
		"1 3 1 8 2\n0 3 0 0 4\n64 2 0 0 4": "2 this is the five-column format, which needs rule-file-version-2",
		head + "1\n0 4 0 0,8":              "7 the fifth number is not read",
		head + "2\n0 4 0\n64 2 0 0 1":      "7 a rule has 4 or 5 numbers and this line has 3",
		head + "1\n0 4 0 0 8\n64 2 0 0 8":  "8 this looks like one more rule",
		head + "1\n0 4 0 0 8k":             `7 "8k" is read as 8`,
	} {
		assert.Contains(t, fmt.Sprint(version2.Read(text).Misread), misread, text)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(twoBands)
	f.Add("rule-file-version-2\n1 3 1 8 2  0 3 0 0 4\n1024 2 0 0 4")
	f.Add("1 7 9223372036854775807 2 0x -+ 08")
	write := func(t *testing.T, file *rules.File) string {
		var text strings.Builder
		require.NoError(t, rules.Write(&text, file.Blocks, func(coll.Collective, int) string { return "name 1" }))
		return text.String()
	}
	f.Fuzz(func(t *testing.T, text string) {
		rules.ReadFiveColumn(text)
		version2.Read(text)
		if file := classic.Read(text); file.Dropped == nil && file.Misread == nil {
			written := write(t, file)
			again := classic.Read(written)
			assert.Nil(t, again.Dropped)
			assert.Empty(t, again.Misread)
			assert.Equal(t, written, write(t, again))
		}
	})
}
