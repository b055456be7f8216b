package tuned

import (
	"errors"
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned/rules"
	"github.com/collsim/collsim/internal/files/input"
)

// Open MPI says nothing about any of the settings below. It just ignores them.

const missingSwitch = "has no effect without " + UseDynamicRules + "=1"

// loadRules reads the rules file. One that Open MPI would drop comes back without rules, but a missing one is an error.
func (t *tuned) loadRules() (*rules.File, error) {
	path := t.MCA.Text(RulesFilename)
	if path == "" {
		return &rules.File{}, nil
	}
	if !t.dynamic {
		t.Warn(fmt.Sprintf("%s: the rules file %s %s", t.MCA.Source(RulesFilename), path, missingSwitch))
		return &rules.File{}, nil
	}
	text, err := t.ReadFile(RulesFilename)
	if len(text) > int(rules.MaxSize) || errors.Is(err, input.ErrTooLarge) {
		return nil, fmt.Errorf("%s: %w of %v", path, input.ErrTooLarge, rules.MaxSize)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %s: the rules file cannot be read: %w", t.MCA.Source(RulesFilename), RulesFilename, err)
	}
	file := t.Rules.Read(string(text))
	for _, f := range file.Misread {
		t.Warn(fmt.Sprintf("%s:%d: %s", path, f.Line, f.Text))
	}
	if f := file.Dropped; f != nil {
		t.Warn(fmt.Sprintf("%s:%d: the rules file has no effect, as Open MPI drops all of it: %s", path, f.Line, f.Text))
	}
	if file.Format == rules.FiveColumn && !file.Foreign {
		t.warnOfHiddenVersion(path, text)
	}
	return file, nil
}

// warnOfHiddenVersion is for a version line that is at the start of the text, but not of the file's bytes.
func (t *tuned) warnOfHiddenVersion(path string, text []byte) {
	if raw, err := t.ReadRaw(RulesFilename); err == nil && !t.Rules.SameNumbers(string(raw), string(text)) {
		t.Warn(fmt.Sprintf("%s:1: the rules apply here, but %s would not read them: %s", path, t.Library, rules.HowToSave))
	}
}

func (t *tuned) warnOfIgnoredForcing() {
	if t.dynamic {
		return
	}
	for _, k := range Collectives() {
		if name := AlgorithmParameter(k); t.MCA.Source(name) != "" && t.MCA.Int(name) != 0 {
			t.Warn(fmt.Sprintf("%s: %s %s", t.MCA.Source(name), name, missingSwitch))
		}
	}
}

// warnOfIgnoredKnobs is for a call that a default decision serves.
func (t *tuned) warnOfIgnoredKnobs(k coll.Collective) {
	suffixes := []string{segmentSize, chainFanout}
	if k == coll.Reduce {
		suffixes = append(suffixes, maxRequests)
	}
	for _, suffix := range suffixes {
		if name := AlgorithmParameter(k) + suffix; t.MCA.Source(name) != "" {
			t.Warn(fmt.Sprintf("%s: %s has no effect on a default decision, only on a forced algorithm", t.MCA.Source(name), name))
		}
	}
}
