package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/scenarios"
)

const pins = "testdata/examples"

// TestExamples compares what each shipped example prints with its file in
// testdata/examples. Every example goes through run, and also through plan or
// tune if its comments name that command.
func TestExamples(t *testing.T) {
	for _, example := range scenarios.Examples() {
		t.Run(example.Name, func(t *testing.T) {
			t.Parallel()
			dir := emptyFolder(t)
			for _, file := range example.Files {
				require.NoError(t, os.WriteFile(filepath.Join(dir, file.Name), file.Text, 0o600))
			}
			name, text := example.Files[0].Name, string(example.Files[0].Text)

			ran := printedBy(t, dir, "run", name)
			assert.Equal(t, strings.Contains(text, "exit status 1"), ran.status != 0,
				"an example fails only if its comments say \"exit status 1\"\n%s", ran.stderr)
			got := ran.String() + timesOfCSV(t, dir, "run", name)
			if strings.Contains(text, "collsim plan "+name) {
				got += "\n" + printedBy(t, dir, "plan", name).String() + timesOfCSV(t, dir, "plan", name)
			}
			if strings.Contains(text, "collsim tune "+name) {
				got += "\n" + tuningOf(t, dir, name)
			}

			pin := filepath.Join(pins, example.Name+".txt")
			want, err := os.ReadFile(pin)
			if !*update {
				require.NoError(t, err, "the example has no pin; %s", howToUpdate)
			}
			compareOrUpdate(t, pin, string(want), got)
		})
	}
}

func TestEveryPinHasAnExample(t *testing.T) {
	files, err := os.ReadDir(pins)
	require.NoError(t, err)
	examples := scenarios.Examples()
	for _, file := range files {
		isItsExample := func(e scenarios.Example) bool { return e.Name+".txt" == file.Name() }
		assert.True(t, slices.ContainsFunc(examples, isItsExample), "%s pins no example; remove it", file.Name())
	}
}

// printed is all that a user sees of one command.
type printed struct {
	args           []string
	stdout, stderr string
	status         int
}

func printedBy(t *testing.T, dir string, args ...string) printed {
	var stdout, stderr strings.Builder
	command := commandIn(t, dir, "collsim", args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	status := statusOf(command.Run())
	return printed{args, portable(stdout.String(), dir), portable(stderr.String(), dir), status}
}

func (p printed) String() string {
	text := "$ collsim " + strings.Join(p.args, " ") + "\n" + p.stdout
	if p.stderr != "" {
		text += "-- stderr --\n" + p.stderr
	}
	return text + fmt.Sprintf("-- exit status %d --\n", p.status)
}

const timesHeading = "-- exact times --\n"

var keyOrTime = regexp.MustCompile(`^point\.|^step$|_us$`)

// timesOfCSV is a command's CSV, cut down to the times and the columns that tell the rows apart.
func timesOfCSV(t *testing.T, dir string, args ...string) string {
	whole := printedBy(t, dir, append(args, "--format", "csv")...)
	rows, err := csv.NewReader(strings.NewReader(whole.stdout)).ReadAll()
	require.NoError(t, err)
	require.NotEmpty(t, rows, whole.stderr)

	var text strings.Builder
	for _, row := range rows {
		var kept []string
		for i, column := range rows[0] {
			if keyOrTime.MatchString(column) {
				kept = append(kept, row[i])
			}
		}
		fmt.Fprintln(&text, strings.Join(kept, ","))
	}
	return timesHeading + text.String()
}

// tuningOf is tune's report, its rules, and the times of its JSON, since it has no CSV.
func tuningOf(t *testing.T, dir, name string) string {
	const rulesFile = "my.rules"
	report := printedBy(t, dir, "tune", name, "-o", rulesFile)
	rules, err := os.ReadFile(filepath.Join(dir, rulesFile))
	require.NoError(t, err, report.stderr)

	type choice struct {
		Latency json.Number `json:"latency_us"`
	}
	var document struct {
		Runs []struct {
			Tuning struct {
				Collective string
				Points     []struct {
					Size           int64
					Default, Tuned choice
				}
			}
		}
	}
	whole := printedBy(t, dir, "tune", name, "-o", rulesFile, "--format", "json")
	require.NoError(t, json.Unmarshal([]byte(whole.stdout), &document))

	var times strings.Builder
	fmt.Fprintln(&times, "collective,size,default_us,tuned_us")
	for _, run := range document.Runs {
		for _, p := range run.Tuning.Points {
			fmt.Fprintf(&times, "%s,%d,%s,%s\n", run.Tuning.Collective, p.Size, p.Default.Latency, p.Tuned.Latency)
		}
	}
	return fmt.Sprintf("%s-- %s --\n%s%s%s", report, rulesFile, rules, timesHeading, &times)
}
