//go:build !linux

package probe

func findCores() (cores []core, warnings []string) {
	return anonymousCores(), []string{"only Linux tells probe which cores share a cache, so they are all taken to share one"}
}

func pin(int) error { return nil }
