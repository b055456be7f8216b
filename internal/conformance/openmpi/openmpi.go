// Package openmpi finds the real Open MPI on this computer, for the checks that compare collsim with it.
package openmpi

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Variable names the folder of Open MPI 5.0, if it is not where .ci/install puts it.
const Variable = "COLLSIM_OPENMPI5"

// Installation is an Open MPI whose jobs can be kept on loopback.
type Installation struct {
	// Folder is empty for the programs on the PATH.
	Folder  string
	Version string
}

// System is the Open MPI 4.1 on the PATH. The error says why a check must be skipped.
func System(ctx context.Context) (Installation, error) {
	found, err := series(ctx, "", "4.1.")
	if err == nil {
		_, err = exec.LookPath("mpicc")
	}
	if err != nil {
		return found, fmt.Errorf("needs Open MPI 4.1 on the PATH: %w", err)
	}
	return found, nil
}

// Five is Open MPI 5.0. The error says why a check must be skipped.
func Five(ctx context.Context) (Installation, error) {
	home, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	found, err := series(ctx, cmp.Or(os.Getenv(Variable), filepath.Join(cache, "collsim-tools", "openmpi-5.0")), "5.0.")
	if err != nil {
		return found, fmt.Errorf("needs Open MPI 5.0, from .ci/install or in the folder that %s names: %w", Variable, err)
	}
	return found, nil
}

func series(ctx context.Context, folder, prefix string) (Installation, error) {
	found, err := In(ctx, folder)
	if err == nil && !strings.HasPrefix(found.Version, prefix) {
		err = fmt.Errorf("found version %s", found.Version)
	}
	return found, err
}

// In is the installation in a folder. It fails where a private network is refused.
func In(ctx context.Context, folder string) (Installation, error) {
	found := Installation{Folder: folder}
	if _, err := exec.LookPath(found.program("mpirun")); err != nil {
		return found, err
	}
	output, err := found.Command(ctx, "mpirun", "--version").CombinedOutput()
	if err != nil {
		return found, fmt.Errorf("mpirun does not start in a private network: %w: %s", err, strings.TrimSpace(string(output)))
	}
	_, after, _ := strings.Cut(string(output), "(Open MPI) ")
	if found.Version, _, _ = strings.Cut(after, "\n"); found.Version == "" {
		return found, fmt.Errorf("%s is not Open MPI's", found.program("mpirun"))
	}
	return found, nil
}

// mpirun listens on every interface, so each program gets a network that has only loopback.
var privateNetwork = []string{"--map-root-user", "--net", "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"`, "-"}

// Command runs one of the installation's programs, such as mpirun, in a private
// network. The program sees itself as root.
func (i Installation) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "unshare", slices.Concat(privateNetwork, []string{i.program(program)}, args)...)
}

func (i Installation) program(name string) string {
	if i.Folder == "" {
		return name
	}
	return filepath.Join(i.Folder, "bin", name)
}
