package han

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han/rules"
)

// loadRules reads the rules file. One that Open MPI would drop comes back without rules, but a missing one is an error.
func (h *han) loadRules() (*rules.File, error) {
	path, source := h.MCA.Text(RulesFilename), h.MCA.Source(RulesFilename)
	switch used := h.MCA.Bool(UseRules); {
	case path == "":
		return &rules.File{}, nil
	case !used:
		h.Warn(fmt.Sprintf("%s: the rules file %s has no effect without %s=1", source, path, UseRules))
		return &rules.File{}, nil
	}
	text, err := h.ReadFile(RulesFilename)
	if err != nil {
		return nil, fmt.Errorf("%s: %s: the rules file cannot be read: %w", source, RulesFilename, err)
	}
	file := h.Dialect().Read(string(text))
	if f := file.Dropped; file.Crashes {
		return nil, fmt.Errorf("%s:%d: %s, and %s crashes if a rule names one; remove the @ and the name", path, f.Line, f.Text, h.Library)
	} else if f != nil {
		h.Warn(fmt.Sprintf("%s:%d: han's rules file has no effect, as %s drops all of it: %s", path, f.Line, h.Library, f.Text))
		return file, nil
	}
	for _, f := range file.Doubts {
		h.Warn(fmt.Sprintf("%s:%d: %s", path, f.Line, f.Text))
	}
	if line := firstOnParts(file); line > 0 && !h.PicksOnParts {
		h.Warn(fmt.Sprintf("%s:%d: %s heeds only the rules for level 2, the whole communicator", path, line, h.Library))
	}
	if raw, err := h.ReadRaw(RulesFilename); err == nil && !h.Dialect().Read(string(raw)).HasSameRules(file) {
		h.Warn(fmt.Sprintf("%s:1: the rules apply here, but %s would not read them: save the file as UTF-8, with Unix line ends", path, h.Library))
	}
	return file, nil
}

// firstOnParts is the line of the first level that is not the whole communicator, or 0.
func firstOnParts(file *rules.File) int {
	for _, block := range file.Blocks {
		for _, section := range block.Levels {
			if section.Level != coll.Unsplit {
				return section.Line
			}
		}
	}
	return 0
}
