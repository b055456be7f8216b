package conformance

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/collsim/collsim/internal/conformance/openmpi"
)

//go:embed recorder/*.py recorder/*.c recorder/*.h
var recorderFiles embed.FS

// Recorder asks a real Open MPI what it does.
type Recorder struct {
	OpenMPI openmpi.Installation
	// Log takes the recorder's complaints.
	Log io.Writer
}

// Replay records a case, with every parameter on mpirun's command line.
func (r Recorder) Replay(ctx context.Context, c *Case) (recording *Case, err error) {
	request, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	err = r.run(ctx, []string{"replay"}, request, func(c *Case) error {
		recording = c
		return nil
	})
	return recording, err
}

// Fresh records random cases, and hands over each as it comes. The options are those of record.py fresh.
func (r Recorder) Fresh(ctx context.Context, options []string, each func(*Case) error) error {
	return r.run(ctx, append([]string{"fresh"}, options...), nil, each)
}

func (r Recorder) run(ctx context.Context, args []string, input []byte, each func(*Case) error) error {
	folder, err := os.MkdirTemp("", "recorder-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, recorderFiles); err != nil {
		return err
	}

	script := exec.CommandContext(ctx, "python3", filepath.Join(folder, "recorder", "record.py"))
	if r.OpenMPI.Folder != "" {
		script.Args = append(script.Args, "--openmpi", r.OpenMPI.Folder)
	}
	script.Args = append(script.Args, args...)
	script.Stdin, script.Stderr = bytes.NewReader(input), r.Log
	recordings, err := script.StdoutPipe()
	if err != nil {
		return err
	}
	if err := script.Start(); err != nil {
		return err
	}
	for c, err := range Read(recordings) {
		if err == nil {
			err = each(c)
		}
		if err != nil {
			return errors.Join(err, recordings.Close(), script.Wait())
		}
	}
	if err := script.Wait(); err != nil {
		return fmt.Errorf("record.py: %w", err)
	}
	return nil
}
