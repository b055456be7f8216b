package scenarios

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/files/document"
)

// draft is a Scenario while its keys are read.
type draft struct {
	Scenario
	file *File
	// changes are the overrides and the swept values of this point.
	changes []change
	// fault is the first thing that is wrong with this point, but may be right in others.
	fault error
	// Steps are numbered from 1 here, and 0 is the rest of the scenario.
	readingStep int
	faultyParts []int
	used        []string          // the changes that some step took
	stepNames   map[string]string // by their lower case

	root     *document.Node // with the changes
	layout   layout
	baseline *document.Node
	goal     *Goal
}

// topKeys is the top level of a scenario. A key is read after those above it, and
// is in the JSON Schema, in sweeps and in --set by being here.
func topKeys(placement document.Keys[draft], step stepTable) document.Keys[draft] {
	return slices.Concat(document.Keys[draft]{
		document.FormatKey[draft](Format),
		document.Field("name", "A title for the results", document.Text(), func(d *draft) *string { return &d.Name }),
		document.Field("ranks", "The size of MPI_COMM_WORLD; with nodes, by default as many as fill them", document.Whole(1, MaxRanks), func(d *draft) *int { return &d.Ranks }).Require(),
		libraryKey(),
		machineKey(),
	}, placement, document.Keys[draft]{
		{Name: "mca_file", Doc: "An openmpi-mca-params.conf file; mca wins over it", Schema: document.Text().Schema, Read: readEarlier},
		{Name: "mca", Doc: "MCA parameters, under Open MPI's names", Schema: document.Schema{"type": "object"}, Read: readEarlier},
		document.Field("data", "Whether buffers hold real bytes; times never depend on it",
			document.OneOf[DataMode]("data mode", "auto", "real", "none"), func(d *draft) *DataMode { return &d.Data }),
		document.Field("measure", "How steps are timed: all ranks entering together, in a benchmark's loop, or flowing on from the step before",
			document.OneOf[Measure]("way to measure", "once", "osu", "pico", "flow"), func(d *draft) *Measure { return &d.Measure }),
		foldKey(),
		progressKey(),
		iterationsKey(),
		scalingKey(),
		layoutKey(),
		communicatorsKey(),
		step.stepsKey().Require(),
		noiseKey(),
		document.Field("bottleneck", "Report the critical path, and how much better latency or bandwidth would gain",
			document.Bool(), func(d *draft) *bool { return &d.Bottleneck }),
		baselineKey(),
		goalKey(),
		// Parse takes the sweep out, and applies it.
		{Name: "sweep", Doc: "Keys and their values, whose cross product is run; the first key varies slowest", Schema: document.Schema{"type": "object"}},
	})
}

// readEarlier is for a key that decode reads before the table, as other keys depend on it.
func readEarlier(*draft, *document.Node) error { return nil }

// decode reads the scenario with one value from each axis.
func (f *File) decode(values []value) (*draft, error) {
	d := &draft{Scenario: Scenario{Library: algorithms.Default(), FS: f.files, Dir: f.dir}, file: f, changes: slices.Clone(f.fixed)}
	for a, v := range values {
		d.changes = append(d.changes, change{f.grid.axes[a].target, v.node})
	}
	// The general comes before the particular: machine, then machine.latency.
	slices.SortStableFunc(d.changes, func(a, b change) int { return a.depth() - b.depth() })
	root := f.root
	for _, c := range d.changes {
		if !c.inSteps && c.path[0] != machineName {
			root = root.With(c.value, c.path...)
		}
	}
	if err := d.readMachine(); err != nil {
		return nil, err
	}
	if err := checkPlaces(root, grammar().top, grammar().step.keys, "in one of the steps, or under sweep"); err != nil {
		return nil, err
	}
	if err := d.readLibrary(root); err != nil {
		return nil, err
	}
	root, err := d.readMCA(root)
	if err != nil {
		return nil, err
	}
	if d.root, err = d.withRanks(root); err != nil {
		return nil, err
	}
	if err := grammar().top.Decode(d.root, d); err != nil {
		return nil, err
	}
	d.checkPlacement()
	d.settleOverlap()
	return d, d.checkAlgorithmsTaken()
}

// failPoint records a fault that leaves the other points of a sweep unharmed.
func (d *draft) failPoint(err error) {
	if d.fault == nil {
		d.fault = err
	}
	d.faultyParts = append(d.faultyParts, d.readingStep)
}

func (d *draft) warn(at document.Position, format string, args ...any) {
	d.Warnings = append(d.Warnings, at.Where()+": "+fmt.Sprintf(format, args...))
}
