package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim/machine"
)

const machineName = "machine"

// machineKey has only to be there: readMachine needs the changes too, and its
// large schema is built only for Schema.
func machineKey() document.Key[draft] {
	return document.Key[draft]{
		Name: machineName, Doc: "A preset, the path of a machine file, or the mapping itself",
		Read: readEarlier,
	}
}

// readMachine decodes each different machine of a sweep once.
func (d *draft) readMachine() (err error) {
	type variant string
	var changes []change
	var key variant
	for _, c := range d.changes {
		if c.path[0] == machineName {
			changes, key = append(changes, c), key+variant(fmt.Sprintf("%s=%p ", c.name, c.value))
		}
	}
	d.Machine, err = cached(d.file, key, func() (machine.Machine, error) {
		n := d.file.root.Get(machineName)
		for _, c := range changes {
			n = machines.With(n, d.file.fromWorkingFolder(c), c.path[1:]...)
		}
		m, err := machines.Decode(d.FS, n, d.Dir)
		d.file.dependsOn(fmt.Sprintf("%#v", m))
		return m, err
	})
	return err
}

// fromWorkingFolder anchors a path that was given on the command line.
func (f *File) fromWorkingFolder(c change) *document.Node {
	takesPath := slices.Contains([]string{"machine", "machine.preset", "machine.node"}, c.name)
	if n := c.value; takesPath && n.Line == 0 && n.Kind == document.Scalar && strings.ContainsAny(n.Text, `./\`) {
		return document.NewScalar(n.Position, f.files.Abs(n.Text))
	}
	return c.value
}
