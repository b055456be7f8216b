package scenarios

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim/quota"
)

// Format is the newest version of the scenario format.
const Format = 1

// Options change how a file is read. The zero value will do.
type Options struct {
	// Overrides win over the file, and later ones over earlier ones.
	Overrides []Override
	// MCAFiles are read after the scenario's mca_file, as --mca-file asks.
	MCAFiles []string
	// Libraries are what the key library may name, beside the built-in ones.
	Libraries []*coll.Library
	// FS has the scenario and all the files that it names, with the working folder
	// as its root. Nil is this computer's files. Each file is read once.
	FS fs.FS
	// Memory, if not nil, limits what scripts take as they are loaded.
	Memory quota.Check
}

// Override gives a value to anything that a sweep could vary, as --set does. A
// list, a range or "all" is swept.
type Override struct {
	Key, Value string
	Source     string // for errors; "" means "--set KEY"
}

// File is a scenario file: one Scenario for each point of its sweep, made on
// demand. It is safe for concurrent use.
type File struct {
	Path string
	Name string
	// Warnings are about keys that have no effect.
	Warnings []string
	// Goal is the key plan, or nil.
	Goal *Goal

	dir       string
	root      *document.Node // without the sweep
	files     *input.Files
	memory    quota.Check
	libraries []*coll.Library
	fixed     []change // from overrides
	grid      grid
	baseline  []Coordinate
	ofSweep   []string         // the Warnings that are about all points
	mcaFiles  []*document.Node // from Options
	cache     sync.Map         // of func() (any, error)
	digests   []string         // of all else that the points depend on
	// isProbing: only what Load reads is in the fingerprint, so that it never changes later.
	isProbing bool
}

// Load reads a scenario file. A fault that is particular to some points, such
// as a root beyond their ranks, is left for Scenario to report.
func Load(path string, options Options) (*File, error) {
	files := input.From(options.FS)
	text, err := files.Text(path, document.MaxSize)
	if err != nil {
		return nil, err
	}
	options.FS = files
	return Parse(path, text, options)
}

