package rulecheck_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/command/rulecheck"
	"github.com/collsim/collsim/results/table"
)

func findings(r *rulecheck.Report) string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, fmt.Sprintf("%d %s", f.Line, f.Kind))
	}
	return strings.Join(all, ", ")
}

func TestFindings(t *testing.T) {
	// A slash stands for a new line.
	for text, want := range map[string]string{
		"1 7 1 2 2/0 6 0 0/64 3 0 1024":           "",
		"1 7 1 2 1/0 10 0 0":                      "2 aborts",
		"1 6 1 2 1/0 5 0 0":                       "2 aborts", // two_proc, for any ranks
		"1/6/2/2/1/0 5 0 0/3/1/0 4 0 0":           "",
		"1 2 1 2 1/0 4 0 0":                       "2 unsafe",
		"1 11 1 2 2/0 6 0 0/8 7 0 0":              "",
		"1 6 1 2 2/0 3 0 0/8 4 0 0":               "3 unused",
		"1/10 1 2 1 0 1 0 0":                      "2 unused",
		"2/7 1 2 1 0 1 0 0/7 1 2 1 0 6 0 0":       "2 unused",
		"1 7 1 2 3/0 6 0 0/64 1 0 0/32 5 0 0":     "4 misread",
		"1 7 3/2 1 0 1 0 0/9 1 0 6 0 0/4 0":       "4 misread",
		"1/7/1/64 # comm size 8/1/0 1 0 4096":     "4 note, 4 note, 6 note",
		"1 3 1 2 2/0 3 0 0 4/1024 2 0 0 4":        "2 misread, 2 aborts",
		"1/7/2/2/2/0 1 0 0/4/2/8 6 0 0/64 5 0 0/": "5 misread, 9 misread, 9 misread",
	} {
		report, err := rulecheck.Check(algorithms.Default(), "f", strings.ReplaceAll(text, "/", "\n"), false)
		require.NoError(t, err)
		assert.Equal(t, want, findings(report), "%s: %v", text, report.Findings)
	}
}

func TestFindingsWithHan(t *testing.T) {
	for text, want := range map[string][2]string{ // in 4.1.4 and 5.0
		"1/7 1 2 1/0 6 0 0":                     {"", "2 note"}, // han bypasses it
		"1/7 1 2 1/0 0 0 0":                     {"", ""},
		"1/3 1 2 1/0 2 0 0":                     {"", ""},
		"1/1 1 2 1/0 6 0 0":                     {"3 aborts", ""}, // sparbit
		"1/0 1 2 1/0 7 0 0":                     {"3 aborts", "2 note, 3 unsafe"},
		"1 bcast 1 2 1 1 2 0 han 64 tuned":      {"1 note", ""},
		"1 bcast 1 2 1 1 2/0 han @simple/8 han": {"1 note, 2 misread", ""},
		"1 bcast 1 2 1 4 1/0 tuned":             {"1 dropped", "1 dropped"},
		"1 bcast 1 2 1 1 2/0 sm/0 tuned":        {"1 note, 2 unused, 3 misread", "2 unused, 3 misread"},
		"1 bcast 1/0 1 1 1/0 sm":                {"1 note, 2 unused", ""},
		"1 alltoall 1/2 1 1 1/0 tuned":          {"1 note, 2 unused", "2 unused"},
		"1 allreduce 1 2 1 1 1/0 tuned":         {"1 note, 2 aborts", ""},
	} {
		for i, name := range []string{"openmpi-4.1.4", "openmpi-5.0"} {
			library, err := algorithms.Find(name)
			require.NoError(t, err)
			report, err := rulecheck.Check(library, "f", strings.ReplaceAll(text, "/", "\n"), false)
			require.NoError(t, err)
			assert.Equal(t, want[i], findings(report), "%s in %s: %v", text, name, report.Findings)
		}
	}
}

func TestEncodingsThatOpenMPIMisreads(t *testing.T) {
	const clean = "1 # collectives\n7 1 2 2\n0 6 0 0\n64 3 0 0\n"
	for text, faults := range map[string]int{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"):     0,
		strings.ReplaceAll(clean, "\n", "\r"):                  1,
		"\xff\xfe" + strings.ReplaceAll(clean, "", "\x00")[1:]: 1, // UTF-16
	} {
		path := filepath.Join(t.TempDir(), "rules")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		report, err := rulecheck.CheckFile(algorithms.Default(), nil, path, false)
		require.NoError(t, err)
		assert.Len(t, report.Rows, 2)
		assert.Equal(t, faults, report.Faults(), "%q", text)
	}
}

