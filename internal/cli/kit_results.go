package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/collsim/collsim/internal/calibrate"
	"github.com/collsim/collsim/internal/calibrate/kit"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/host/progress"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/sim/machine"
)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// loadStart reads the machine, and the kit if an argument is a folder. It returns the other arguments.
func (e *experiment) loadStart(a *app, f *measurementFlags, arguments []string) (files []string, err error) {
	files = slices.DeleteFunc(slices.Clone(arguments), isFolder)
	ofFiles := maps.Clone(f.facts)
	delete(ofFiles, measured.LibraryFact)
	switch folders := len(arguments) - len(files); {
	case folders > 1:
		return nil, errors.New("name only one folder: runs on different nodes or transports are different machines")
	case folders == 0 && f.machine == "":
		return nil, fmt.Errorf("%s is not the folder of a kit (see collsim measure), so name a preset or a file with --machine", arguments[0])
	case len(files) == 0 && len(ofFiles) > 0:
		return nil, fmt.Errorf("--%s describes files of measurements, but a kit records its own facts; remove it", slices.Sorted(maps.Keys(ofFiles))[0])
	case folders == 0:
		e.machine, err = loadMachine(a, f.machine)
		return files, err
	}
	if e.kit, err = kit.Read(a.files, arguments[slices.IndexFunc(arguments, isFolder)], f.facts[measured.LibraryFact]); err != nil {
		return nil, err
	}
	if e.machine, err = e.kit.Start(f.machine); err != nil {
		return nil, err
	}
	a.note(fmt.Sprintf("read %s: %s with %s", e.kit.Folder, table.Plural(e.kit.Rounds, "round"), e.kit.Library))
	a.warn(slices.Concat(e.machine.Warnings, e.kit.Warnings)...)
	return files, nil
}

// addKitToFit adds the kit's rows, but for those that were kept.
func (e *experiment) addKitToFit() {
	if e.kit != nil {
		e.Rows, e.Paths = slices.Concat(e.kit.Fitted, e.Rows), append(e.Paths, e.kit.Folder)
	}
}

// addKitToScore adds only the rows that were kept, as the others may have been fitted.
func (e *experiment) addKitToScore() error {
	if e.kit == nil {
		return nil
	}
	if e.Rows = slices.Concat(e.kit.Kept, e.Rows); len(e.Rows) == 0 {
		return errors.New(e.kit.Folder + " has no rows that were kept for validation")
	}
	return nil
}

// creditKit marks the kit's own figures as measured, where the fit has left them.
func (e *experiment) creditKit(fit *calibrate.Result) {
	if e.kit == nil {
		return
	}
	for _, path := range e.kit.MeasuredIn(&fit.Machine) {
		fit.Origins[path] = calibrate.Measured
	}
}

// reportOnKept ends a calibration from a kit with the error on the rows that it did not see.
func (e *experiment) reportOnKept(ctx context.Context, a *app, fitted *machine.Machine) error {
	if e.kit == nil {
		return nil
	}
	if len(e.kit.Kept) == 0 {
		a.note("the run has no rows that were kept for validation, so the error on other rows is unknown")
		return nil
	}
	e.options.Sweep.Notice, e.options.Sweep.Progress = a.note, new(sweep.Progress)
	stop := a.stderr.Follow(func() progress.State { return stateOf(e.options.Sweep.Progress) })
	predictions, err := calibrate.Predict(ctx, fitted, e.kit.Kept, e.options)
	if stop(); err != nil {
		return err
	}
	a.warn(calibrate.Warnings(fitted, predictions)...)
	summary := calibrate.Summarize(predictions)
	a.note(fmt.Sprintf("error on what was kept for validation, %s: %v", table.Plural(summary.Rows, "row"), summary.Error))
	return nil
}
