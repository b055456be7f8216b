package machines

import (
	"embed"
	"io/fs"
	"slices"
	"sync"

	"github.com/collsim/collsim/internal/document"
	"github.com/collsim/collsim/sim/machine"
)

//go:embed presets/*.yaml
var presetFiles embed.FS

// presets holds the built-in machines by canonical name. A test reads them all,
// so an error here is a fault of the build.
var presets = sync.OnceValue(func() map[string]*document.Node {
	all := map[string]*document.Node{}
	paths, _ := fs.Glob(presetFiles, "presets/*.yaml")
	for _, path := range paths {
		text, _ := presetFiles.ReadFile(path)
		n, err := document.Parse(path, string(text))
		if err != nil {
			panic(err)
		}
		all[document.Canonical(n.Get("name").Text)] = n
	}
	return all
})

func presetNames() []string {
	var names []string
	for _, n := range presets() {
		names = append(names, n.Get("name").Text)
	}
	slices.Sort(names)
	return names
}

// Presets returns the built-in machines, in order of name.
func Presets() ([]machine.Machine, error) {
	var all []machine.Machine
	for _, name := range presetNames() {
		m, err := Load(name)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}
