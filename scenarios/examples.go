package scenarios

import (
	"cmp"
	"embed"
	"regexp"
	"slices"
	"strings"
)

// Examples are the shipped scenarios, and the files that they name. Each starts
// with a comment that says what it shows.
//
//go:embed *.yaml *.star
var Examples embed.FS

// Example describes one of the Examples.
type Example struct {
	// Name is that of its file, without ".yaml". Title is the name inside it.
	Name, Title string
	// Files are the scenario, and then the scripts that it names.
	Files []string
}

// ListExamples has the lessons in their order, and then the rest by name.
func ListExamples() []Example {
	title, script := regexp.MustCompile(`(?m)^name: *"?(.*?)"?\s*$`), regexp.MustCompile(`[\w-]+\.star`)
	var lessons, others []Example
	files, _ := Examples.ReadDir(".") // they are embedded, so they can be read
	for _, file := range files {
		name, isScenario := strings.CutSuffix(file.Name(), ".yaml")
		if !isScenario {
			continue
		}
		text, _ := Examples.ReadFile(file.Name())
		scripts := slices.Compact(slices.Sorted(slices.Values(script.FindAllString(string(text), -1))))
		e := Example{Name: name, Files: append([]string{file.Name()}, scripts...)}
		if found := title.FindSubmatch(text); found != nil {
			e.Title = string(found[1])
		}
		if strings.HasPrefix(e.Title, "Lesson ") {
			lessons = append(lessons, e)
		} else {
			others = append(others, e)
		}
	}
	slices.SortFunc(lessons, func(a, b Example) int { return cmp.Compare(a.Title, b.Title) })
	return append(lessons, others...)
}
