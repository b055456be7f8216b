package sweep

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/collsim/collsim/internal/files/output"
	"github.com/collsim/collsim/results"
)

const (
	// saveEvery is the most finished work that a kill can cost. A shorter sweep writes nothing.
	saveEvery = 250 * time.Millisecond
	// keepFor is how long an abandoned checkpoint stays.
	keepFor = 60 * 24 * time.Hour
	pattern = "sweep-%s.checkpoint"
)

// Checkpoint keeps the finished points of one sweep in a file, a line for each,
// until their results are safely written. A nil Checkpoint keeps nothing.
type Checkpoint struct {
	// Dir is the folder for the file, which is named after the sweep.
	Dir string

	path    string
	stopped chan struct{}
	saver   sync.WaitGroup
	kept    int
	err     error

	lock    sync.Mutex
	unsaved []record
}

type record struct {
	// Build keeps one build of collsim from taking another's results.
	Build uint32       `json:"build"`
	Point int          `json:"index"`
	Run   *results.Run `json:"run"`
}

var thisBuild = sync.OnceValue(func() uint32 {
	hash := crc32.NewIEEE()
	if path, err := os.Executable(); err == nil {
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			_, _ = io.Copy(hash, file)
		}
	}
	return hash.Sum32()
})

// start returns what was kept before, and begins to save.
func (c *Checkpoint) start(name string, notice func(string)) map[int]results.Run {
	if c == nil {
		return nil
	}
	c.path, c.stopped = filepath.Join(c.Dir, fmt.Sprintf(pattern, name)), make(chan struct{})
	kept := map[int]results.Run{}
	saved, _ := os.ReadFile(c.path)
	for line := range bytes.Lines(saved) {
		// A kill may have cut a line short.
		var r record
		if json.Unmarshal(line, &r) == nil && r.Run != nil && r.Build == thisBuild() {
			kept[r.Point] = *r.Run
		}
	}
	c.kept = len(kept)
	c.saver.Go(func() {
		for ticks := time.Tick(saveEvery); ; {
			select {
			case <-c.stopped:
				return
			case <-ticks:
				if _, err := c.Save(); err != nil {
					notice(fmt.Sprintf("finished points cannot be kept, so an interruption would lose them: %v; name another folder with --checkpoints", err))
					return
				}
			}
		}
	})
	return kept
}

func (c *Checkpoint) keep(point int, run *results.Run) {
	if c != nil {
		c.lock.Lock()
		defer c.lock.Unlock()
		c.unsaved = append(c.unsaved, record{Point: point, Run: run})
	}
}

func (c *Checkpoint) stop() {
	if c != nil {
		close(c.stopped)
		c.saver.Wait()
	}
}

// Save writes the points that are not yet on disk, and returns how many are.
func (c *Checkpoint) Save() (points int, err error) {
	if c == nil {
		return 0, nil
	}
	c.lock.Lock()
	records := c.unsaved
	c.unsaved = nil
	c.lock.Unlock()
	if c.err == nil && len(records) > 0 {
		if c.err = c.append(records); c.err == nil {
			c.kept += len(records)
		}
	}
	return c.kept, c.err
}

func (c *Checkpoint) append(records []record) error {
	if c.kept == 0 {
		if err := os.MkdirAll(c.Dir, 0o700); err != nil {
			return err
		}
		c.removeAbandoned()
	}
	file, err := os.OpenFile(c.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	err = output.Buffered(file, func(w io.Writer) error {
		fmt.Fprintln(w) // ends a line that was cut short
		encoder := json.NewEncoder(w)
		for _, r := range records {
			r.Build = thisBuild()
			if err := encoder.Encode(r); err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, file.Close())
}

func (c *Checkpoint) removeAbandoned() {
	entries, _ := os.ReadDir(c.Dir)
	for _, entry := range entries {
		isOurs, _ := filepath.Match(fmt.Sprintf(pattern, "*"), entry.Name())
		if info, err := entry.Info(); isOurs && err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.Remove(filepath.Join(c.Dir, entry.Name()))
		}
	}
}

// Discard removes the file, once the results are safe elsewhere.
func (c *Checkpoint) Discard() {
	if c != nil && c.path != "" {
		_ = os.Remove(c.path)
	}
}
