package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^(<!-- depends on the host: [^\n]+ -->\n+)? *```([^\n]*)\n(.*?)^ *```$")
	namesItself = regexp.MustCompile(`^# ([\w-]+\.\w+)\n`)
	givesStatus = regexp.MustCompile(`# exits? (\d+)`)
	// prompted is a command after "$ ", and the lines up to the next one.
	prompted = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*\n)((?:(?:[^$\n].*|\$\S.*)?\n)*)`)
	// onlyCommands is a console block that has no prompts and no output.
	onlyCommands = regexp.MustCompile(`^((collsim|go) (.*\\\n)*.*\n)+$`)
)

// sourceLanguages are those of the blocks that a reader writes.
var sourceLanguages = []string{"go", "ini", "python", "yaml"}

// TestDocs follows each page from top to bottom, in an empty folder.
//
//   - The commands of an sh block are run. Each must succeed, unless a comment after it says "# exits N".
//   - In a console block, each "$ collsim …" is run too, and must print the lines below it. Other commands are not run.
//   - A block that starts with "# NAME.EXT" is saved under that name.
//   - Any other block, unless it is source code, must be what the sh block before it prints.
//
// Output is stdout and stderr together, and a line with only "…" stands for
// any lines. A block below "<!-- depends on the host: WHY -->" is left alone.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the docs' commands need sh")
	}
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			r := reader{t: t, dir: emptyFolder(t)}
			compareOrUpdate(t, page, string(text), fencedBlock.ReplaceAllStringFunc(string(text), r.follow))
		})
	}
}

// reader does what one page says.
type reader struct {
	t   *testing.T
	dir string
	// printed is the output of the block before, if that was an sh block.
	printed string
}

// follow carries out a block, and returns it with the output that it should show.
func (r *reader) follow(block string) string {
	parts := fencedBlock.FindStringSubmatch(block)
	dependsOnHost, language, body := parts[1] != "", parts[2], parts[3]
	printed, fresh := r.printed, body
	r.printed = ""
	switch name := namesItself.FindStringSubmatch(body); {
	case dependsOnHost:
	case language == "sh":
		r.printed = r.run(body)
	case language == "console":
		fresh = r.followConsole(body)
	case name != nil:
		require.NoError(r.t, os.WriteFile(filepath.Join(r.dir, name[1]), []byte(body), 0o600))
	case slices.Contains(sourceLanguages, language):
	case printed == "":
		r.untied(body)
	default:
		fresh = r.refresh(body, printed)
	}
	start := strings.LastIndex(block, "\n"+body) + 1
	return block[:start] + fresh + block[start+len(body):]
}

func (r *reader) followConsole(body string) string {
	if !strings.HasPrefix(body, "$ ") {
		if !onlyCommands.MatchString(body) {
			r.untied(body)
		}
		return body
	}
	return prompted.ReplaceAllStringFunc(body, func(exchange string) string {
		parts := prompted.FindStringSubmatch(exchange)
		command, shown := parts[1], parts[2]
		if strings.HasPrefix(command, "collsim ") {
			return "$ " + command + r.refresh(shown, r.run(command))
		}
		if shown != "" {
			r.untied(shown)
		}
		return exchange
	})
}

func (r *reader) untied(output string) {
	r.t.Errorf("no command that this test runs prints these lines; "+
		"put them after an sh block, or below \"$ collsim …\" in a console block:\n%s", output)
}

func (r *reader) refresh(shown, printed string) string {
	fresh, found := excerpt(shown, printed)
	if !found {
		r.t.Errorf("correct this excerpt by hand:\n%s\nNothing like it is in the output:\n%s", shown, printed)
		return shown
	}
	return fresh
}

// run returns what the commands print.
func (r *reader) run(commands string) string {
	var printed strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(commands, "\\\n", " ")) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		command := commandIn(r.t, r.dir, "sh", "-c", line)
		if rest, inClone := strings.CutPrefix(line, "go run ./cmd/collsim "); inClone {
			command.Dir, command.Args[2] = "../..", "collsim "+rest
		}
		require.True(r.t, strings.HasPrefix(command.Args[2], "collsim "), "%q is not a collsim command, so it belongs in a console block", line)
		require.NotContains(r.t, strings.Fields(line), "submit", "this could reach a real cluster; mark its block as depending on the host")
		want := 0
		if given := givesStatus.FindStringSubmatch(line); given != nil {
			want, _ = strconv.Atoi(given[1])
		}
		said, err := command.CombinedOutput()
		require.Equal(r.t, want, statusOf(err), "%s\n%s", line, said)
		printed.Write(said)
	}
	return portable(printed.String(), r.dir)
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
