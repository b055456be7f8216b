package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	namesItself = regexp.MustCompile(`^# ([\w-]+\.\w+)\n`)
	givesStatus = regexp.MustCompile(`# exits? (\d+)`)
)

// TestDocs runs each page's sh blocks in order, in an empty folder. A command
// must succeed, unless a comment after it says "# exits N". A block of another
// language that starts with "# NAME.EXT" is saved under that name.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the docs' commands need sh")
	}
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	readme, _ := filepath.Glob("../../README.md")
	for _, page := range append(pages, readme...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			dir := t.TempDir()
			for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
				if language, body := block[1], block[2]; language == "sh" {
					runBlock(t, dir, body)
				} else if name := namesItself.FindStringSubmatch(body); name != nil {
					require.NoError(t, os.WriteFile(filepath.Join(dir, name[1]), []byte(body), 0o600))
				}
			}
		})
	}
}

func runBlock(t *testing.T, dir, body string) {
	for line := range strings.Lines(strings.ReplaceAll(body, "\\\n", " ")) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		command := commandIn(t, dir, "sh", "-c", line)
		if rest, inClone := strings.CutPrefix(line, "go run ./cmd/collsim "); inClone {
			command.Dir, command.Args[2] = "../..", "collsim "+rest
		}
		require.True(t, strings.HasPrefix(command.Args[2], "collsim "), "%q is not a collsim command, so it belongs in a console block", line)
		want := 0
		if given := givesStatus.FindStringSubmatch(line); given != nil {
			want, _ = strconv.Atoi(given[1])
		}
		said, err := command.CombinedOutput()
		require.Equal(t, want, statusOf(err), "%s\n%s", line, said)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	listed := regexp.MustCompile(`(?m)^  (\S+) `)
	var check func(words ...string)
	check = func(words ...string) {
		help, err := commandIn(t, t.TempDir(), "collsim", append(words, "--help")...).Output()
		require.NoError(t, err)
		assert.Regexp(t, `Examples:\n(.+\n)*.*collsim `+strings.Join(words, " "), string(help))
		if _, rest, found := strings.Cut(string(help), "Available Commands:"); found {
			list, _, _ := strings.Cut(rest, "\n\n")
			for _, name := range listed.FindAllStringSubmatch(list, -1) {
				check(append(words[:len(words):len(words)], name[1])...)
			}
		}
	}
	check()
}
