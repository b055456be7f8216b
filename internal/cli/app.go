package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/files/output"
	"github.com/collsim/collsim/internal/host/progress"
	"github.com/collsim/collsim/results/table"
)

// app is what all commands share. Results go to print or to outputFlags, and
// everything else to standard error.
type app struct {
	files   *input.Files  // all that the command reads
	outputs *output.Files // all that it writes
	stderr  *progress.Display
	warned  map[string]bool
}

// maxWarnings keeps a sweep's warnings from burying its results. JSON has them all.
const maxWarnings = 20

func newApp() *app {
	files := input.From(nil)
	return &app{files: files, outputs: output.Sparing(files), stderr: progress.NewDisplay(os.Stderr, isTerminal(os.Stderr)), warned: map[string]bool{}}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// style is that of standard output.
func (a *app) style() table.Style {
	return table.Style{Colour: os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout) && understandsColour()}
}

// understandsColour is false only in the old Windows console, which sets neither variable.
func understandsColour() bool { return os.Getenv("TERM") != "" || os.Getenv("WT_SESSION") != "" }

// print writes to standard output, and reports if that fails.
func (a *app) print(write func(io.Writer) error) error { return a.outputs.Write("", write) }

// say writes to standard error.
func (a *app) say(kind, text string) {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = table.Plain(lines[i])
	}
	fmt.Fprintf(a.stderr, "%s: %s\n", kind, strings.Join(lines, "\n"))
}

func (a *app) note(text string) { a.say("note", text) }

func (a *app) log(line string) { fmt.Fprintln(a.stderr, line) }

// warn says each text once.
func (a *app) warn(texts ...string) {
	for _, text := range texts {
		if a.warned[text] || len(a.warned) > maxWarnings {
			continue
		}
		if a.warned[text] = true; len(a.warned) > maxWarnings {
			text = "there are more warnings; --format json has them all"
		}
		a.say("warning", text)
	}
}
