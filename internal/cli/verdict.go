package cli

import (
	"errors"
	"fmt"

	"github.com/collsim/collsim/results"
)

// verdict is nil if every point ran and came out right. Bad input outranks a fault.
func verdict(runs []results.Run) error {
	var first *results.Run
	var cause string
	troubled := 0
	for i := range runs {
		r := &runs[i]
		trouble := troubleOf(r)
		if trouble == "" {
			continue
		}
		if troubled++; first == nil || r.ErrorKind == results.BadInput && first.ErrorKind != results.BadInput {
			first, cause = r, trouble
		}
	}
	if first == nil {
		return nil
	}
	if len(runs) > 1 {
		at := first.Name
		if len(first.Point) > 0 {
			at = first.Point.String()
		}
		cause = fmt.Sprintf("%d of %d points failed; at %s: %s", troubled, len(runs), at, cause)
	}
	if first.ErrorKind == results.BadInput {
		return errors.New(cause)
	}
	return fault("%s", cause)
}

func troubleOf(r *results.Run) string {
	for i := range r.Steps {
		if step := &r.Steps[i]; step.Check == results.Wrong {
			return fmt.Sprintf("step %d, %s, gave a wrong result: %s", i+1, step.Collective, step.Fault)
		}
	}
	return r.Error
}
