// Package input is the one place where a user's file becomes text.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/collsim/collsim/sim"
)

// MaxSize is the limit on a file that has none of its own.
const MaxSize = 64 * sim.MiB

// ErrTooLarge is in the error for a file past its limit.
var ErrTooLarge = errors.New("the file is larger than the limit")

// ReadFile returns a file's text as UTF-8, with "\n" ending each line.
func ReadFile(path string) (string, error) { return ReadFileUpTo(path, MaxSize) }

// ReadFileUpTo is ReadFile with a limit of the caller's.
func ReadFileUpTo(path string, limit sim.Bytes) (string, error) {
	raw, err := ReadRaw(path, limit)
	if err != nil {
		return "", err
	}
	return Decode(path, raw)
}

// ReadRaw returns a file's bytes as they are.
func ReadRaw(path string, limit sim.Bytes) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, describe(path, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > int64(limit) {
		return nil, tooLarge(path, limit)
	}
	raw, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, describe(path, err)
	}
	if len(raw) > int(limit) {
		return nil, tooLarge(path, limit)
	}
	return raw, nil
}

// Decode is ReadFile for bytes that are already in memory.
func Decode(name string, raw []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return "", describe(name, err)
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n")
	if strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%s: this is not a text file; save it as UTF-8", name)
	}
	return text, nil
}

func tooLarge(path string, limit sim.Bytes) error {
	return fmt.Errorf("%s: %w of %s", path, ErrTooLarge, limit)
}

// describe puts the name first, as in every other message, and drops the system call's.
func describe(name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
