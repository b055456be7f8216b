//go:build !linux

package host

import "errors"

func addressSpace() (uint64, error) { return 0, errors.ErrUnsupported }

func obtainable() (uint64, error) { return 0, errors.ErrUnsupported }
