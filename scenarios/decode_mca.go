package scenarios

import (
	"errors"
	"strings"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/scenarios/machines"
)

// readMCA gathers the settings, from the weakest to the strongest. Those that are
// another way to write a key of ours change the machine, or the root that it returns.
func (d *draft) readMCA(root *document.Node) (*document.Node, error) {
	files := d.file.mcaFiles
	if n := root.Get("mca_file"); n != nil {
		files = append([]*document.Node{n}, files...)
	}
	err := d.addMCAFiles(files)
	if n := root.Get("mca"); err == nil && n != nil {
		err = d.addMCA(n)
	}
	if err != nil || len(d.MCA) == 0 {
		return root, err
	}
	others, warnings, err := machines.ApplyMCA(&d.Machine, d.MCA, d.Library.NodeBTL)
	if err != nil {
		return nil, err
	}
	d.MCA, d.Warnings = others, append(d.Warnings, warnings...)
	d.dropForeignPlacement()
	return d.withMCAPlacement(root)
}

func (d *draft) addMCA(n *document.Node) error {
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
	case document.Mapping:
		return "", n.Wrap(errors.New("an MCA parameter takes a string, a number or a boolean"))
	default:
		if lower := strings.ToLower(n.Text); lower == "true" || lower == "false" {
			return lower, nil
		}
		return n.Text, nil
	}
}

func (d *draft) addMCAFiles(files []*document.Node) error {
	type parsedKey string
	for _, n := range files {
		path, text, err := d.file.readNamed(n)
		if err != nil {
			return err
		}
		parsed, err := cached(d.file, parsedKey(path), func() ([]mca.Setting, error) { return mca.ParseFile(path, text) })
		if err != nil {
			return err
		}
		if strings.TrimSpace(text) == "" {
			d.warn(n.Position, "the MCA file %s is empty", path)
		}
		for _, setting := range parsed {
			d.MCA = append(d.MCA, d.locate(setting, n.Position))
		}
	}
	return nil
}

// locate makes a setting that names a file find it from the scenario's folder,
// and makes the fingerprint depend on that file.
func (d *draft) locate(s mca.Setting, at document.Position) mca.Setting {
	if !s.NamesFile() {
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

// takesOneValue is false for a parameter that may take a list of names, as coll and btl do.
func takesOneValue(parameter string) bool {
	return strings.HasPrefix(parameter, "coll_") || strings.HasPrefix(parameter, "rmaps_") || strings.HasSuffix(parameter, "_limit")
}
