// Package batch runs a scenario file in one call, as `collsim run` does.
package batch

import (
	"context"
	"errors"

	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/compare"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
)

// RunFile loads a scenario from this computer's files, and runs it.
func RunFile(ctx context.Context, path string, options run.Options, overrides ...scenarios.Override) (results.Document, error) {
	file, err := scenarios.Load(path, scenarios.Options{Overrides: overrides})
	if err != nil {
		return results.Document{}, err
	}
	return Run(ctx, file, options)
}

// Run runs all the points of a scenario side by side. The error is that of the
// first point that failed; the other points still have their results. A wrong
// result is no error: the step's Check says so.
func Run(ctx context.Context, file *scenarios.File, options run.Options) (results.Document, error) {
	document, err := sweep.Run(ctx, sweep.Files(file), sweep.Options{Run: options})
	compare.Annotate(document.Runs)
	for _, r := range document.Runs {
		switch r.ErrorKind {
		case results.ProgramFailed:
			return document, &run.Failure{Err: errors.New(r.Error)}
		case results.BadInput:
			return document, errors.New(r.Error)
		}
	}
	return document, err
}
