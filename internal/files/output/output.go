// Package output replaces files whole or not at all, and never one that the command has read.
package output

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Create writes a new file. If one is there, it fails with fs.ErrExist.
func Create(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return describe(path, err)
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return describe(path, err)
}

func checkWritable(path string) error {
	info, _ := os.Stat(path)
	switch {
	case standardStream(path, info) != nil:
		return nil
	case info != nil && info.IsDir():
		return errors.New("it is a folder")
	case isSpecial(path, info):
		return nil
	}
	draft, err := createDraft(followLinks(path), info)
	if err != nil {
		return err
	}
	return errors.Join(draft.Close(), os.Remove(draft.Name()))
}

// Buffered gives write a buffer in front of w, and reports the first error of either.
func Buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

func route(path string, write func(io.Writer) error) error {
	info, _ := os.Stat(path)
	if stream := standardStream(path, info); stream != nil {
		return Buffered(stream, write)
	}
	if !isSpecial(path, info) {
		return replace(followLinks(path), info, write)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(Buffered(file, write), file.Close())
}

// standardStream recognises /dev/stdout even when the shell has pointed it at a file.
func standardStream(path string, info fs.FileInfo) *os.File {
	if isStandardOutput(path) {
		return os.Stdout
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && info != nil && os.SameFile(info, open) {
			return stream
		}
	}
	return nil
}

func isSpecial(path string, info fs.FileInfo) bool {
	return info != nil && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/"))
}

// followLinks makes the replacement land on a link's target, which need not exist
// yet, and leave the link. It cleans no path, as "link/.." is not the link's folder.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		dir, _ := filepath.Split(path)
		if filepath.IsAbs(target) {
			dir = ""
		}
		path = dir + target
	}
	return path
}

func createDraft(path string, old fs.FileInfo) (*os.File, error) {
	mode := fs.FileMode(0o666) // less the umask, which os.CreateTemp would not heed
	if old != nil {
		if mode = old.Mode().Perm(); mode&0o200 == 0 {
			return nil, errors.New("it is read-only")
		}
	}
	dir, _ := filepath.Split(path)
	return os.OpenFile(dir+".collsim-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

// drafts has the files that are being written, as keys.
var drafts sync.Map

// Abandon removes what is half written, for a process that is about to end.
func Abandon() {
	for draft := range drafts.Range {
		_ = draft.(*os.File).Close()
		_ = os.Remove(draft.(*os.File).Name())
	}
}

func replace(path string, old fs.FileInfo, write func(io.Writer) error) error {
	draft, err := createDraft(path, old)
	if err != nil {
		return err
	}
	drafts.Store(draft, true)
	defer drafts.Delete(draft)
	defer os.Remove(draft.Name())
	if old != nil {
		_ = draft.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err = Buffered(draft, write); err == nil {
		err = draft.Sync()
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// describe names the user's file in place of the draft.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", displayName(path), err)
}

func isStandardOutput(path string) bool { return path == "" || path == "-" }

func displayName(path string) string {
	if isStandardOutput(path) {
		return "standard output"
	}
	return path
}
