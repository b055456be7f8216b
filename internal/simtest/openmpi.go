package simtest

import (
	"os"
	"testing"
)

// OpenMPI5 is the folder in which Open MPI 5.0 is installed. Without one, the test is skipped.
func OpenMPI5(t testing.TB) string {
	t.Helper()
	folder := os.Getenv("COLLSIM_OPENMPI5")
	if folder == "" {
		t.Skip("needs Open MPI 5.0, with its folder in COLLSIM_OPENMPI5")
	}
	return folder
}
