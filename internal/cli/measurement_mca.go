package cli

import (
	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim/machine"
)

// applyMCA gives the machine and the facts the settings that concern them, and returns
// the others. It also reads the files that those name, so that no output can be one of them.
func applyMCA(a *app, m *machine.Machine, facts measured.Facts, settings []mca.Setting) ([]mca.Setting, error) {
	for _, s := range settings {
		if s.NamesFile() {
			_, _ = a.files.Raw(s.Value, input.MaxSize) // a missing file is the component's to report
		}
	}
	// The files may name any library. The newest takes the older names too.
	libraries := algorithms.Libraries()
	settings, warnings, err := machines.ApplyMCA(m, settings, libraries[len(libraries)-1].NodeBTL)
	if err != nil {
		return nil, err
	}
	a.warn(warnings...)
	mapping, settings, err := scenarios.MappingIn(settings)
	switch {
	case err != nil || mapping == "":
	case facts["map-by"] != "":
		a.warn("the mapping after --mca has no effect, as --map-by wins over it")
	default:
		err = facts.Set("map-by", string(mapping))
	}
	return settings, err
}
