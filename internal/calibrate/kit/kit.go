// Package kit writes the program and the script that measure a cluster, and reads what they leave:
//
//	kit/measure.c, run.sh
//	kit/results-1/plan.txt   what each round of the first run measures
//	kit/results-1/round-1/   node.yaml, memory.yaml, placement.csv, the rows as CSV, and at last finished.txt
package kit

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/collsim/collsim/internal/files/output"
)

// The names of the kit's two files.
const (
	Program = "measure.c"
	Script  = "run.sh"
)

var (
	//go:embed files/measure.c
	program []byte
	//go:embed files/run.sh
	script []byte
)

// Write puts the kit into a folder, which it makes if need be. It replaces
// nothing: if another file has one of the kit's names, it writes nothing.
func Write(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder %s: %w", folder, errors.Unwrap(err))
	}
	missing := map[string][]byte{}
	for _, file := range []struct {
		name string
		text []byte
	}{{Program, program}, {Script, script}} {
		path := filepath.Join(folder, file.name)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			missing[path] = file.text
		} else if old, err := os.ReadFile(path); err != nil {
			return err
		} else if !bytes.Equal(old, file.text) {
			return fmt.Errorf("%s already exists, and is not the one of this kit; move it away, or name another folder", path)
		}
	}
	for path, text := range missing {
		if err := output.Create(path, text); err != nil {
			return err
		}
		if filepath.Base(path) == Script {
			letRun(path)
		}
	}
	return nil
}

// letRun lets all who may read a file run it. Where files have no modes, sh can still run it.
func letRun(path string) {
	if info, err := os.Stat(path); err == nil {
		_ = os.Chmod(path, info.Mode()|info.Mode()&0o444>>2)
	}
}