func TestAByteOrderMarkHidesTheVersionLine(t *testing.T) {
	library, err := algorithms.Find("openmpi-4.1.8")
	require.NoError(t, err)
	for start, dropped := range map[string]bool{"": false, "\ufeff": true} {
		files := fstest.MapFS{"f": {Data: []byte(start + "rule-file-version-2\r\n1 3 1 2 1\r\n0 4 0 0 8\r\n")}}
		report, err := rulecheck.CheckFile(library, files, "f", false)
		require.NoError(t, err)
		assert.Equal(t, dropped, report.Dropped)
		assert.Equal(t, dropped, report.Faults() > 0)
		assert.EqualValues(t, 8, report.Rows[0].MaxRequests)
	}
}

const jsonRules = `{"rule_file_version": 3, "collectives": {"bcast": [
  {"comm_size_min": 4, "comm_size_max": "inf", "rules": [
    {"msg_size_max": 99, "alg": "chain", "faninout": 2},
    {"msg_size_min": 100, "alg": 6},]}]}}`

func TestJSON(t *testing.T) {
	report, err := rulecheck.Check(algorithms.Default(), "f", jsonRules, false)
	require.NoError(t, err)
	assert.True(t, report.Dropped)
	assert.Equal(t, []rulecheck.Row{
		{Line: 3, Collective: "bcast", Ranks: 4, SizeBelow: 100, SizeMeans: "a message", Number: 2, Algorithm: "chain", Fanout: 2},
		{Line: 4, Collective: "bcast", Ranks: 4, Size: 100, SizeMeans: "a message", Number: 6, Algorithm: "binomial"},
	}, report.Rows)
	_, err = rulecheck.Check(algorithms.Default(), "f", `{"type": "object"}`, false)
	require.ErrorContains(t, err, "not a rules file")
}

func TestRealFiles(t *testing.T) {
	check := func(name string) (*rulecheck.Report, error) {
		text, err := os.ReadFile(filepath.Join("../../../../shared/formats/rules", name))
		if err != nil {
			t.Skip("the samples in ../shared are not here")
		}
		return rulecheck.Check(algorithms.Default(), name, string(text), false)
	}
	for _, c := range []struct {
		name, findings string
		rules          int
		last           string // collective, ranks, size and algorithm
	}{
		{"classic-all-sizes.rules", "", 1, "alltoall 0 0 3"},
		{"classic-misleading-comments.rules", "4 note, 4 note", 2, "alltoall 64 8192 2"},
		{"classic-two-comm-sizes.rules", "", 5, "alltoall 8 524288 2"},
		{"classic-nine-collectives.rules", "", 9, "scatter 2 0 0"},
		{"classic-malformed-generated.rules", "5 misread, 18 misread, 24 dropped", 14, "allgather 128 0 0"},
		{"classic-v2-max-requests.rules", "1 misread, 1 dropped", 14, "alltoall 64 2621440000 0"},
		{"v3-trailing-comma.json", "1 note, 1 misread, 9 dropped", 2, "allreduce 64 512000 3"},
	} {
		report, err := check(c.name)
		require.NoError(t, err)
		assert.Equal(t, c.findings, findings(report), c.name)
		require.Len(t, report.Rows, c.rules, c.name)
		last := report.Rows[c.rules-1]
		assert.Equal(t, c.last, fmt.Sprintf("%s %d %d %d", last.Collective, last.Ranks, last.Size, last.Number), c.name)
	}
	_, err := check("v3-schema.json")
	require.ErrorContains(t, err, "not a rules file")
}

func FuzzCheck(f *testing.F) {
	f.Add(jsonRules)
	f.Add("1 7 2 2147483647 1 0 2 99 1 4294967295 1 0 7 0 0")
	f.Fuzz(func(t *testing.T, text string) {
		if report, err := rulecheck.Check(algorithms.Default(), "f", text, false); err == nil {
			report.Write(io.Discard, table.Style{})
			assert.True(t, !report.Dropped || report.Faults() > 0)
		}
	})
}
