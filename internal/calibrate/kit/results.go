package kit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim/machine"
)

// Results are those of one run of the script, with one row for each measurement.
type Results struct {
	Folder, Library string
	Rounds          int
	// Fitted are the rows to fit, and Kept those to test the fit on.
	Fitted, Kept []measured.Row
	// Warnings say what was left out, and what is missing.
	Warnings []string

	files *input.Files
	// start is the layout and the memory as a machine file, and own is that machine.
	start *document.Node
	own   machine.Machine
}

// Read reads a folder of results. Of a kit's own folder, it reads the latest run that measured anything.
// A library, if not "", stands in for one that collsim lacks.
func Read(files *input.Files, folder, library string) (*Results, error) {
	runs, err := numbered(files, folder, "results")
	if err != nil {
		return nil, err
	}
	if runs == nil {
		runs = []string{folder}
	}
	r := &Results{files: files}
	for _, run := range slices.Backward(runs) {
		rounds, err := readRounds(files, run, measured.Facts{measured.LibraryFact: library})
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(rounds, func(r round) bool { return r.samples != nil }) {
			r.Folder = run
			return r, r.combine(rounds)
		}
		r.Warnings = append(r.Warnings, run+" holds no measurements, so an earlier run is used")
	}
	return nil, fmt.Errorf("%s holds no results of the kit: run the %s that collsim measure wrote, and name its folder; for other measurements, name the files", folder, Script)
}

func (r *Results) combine(rounds []round) error {
	for _, one := range rounds {
		if r.Warnings = lists.AppendNew(r.Warnings, one.notes...); one.samples != nil {
			r.Rounds++
		}
		if !one.finished {
			r.Warnings = append(r.Warnings, one.folder+" did not finish: the run was cut short, or is still going")
		}
	}
	for _, s := range typicalSamples(rounds) {
		if s.kept {
			r.Kept = append(r.Kept, s.Row)
		} else {
			r.Fitted = append(r.Fitted, s.Row)
		}
	}
	if err := r.adoptNode(rounds); err != nil {
		return err
	}
	return r.findGaps(rounds)
}

func (r *Results) adoptNode(rounds []round) (err error) {
	first := slices.IndexFunc(rounds, func(r round) bool { return r.layout != nil })
	if first < 0 {
		return fmt.Errorf("%s: no round has its %s, which describes the node; run the script again", r.Folder, layoutFile)
	}
	r.start, r.Library = rounds[first].layout, rounds[first].library
	if err := r.adoptMemory(rounds); err != nil {
		return err
	}
	r.own, err = machines.Decode(r.files, r.start, "")
	if used, all := r.own.Node.Cores(), rounds[first].cores; used < all {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the run used only %d of a node's %d cores, and the machine has only those; for all, give the job whole nodes", used, all))
	}
	return err
}

// adoptMemory takes each rate from the round in which it was the upper quartile.
func (r *Results) adoptMemory(rounds []round) error {
	var all []machine.Machine
	var rates []*machine.Parameter
	for _, one := range rounds {
		if one.memory == nil {
			continue
		}
		m, err := machines.Decode(r.files, one.memory, one.folder)
		if err != nil {
			return err
		}
		all, rates = append(all, m), statedIn(one.memory)
	}
	for _, p := range rates {
		slices.SortFunc(all, func(a, b machine.Machine) int { return cmp.Compare(p.Number(&b), p.Number(&a)) })
		rate := document.NewScalar(r.start.Position, machines.Show(&all[len(all)/4], p))
		r.start = r.start.With(rate, strings.Split(p.Path, ".")...)
	}
	return nil
}

// statedIn lists the parameters that a part of a machine file sets in its sections.
func statedIn(n *document.Node) (stated []*machine.Parameter) {
	for _, p := range machine.Parameters() {
		if section, key, _ := strings.Cut(p.Path, "."); n.Get(section).Get(key) != nil {
			stated = append(stated, p)
		}
	}
	return stated
}

// MeasuredIn has the paths at which a machine has the layout or a rate that the kit saw.
func (r *Results) MeasuredIn(m *machine.Machine) (paths []string) {
	stated := statedIn(r.start)
	for _, p := range machine.Parameters() {
		isOurs := strings.HasPrefix(p.Path, "node.") || slices.Contains(stated, p)
		if isOurs && machines.Show(m, p) == machines.Show(&r.own, p) {
			paths = append(paths, p.Path)
		}
	}
	return paths
}

// Start is the machine to start a fit from: the node that the kit saw, under
// the preset or file that the user gave, if any.
func (r *Results) Start(given string) (machine.Machine, error) {
	layers := &document.Node{Position: r.start.Position, Kind: document.List, Items: []*document.Node{r.start}}
	if given != "" {
		layers.Items = append(layers.Items, document.NewScalar(document.Position{File: "--machine"}, given))
	}
	m, err := machines.Decode(r.files, layers, "")
	if err == nil && m.Model == machine.Hierarchical && m.Node != r.own.Node {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the node of %s is laid out differently from the one that the kit ran on; see %s in %s", given, layoutFile, r.Folder))
	}
	return m, err
}
