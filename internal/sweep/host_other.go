//go:build !linux

package sweep

import "errors"

func addressSpace() (uint64, error) { return 0, errors.ErrUnsupported }
