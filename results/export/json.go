// Package export writes results for other programs, and reads them back.
package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/host"
	"github.com/collsim/collsim/internal/host/parallel"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
)

// MaxSize is the limit on a result file that is read back.
const MaxSize = 2*sim.GiB - 1

// JSON writes a document in its saved form: indented, unless that would give a
// line to each number of each rank's detail.
func JSON(w io.Writer, document results.Document) error {
	runs := document.Runs
	document.Runs = []results.Run{}
	frame, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	before, after, _ := strings.Cut(string(frame), `"runs": [`)
	fmt.Fprint(w, before, `"runs": [`)
	// Encoding a tiny run takes a good part of the time to simulate it, so it too uses every core.
	const indent, batch = "\n    ", 1024
	separator := indent
	for some := range slices.Chunk(runs, batch) {
		texts, err := encodeRuns(some, indent[1:])
		if err != nil {
			return err
		}
		for _, text := range texts {
			if _, err := fmt.Fprintf(w, "%s%s", separator, text); err != nil {
				return err
			}
			separator = "," + indent
		}
	}
	_, err = fmt.Fprint(w, "\n  ", after, "\n")
	return err
}

func encodeRuns(runs []results.Run, prefix string) ([][]byte, error) {
	texts := make([][]byte, len(runs))
	return texts, parallel.Each(context.Background(), host.Cores(), len(runs), func(_, i int) (err error) {
		if slices.ContainsFunc(runs[i].Steps, func(s results.Step) bool { return s.Detail != nil }) {
			texts[i], err = json.Marshal(&runs[i])
		} else {
			texts[i], err = json.MarshalIndent(&runs[i], prefix, "  ")
		}
		return err
	})
}

// Indented writes any other value as JSON.
func Indented(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// ReadFile reads what JSON wrote, in this version or an earlier one. A nil fsys is this computer's files.
func ReadFile(fsys fs.FS, path string) (results.Document, error) {
	text, err := input.From(fsys).Text(path, MaxSize)
	if err != nil {
		return results.Document{}, err
	}
	return Parse(path, text)
}

// Parse is ReadFile for a file's text.
func Parse(path, text string) (document results.Document, err error) {
	err = json.Unmarshal([]byte(text), &document)
	if err != nil {
		// A later format may not decode at all, and its number is the better explanation.
		var header struct{ Schema int }
		_ = json.Unmarshal([]byte(text), &header)
		document.Schema = header.Schema
	}
	lineAt := func(offset int64) int { return 1 + strings.Count(text[:min(max(int(offset)-1, 0), len(text))], "\n") }
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case document.Schema > results.Schema:
		return document, fmt.Errorf("%s: this result has schema %d, but this collsim reads only up to schema %d; install a newer collsim", path, document.Schema, results.Schema)
	case isSyntax:
		return document, fmt.Errorf("%s:%d: this is not a whole result in JSON, as --format json writes it: %w", path, lineAt(syntax.Offset), err)
	case isMismatch:
		return document, fmt.Errorf("%s:%d: this is not a result of collsim: %s cannot be a JSON %s", path, lineAt(mismatch.Offset), "."+mismatch.Field, mismatch.Value)
	case err != nil:
		return document, fmt.Errorf("%s: %w", path, err)
	case document.Schema < 1 || document.Runs == nil:
		return document, fmt.Errorf("%s: this is not a result of collsim: it lacks schema or runs", path)
	case slices.ContainsFunc(document.Runs, wasNotSimulated):
		return document, fmt.Errorf("%s: this is not a result of collsim run: a step has no check, as in the output of explain", path)
	}
	return document, nil
}

func wasNotSimulated(r results.Run) bool {
	return slices.ContainsFunc(r.Steps, func(s results.Step) bool { return s.Check == "" })
}
