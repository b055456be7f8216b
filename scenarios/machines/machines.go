// Package machines reads and writes machine files, and holds the presets.
package machines

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/sim/machine"
)

// Format is the version of the machine file that this package writes, and the newest that it reads.
const Format = 1

// maxBases is how deep machines may build on each other.
const maxBases = 16

// Load reads a preset or a file. A nil fsys is this computer's files.
func Load(fsys fs.FS, nameOrPath string) (machine.Machine, error) {
	return Decode(fsys, document.NewScalar(document.Position{File: "--machine"}, nameOrPath), "")
}

// Decode reads a machine: a preset's name, a path relative to dir, or the
// mapping itself. Nil is the default machine.
func Decode(fsys fs.FS, n *document.Node, dir string) (machine.Machine, error) {
	d := &decoder{machine: machine.Default(), files: input.From(fsys), dir: dir}
	if n == nil {
		return d.machine, nil
	}
	if err := d.apply(n); err != nil {
		return d.machine, err
	}
	return d.machine, n.Wrap(d.machine.Check())
}

// With is a machine with one value changed, at a path such as "network",
// "nics". N may be nil, and is left as it was.
func With(n, value *document.Node, path ...string) *document.Node {
	node := n.Get(nodeKey)
	changesXML := len(path) > 1 && path[0] == nodeKey && node != nil && node.Kind == document.Scalar
	if len(path) > 0 && n != nil && n.Kind != document.Mapping || changesXML {
		n = (*document.Node)(nil).With(n, presetKey)
	}
	return n.With(value, path...)
}

// decoder lays descriptions over a machine, one after another.
type decoder struct {
	machine machine.Machine
	dir     string
	files   *input.Files
	bases   int
}

func (d *decoder) apply(n *document.Node) error {
	switch n.Kind {
	case document.Scalar:
		return d.applyNamed(n)
	case document.List:
		var names []string
		for _, item := range n.Items {
			if err := d.apply(item); err != nil {
				return err
			}
			names = append(names, d.machine.Name)
		}
		d.machine.Name = strings.Join(names, "+")
		return nil
	}
	if err := document.CheckFormat(n, "machine", Format); err != nil {
		return err
	}
	err := keys().Decode(n, d)
	// A stated bandwidth is a ceiling, unless the same description says how far many pairs exceed it.
	if n.Get("bandwidth") != nil && n.Get("network").Get("nic_capacity") == nil {
		d.machine.Network.NICCapacity = 1
	}
	return err
}

func (d *decoder) applyNamed(n *document.Node) error {
	if err := n.ExpectName(); err != nil {
		return err
	}
	if d.bases++; d.bases > maxBases {
		return n.Errorf("a machine builds on more than %d others: do they name each other?", maxBases)
	}
	if builtIn := preset(n.Text); builtIn != nil {
		return d.apply(builtIn)
	}
	path := input.Resolve(d.dir, n.Text)
	text, err := d.files.Text(path, input.MaxSize)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(n.Text, `./\`) {
		return n.Wrap(suggest.Unknown("machine", n.Text, presetNames()))
	} else if errors.Is(err, fs.ErrNotExist) {
		return n.Wrap(err)
	} else if err != nil {
		return err
	}
	return d.applyFile(path, text)
}

// applyFile takes a machine file, or lstopo's XML, which gives only the node.
func (d *decoder) applyFile(path, text string) error {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if isXML(text) {
		d.machine.Name = name
		return applyLstopo(&d.machine, path, text)
	}
	file, err := document.Parse(path, text)
	if err != nil {
		return err
	}
	if err := file.Expect(document.Mapping); err != nil {
		return err
	}
	defer func(dir string) { d.dir = dir }(d.dir)
	d.dir = filepath.Dir(path)
	if err := d.apply(file); err != nil {
		return err
	}
	if file.Get("name") == nil {
		d.machine.Name = name
	}
	return nil
}
