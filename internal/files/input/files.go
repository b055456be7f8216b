package input

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/collsim/collsim/sim"
)

// Files reads each file of a file system once, and keeps it. So all points of a
// sweep see the same text, even if the file is edited meanwhile or is a pipe.
// It takes paths as users write them, and is safe for concurrent use.
type Files struct {
	fs.FS
	read  *sync.Map // from the absolute path to a func() ([]byte, error)
	given map[string][]byte
	// opened has the fs.FileInfo of each regular file that was read, by its path.
	opened *sync.Map
}

// From wraps a file system, whose root is the working folder. Nil is this
// computer's files. If it is a *Files already, it keeps what it has read.
func From(fsys fs.FS) *Files {
	switch fsys := fsys.(type) {
	case nil:
		return &Files{FS: disk{}, read: new(sync.Map), opened: new(sync.Map)}
	case *Files:
		return fsys
	}
	return &Files{FS: fsys, read: new(sync.Map), opened: new(sync.Map)}
}

// disk takes any path of the operating system, which is more than an fs.FS need do.
type disk struct{}

func (disk) Open(path string) (fs.File, error) { return os.Open(path) }

func (f *Files) isDisk() bool {
	_, is := f.FS.(disk)
	return is
}

// Abs is a path that means the same from any folder.
func (f *Files) Abs(path string) string {
	if !f.isDisk() {
		return filepath.Join(string(filepath.Separator), path)
	}
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// ExpandHome replaces "~/" by the user's home folder, if the files are this computer's.
func (f *Files) ExpandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~/")
	if !found || !f.isDisk() {
		return path
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, rest)
}

// Resolve is the path of a file that is named in a folder.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// With is the same files, except that a path reads as the given bytes.
func (f *Files) With(path string, raw []byte) *Files {
	changed := &Files{FS: f.FS, read: f.read, given: map[string][]byte{}, opened: f.opened}
	maps.Copy(changed.given, f.given)
	changed.given[filepath.Clean(path)] = raw
	return changed
}

// Briefly is the same files, for a large one that f need not keep. NameOf still knows it.
func (f *Files) Briefly() *Files {
	brief := *f
	brief.read = new(sync.Map)
	return &brief
}

// NameOf finds the path by which a file on this computer was read, if it was.
// A file that an editor has saved in its place since then counts too.
func (f *Files) NameOf(file fs.FileInfo) (path string, wasRead bool) {
	if file == nil || !f.isDisk() {
		return "", false
	}
	for path, then := range f.opened.Range {
		if now, _ := os.Stat(path.(string)); os.SameFile(file, then.(fs.FileInfo)) || os.SameFile(file, now) {
			return path.(string), true
		}
	}
	return "", false
}

// Text returns a file as UTF-8, with "\n" ending each line.
func (f *Files) Text(path string, limit sim.Bytes) (string, error) {
	raw, err := f.Raw(path, limit)
	if err != nil {
		return "", err
	}
	return Decode(path, raw)
}

// Raw returns a file's bytes as they are. The caller must not change them.
func (f *Files) Raw(path string, limit sim.Bytes) ([]byte, error) {
	if raw, isGiven := f.given[filepath.Clean(path)]; isGiven {
		return raw, nil
	}
	once, _ := f.read.LoadOrStore(f.Abs(path), sync.OnceValues(func() ([]byte, error) { return f.load(path, limit) }))
	raw, err := once.(func() ([]byte, error))()
	switch {
	case errors.Is(err, ErrTooLarge) || sim.Bytes(len(raw)) > limit:
		return nil, tooLarge(path, limit)
	case err != nil:
		return nil, describe(path, err)
	}
	return raw, nil
}

func (f *Files) load(path string, limit sim.Bytes) ([]byte, error) {
	if !f.isDisk() {
		path = strings.TrimPrefix(filepath.ToSlash(f.Abs(path)), "/")
	}
	file, err := f.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		f.opened.Store(path, info)
		if info.Size() > int64(limit) {
			return nil, ErrTooLarge
		}
	}
	raw, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if sim.Bytes(len(raw)) > limit {
		return nil, ErrTooLarge
	}
	return raw, err
}