// Parse is Load for a text that stands for the file at path.
func Parse(path, text string, options Options) (*File, error) {
	root, err := document.Parse(path, text)
	if err != nil {
		return nil, err
	}
	if root.Kind != document.Mapping {
		return nil, root.Errorf("a scenario is a mapping with the keys ranks and steps, but this is %s", root.Kind)
	}
	if err := document.CheckFormat(root, "scenario", Format); err != nil {
		return nil, err
	}
	f := &File{Path: path, dir: filepath.Dir(path), root: root.Without("sweep"), files: input.From(options.FS), memory: options.Memory}
	f.libraries = algorithms.Libraries()
	for _, library := range options.Libraries {
		if slices.Contains(lists.Names(f.libraries), library.Name) {
			return nil, fmt.Errorf("two libraries are called %s; give yours a name of its own", library.Name)
		}
		f.libraries = append(f.libraries, library)
	}
	for _, path := range options.MCAFiles {
		f.mcaFiles = append(f.mcaFiles, document.NewScalar(document.Position{File: "--mca-file"}, path))
	}
	if err := f.readSweep(root.Get("sweep"), options.Overrides); err != nil {
		return nil, err
	}
	all, err := f.takeAll()
	if err == nil {
		err = f.probe()
	}
	if err == nil && all != nil {
		err = f.listAlgorithms(all)
	}
	if err == nil {
		err = f.readQuestions()
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Len is the number of points: 1 without a sweep.
func (f *File) Len() int { return f.grid.len() }

// Coordinate is one swept value: a json.Number, a string or a bool. Sizes are in bytes.
type Coordinate struct {
	Key   string
	Value any
}

// Point is the swept values of point i, in the order of the sweep's keys.
func (f *File) Point(i int) []Coordinate {
	point := make([]Coordinate, len(f.grid.axes))
	for a, v := range f.grid.values(f.grid.cell(i)) {
		point[a] = Coordinate{f.grid.axes[a].name, v.label}
	}
	return point
}

// Scenario is point i, which is valid if there is no error.
func (f *File) Scenario(i int) (*Scenario, error) {
	d, err := f.decode(f.grid.values(f.grid.cell(i)))
	if err != nil {
		return nil, err
	}
	if err = d.fault; err == nil {
		err = d.Validate()
	}
	if err != nil {
		return nil, &PointError{err, d}
	}
	d.Baseline, d.Warnings = f.baseline, append(d.Warnings, f.ofSweep...)
	return &d.Scenario, nil
}

// PointError is why one point of a sweep is not valid.
type PointError struct {
	error
	draft *draft
}

func (e *PointError) Unwrap() error { return e.error }

// Remainder is the point with only those steps that are valid, which may be none.
func (e *PointError) Remainder() *Scenario {
	d := e.draft
	rest, alone := d.Scenario, d.Scenario
	rest.Steps = nil
	for i := range d.Steps {
		alone.Steps = d.Steps[i : i+1]
		if !slices.Contains(d.faultyParts, 0) && !slices.Contains(d.faultyParts, i+1) && alone.Validate() == nil {
			rest.Steps = append(rest.Steps, d.Steps[i])
		}
	}
	return &rest
}

// Fingerprint changes when the scenario does, or any file that it names. It
// does not depend on where the files are, or on the scenario's comments.
func (f *File) Fingerprint() string {
	hash := sha256.New()
	fmt.Fprintln(hash, f.root)
	for _, c := range f.fixed {
		fmt.Fprintln(hash, c.name, c.value)
	}
	for _, a := range f.grid.axes {
		for _, v := range a.values {
			fmt.Fprintln(hash, a.name, v.node)
		}
	}
	fmt.Fprintln(hash, f.digests)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// warn is for what concerns all points.
func (f *File) warn(at document.Position, format string, args ...any) {
	text := at.Where() + ": " + fmt.Sprintf(format, args...)
	f.Warnings, f.ofSweep = append(f.Warnings, text), append(f.ofSweep, text)
}

// dependsOn adds to the fingerprint.
func (f *File) dependsOn(content string) {
	if f.isProbing {
		f.digests = append(f.digests, fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
	}
}

// cached calls load once for each key, however many points ask.
func cached[V any](f *File, key any, load func() (V, error)) (V, error) {
	entry, found := f.cache.Load(key)
	if !found {
		entry, _ = f.cache.LoadOrStore(key, sync.OnceValues(load))
	}
	return entry.(func() (V, error))()
}

// dirOf is what a path in a value is relative to: the scenario's folder, or
// the working folder if the value is from the command line.
func (f *File) dirOf(n *document.Node) string {
	if n.Line == 0 {
		return "."
	}
	return f.dir
}

// readNamed reads the file that a value names, and adds it to the fingerprint.
func (f *File) readNamed(n *document.Node) (path, text string, err error) {
	type fileKey string
	if err := n.ExpectName(); err != nil {
		return "", "", err
	}
	path = input.Resolve(f.dirOf(n), n.Text)
	text, err = cached(f, fileKey(path), func() (string, error) {
		text, err := f.files.Text(path, input.MaxSize)
		f.dependsOn(n.Text + "\n" + text)
		return text, err
	})
	return path, text, n.Wrap(err)
}

// probe reads every swept value once, so that a slip in one is found at once
// and every named file is read before the sweep starts.
func (f *File) probe() error {
	f.isProbing = true
	defer func() { f.isProbing = false }()
	used := map[string]bool{}
	for values := range f.grid.probes {
		d, err := f.decode(values)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(f.grid.axes, func(a axis) bool { return a.name == "name" }) {
			f.Name = d.Name
		}
		if f.grid.size() > MaxRows/len(d.Steps) {
			return f.root.Errorf("%d points of %d steps are more than the limit of %d results", f.grid.size(), len(d.Steps), MaxRows)
		}
		for _, name := range d.used {
			used[name] = true
		}
		f.Warnings = lists.AppendNew(f.Warnings, d.Warnings...)
	}
	targets := make([]target, 0, len(f.fixed)+len(f.grid.axes))
	for _, c := range f.fixed {
		targets = append(targets, c.target)
	}
	for _, a := range f.grid.axes {
		targets = append(targets, a.target)
	}
	for _, t := range targets {
		switch {
		case !t.inSteps || used[t.name]:
		case t.step == 0 && slices.ContainsFunc(targets, func(other target) bool { return other.name == "collective" && used[other.name] }):
			// The key may well be meant for other collectives than these.
			f.warn(t.at, "no step has a use for %s in %s", t.name, f.Path)
		case slices.Contains(coll.AllKnobs.Keys(), t.name):
			return t.at.Errorf("no step has a use for %s in %s: it is for a step that names an algorithm or a script", t.name, f.Path)
		default:
			return t.at.Errorf("no step has a use for %s in %s", t.name, f.Path)
		}
	}
	return nil
}
