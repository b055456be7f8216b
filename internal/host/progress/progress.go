// Package progress shows how far a long job has come, and the time left.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// State is how far a job has come.
type State struct {
	Fraction float64
	Note     string // such as "12/40 points"
}

// Display writes progress to a stream, and keeps other text from running into it.
type Display struct {
	stream     io.Writer
	isTerminal bool
	lock       sync.Mutex
	drawn      int // columns
}

// NewDisplay redraws one line on a terminal. Elsewhere it adds a line each minute.
func NewDisplay(stream io.Writer, isTerminal bool) *Display {
	return &Display{stream: stream, isTerminal: isTerminal}
}

// Write is safe for concurrent use.
func (d *Display) Write(text []byte) (int, error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.erase()
	return d.stream.Write(text)
}

func (d *Display) erase() {
	if d.drawn > 0 {
		fmt.Fprintf(d.stream, "\r%*s\r", d.drawn, "")
		d.drawn = 0
	}
}

// Follow polls a job until stop is called. A short job shows nothing.
func (d *Display) Follow(poll func() State) (stop func()) {
	interval := time.Minute
	if d.isTerminal {
		interval = 400 * time.Millisecond
	}
	start, stopped := time.Now(), make(chan struct{})
	var follower sync.WaitGroup
	follower.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				d.draw(poll(), time.Since(start))
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		follower.Wait()
		d.lock.Lock()
		defer d.lock.Unlock()
		d.erase()
	}
}

func (d *Display) draw(s State, elapsed time.Duration) {
	const width = 24
	fraction := min(max(s.Fraction, 0), 1)
	parts := []string{fmt.Sprintf("%3d%%", int(100*fraction))}
	if s.Note != "" {
		parts = append(parts, s.Note)
	}
	if fraction > 0 {
		parts = append(parts, Roughly(elapsed.Seconds()*(1-fraction)/fraction)+" left")
	}
	d.lock.Lock()
	defer d.lock.Unlock()
	if !d.isTerminal {
		fmt.Fprintln(d.stream, "progress:", strings.TrimSpace(strings.Join(parts, ", ")))
		return
	}
	line := fmt.Sprintf("[%-*s] %s", width, strings.Repeat("#", int(width*fraction)), strings.Join(parts, "  "))
	d.drawn = max(d.drawn, len(line))
	fmt.Fprintf(d.stream, "\r%-*s", d.drawn, line)
}

// Roughly is a time in the one unit that suits it.
func Roughly(seconds float64) string {
	switch {
	case seconds < 100:
		return fmt.Sprintf("%.0f s", max(seconds, 1))
	case seconds < 100*60:
		return fmt.Sprintf("%.0f minutes", seconds/60)
	case seconds < 100*3600:
		return fmt.Sprintf("%.0f hours", seconds/3600)
	}
	return fmt.Sprintf("%.0f days", seconds/(24*3600))
}
