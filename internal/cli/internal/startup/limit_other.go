//go:build !linux

package startup

func lowerAddressLimit() (restore func()) { return func() {} }
