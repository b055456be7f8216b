package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/collsim/collsim/internal/files/input"
)

// Files is the outputs of one command, and the only way to replace a file. It
// never writes to a file that the command has read, or two outputs to one file.
// The path "-" is standard output, and so is "", for a user who named no file.
type Files struct {
	inputs  *input.Files
	claimed []string
}

// Sparing returns outputs that leave alone whatever inputs has read, or will read.
func Sparing(inputs *input.Files) *Files { return &Files{inputs: inputs} }

// Claim finds out, before a long job, whether Write would be able to start.
// Call it once for each output, after the inputs are read.
func (f *Files) Claim(path string) error {
	if slices.Contains(f.claimed, path) && path != os.DevNull {
		return describe(path, errors.New("it is named twice, and one output would replace the other"))
	}
	err := f.admit(path)
	if err == nil {
		err = checkWritable(path)
	}
	return describe(path, err)
}

// Write replaces the file at path with what write produces. If anything fails,
// the file stays as it was. A device or a pipe is written directly. The writer
// is buffered, and its errors are reported here.
func (f *Files) Write(path string, write func(io.Writer) error) error {
	err := f.admit(path)
	if err == nil {
		err = route(path, write)
	}
	return describe(path, err)
}

// admit adds a path to the outputs, unless it leads to an input or to another output.
func (f *Files) admit(path string) error {
	own := locate(path)
	if name, wasRead := f.inputs.NameOf(own.file); wasRead && name == path {
		return errors.New("it is an input of this command; name another file")
	} else if wasRead {
		return fmt.Errorf("it is %s, an input of this command; name another file", name)
	}
	for _, other := range f.claimed {
		if other != path && own.is(locate(other)) {
			return fmt.Errorf("it is the same file as %s, and one output would replace the other", displayName(other))
		}
	}
	if !slices.Contains(f.claimed, path) {
		f.claimed = append(f.claimed, path)
	}
	return nil
}

// place is where a path leads: to a file, or to a name in a folder if there is
// no file yet. A device or a pipe has no place, as writing to it replaces nothing.
type place struct {
	file, folder fs.FileInfo
	name         string
}

func locate(path string) place {
	info, err := os.Stat(path)
	if isStandardOutput(path) {
		info, err = os.Stdout.Stat()
	}
	if err != nil {
		dir, name := filepath.Split(followLinks(path))
		folder, _ := os.Stat(dir + ".")
		return place{folder: folder, name: name}
	}
	if !info.Mode().IsRegular() {
		return place{}
	}
	return place{file: info}
}

func (p place) is(other place) bool {
	return os.SameFile(p.file, other.file) || os.SameFile(p.folder, other.folder) && p.name == other.name
}
