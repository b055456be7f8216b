// Package conformance holds collsim to recordings of the real Open MPI 4.1 and 5.0.
// The programs in recorder/ make them; see docs/conformance.md.
package conformance

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/collsim/collsim/results"
)

// Case is a scenario, and what Open MPI did with it.
type Case struct {
	ID       string         `json:"id,omitempty"`
	Scenario map[string]any `json:"scenario"`
	// Files are in the folder of the run, by name.
	Files map[string]string `json:"files,omitempty"`
	// Fault says how Open MPI failed, if it did. There are then no steps.
	Fault  string `json:"fault,omitempty"`
	Expect struct {
		// Steps has those that are collectives.
		Steps []Step `json:"steps"`
	} `json:"expect,omitzero"`
}

// showsSegments is true where each call was recorded with coll/sm's segment: for
// blocking calls under 4.1 on one node.
func (c *Case) showsSegments() bool {
	_, hasNodes := c.Scenario["ranks_per_node"]
	isNonblocking := func(s Step) bool { return s.Component == "libnbc" }
	return !hasNodes && c.Scenario["library"] != "openmpi-5.0" && !slices.ContainsFunc(c.Expect.Steps, isNonblocking)
}

// Step is the record of one call.
type Step struct {
	Component string `json:"component"`
	// Ordered is false where timing can decide the order of a rank's postings. They are then sorted.
	Ordered *bool `json:"ordered,omitempty"`
	// Check is set only where Open MPI's result was wrong.
	Check results.Check `json:"check,omitempty"`
	// Detail has Components only if ranks differ, and a CRC32 only where MPI defines a result.
	results.Detail
}

// Read decodes one case after another. An error is the last item.
func Read(r io.Reader) iter.Seq2[*Case, error] {
	return func(yield func(*Case, error) bool) {
		decoder := json.NewDecoder(r)
		decoder.UseNumber() // so that a large count is not written back as a float
		for {
			c := new(Case)
			err := decoder.Decode(c)
			if errors.Is(err, io.EOF) || !yield(c, err) || err != nil {
				return
			}
		}
	}
}

// ReadFile reads a .jsonl or .jsonl.gz file of cases.
func ReadFile(path string) ([]*Case, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	var cases []*Case
	for c, err := range Read(text) {
		if err != nil {
			return nil, fmt.Errorf("%s: case %d: %w", path, len(cases)+1, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}
