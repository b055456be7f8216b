// Package input is the one place where a user's file becomes text.
package input

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/collsim/collsim/sim"
)

// MaxSize is the limit on a file that has none of its own.
const MaxSize = 64 * sim.MiB

// ErrTooLarge is in the error for a file past its limit.
var ErrTooLarge = errors.New("the file is larger than the limit")

// Decode turns a file's bytes into UTF-8, with "\n" ending each line.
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
