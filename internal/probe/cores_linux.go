package probe

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

func findCores() (cores []core, warnings []string) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err == nil {
		cores = readCores(os.DirFS("/sys/devices/system/cpu"), allowed.IsSet)
	}
	if cores == nil {
		return anonymousCores(), []string{"/sys does not describe the cores, so they are taken to share one cache"}
	}
	return cores, nil
}

func readCores(sys fs.FS, allowed func(cpu int) bool) (cores []core) {
	read := func(parts ...string) string {
		text, _ := fs.ReadFile(sys, path.Join(parts...))
		return strings.TrimSpace(string(text))
	}
	folders, _ := fs.Glob(sys, "cpu[0-9]*")
	for _, folder := range folders {
		c := core{socket: read(folder, "topology/physical_package_id"), physical: read(folder, "topology/thread_siblings_list")}
		if _, err := fmt.Sscanf(folder, "cpu%d", &c.cpu); err != nil || c.physical == "" { // it is offline
			continue
		}
		if nodes, _ := fs.Glob(sys, folder+"/node[0-9]*"); nodes != nil {
			c.numa = path.Base(nodes[0])
		}
		caches, _ := fs.Glob(sys, folder+"/cache/index*")
		for _, cache := range caches {
			if read(cache, "level") == "3" {
				c.l3 = read(cache, "shared_cpu_list")
			}
		}
		c.allowed = allowed(c.cpu)
		cores = append(cores, c)
	}
	slices.SortFunc(cores, func(a, b core) int { return a.cpu - b.cpu })
	return cores
}

func pin(cpu int) error {
	if cpu == anywhere {
		return nil
	}
	var only unix.CPUSet
	only.Set(cpu)
	if err := unix.SchedSetaffinity(0, &only); err != nil {
		return fmt.Errorf("cannot pin a thread to cpu %d: %w", cpu, err)
	}
	return nil
}
