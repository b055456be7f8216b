//go:build !linux

package heap

func reserveHugePages(int) {}
