package scenarios

import (
	"errors"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/files/document"
)

func (d *draft) readMCA(n *document.Node) error {
	if err := n.Expect(document.Mapping); err != nil {
		return err
	}
	for _, entry := range n.Entries {
		text, err := mcaText(entry.Value)
		if err != nil {
			return err
		}
		setting := mca.Setting{Name: strings.ToLower(entry.Key), Value: text, Source: entry.Value.Where()}
		d.MCA = append(d.MCA, d.locate(setting, entry.Value.Position))
	}
	return nil
}

// mcaText is a value as mpirun would get it: a list is joined with commas.
func mcaText(n *document.Node) (string, error) {
	switch n.Kind {
	case document.List:
		parts, err := document.ListOf(document.Text()).Read(n)
		return strings.Join(parts, ","), err
	case document.Null:
		return "", n.Errorf("an MCA parameter has no value; inside {…}, put quotes around a value that has a comma")
	case document.Mapping:
		return "", n.Wrap(errors.New("an MCA parameter takes a string, a number or a boolean"))
	default:
		if lower := strings.ToLower(n.Text); lower == "true" || lower == "false" {
			return lower, nil
		}
		return n.Text, nil
	}
}

func (d *draft) readMCAFile(n *document.Node) error {
	d.mcaFiles = append(d.mcaFiles, n)
	return nil
}

// addMCAFiles puts the settings of files below all others, as Open MPI does.
func (d *draft) addMCAFiles() error {
	type parsedKey string
	var settings []mca.Setting
	for _, n := range slices.Concat(d.mcaFiles, d.file.mcaFiles) {
		path, text, err := d.file.readNamed(n)
		if err != nil {
			return err
		}
		parsed, err := cached(d.file, parsedKey(path), func() ([]mca.Setting, error) { return mca.ParseFile(path, text) })
		if err != nil {
			return err
		}
		for _, setting := range parsed {
			settings = append(settings, d.locate(setting, n.Position))
		}
	}
	d.MCA = append(settings, d.MCA...)
	return nil
}

// locate makes a setting that names a file find it from the scenario's folder,
// and makes the fingerprint depend on that file.
func (d *draft) locate(s mca.Setting, at document.Position) mca.Setting {
	if name := strings.ToLower(s.Name); !strings.Contains(name, "coll_") || !strings.HasSuffix(name, "_filename") || s.Value == "" {
		return s
	}
	s.Value = d.file.files.ExpandHome(s.Value)
	// A missing file is the component's to report.
	path, _, _ := d.file.readNamed(document.NewScalar(at, s.Value))
	if at.Line == 0 && d.Dir != "." {
		s.Value = d.file.files.Abs(path)
	}
	return s
}
