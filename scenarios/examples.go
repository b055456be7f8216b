package scenarios

import (
	"cmp"
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// shipped has the examples. The one that the README starts with lies beside this file.
//
//go:embed allreduce.yaml examples/*.yaml examples/*.star
var shipped embed.FS

// Example is a scenario that comes with collsim. It starts with a comment that says what it shows.
type Example struct {
	// Name is that of its file, without ".yaml". Title is the name inside it.
	Name, Title string
	// Files are the scenario, and then the scripts that it names.
	Files []ExampleFile
}

// ExampleFile is a scenario or a script.
type ExampleFile struct {
	Name string
	Text []byte
}

// Examples has the lessons in their order, and then the rest by name.
func Examples() []Example {
	title, script := regexp.MustCompile(`(?m)^name: *"?(.*?)"?\s*$`), regexp.MustCompile(`[\w-]+\.star`)
	var lessons, others []Example
	paths, _ := fs.Glob(shipped, "examples/*.yaml") // the pattern is valid
	for _, file := range append(paths, "allreduce.yaml") {
		scenario := readShipped(file)
		e := Example{Name: strings.TrimSuffix(scenario.Name, ".yaml"), Files: []ExampleFile{scenario}}
		scripts := script.FindAllString(string(scenario.Text), -1)
		slices.Sort(scripts)
		for _, name := range slices.Compact(scripts) {
			e.Files = append(e.Files, readShipped(path.Join(path.Dir(file), name)))
		}
		if found := title.FindSubmatch(scenario.Text); found != nil {
			e.Title = string(found[1])
		}
		if strings.HasPrefix(e.Title, "Lesson ") {
			lessons = append(lessons, e)
		} else {
			others = append(others, e)
		}
	}
	slices.SortFunc(lessons, func(a, b Example) int { return cmp.Compare(a.Title, b.Title) })
	slices.SortFunc(others, func(a, b Example) int { return cmp.Compare(a.Name, b.Name) })
	return append(lessons, others...)
}

func readShipped(file string) ExampleFile {
	text, _ := shipped.ReadFile(file) // a test runs every example, and would miss the file
	return ExampleFile{path.Base(file), text}
}
