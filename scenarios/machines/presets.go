package machines

import (
	"embed"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/sim/machine"
)

//go:embed presets/*.yaml
var presetFiles embed.FS

// preset is the built-in machine of a name, or nil. A test reads them all, so
// an error here is a fault of the build.
func preset(name string) *document.Node {
	path := "presets/" + strings.ReplaceAll(document.Canonical(name), "_", "-") + ".yaml"
	text, err := presetFiles.ReadFile(path)
	if err != nil {
		return nil
	}
	n, err := document.Parse(path, string(text))
	if err != nil {
		panic(err)
	}
	return n
}

// presetNames are those of the files, so that listing them parses none.
func presetNames() []string {
	files, _ := presetFiles.ReadDir("presets")
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	slices.Sort(names)
	return names
}

// Layers is presets laid over each other.
func Layers(names ...string) (machine.Machine, error) {
	list := &document.Node{Kind: document.List}
	for _, name := range names {
		list.Items = append(list.Items, document.NewScalar(document.Position{}, name))
	}
	return Decode(nil, list, "")
}

// Presets returns the built-in machines, in order of name.
func Presets() ([]machine.Machine, error) {
	var all []machine.Machine
	for _, name := range presetNames() {
		m, err := Load(nil, name)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}
