//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// kitFolder has what a shell or a CSV file could take amiss.
const kitFolder = "it's my $kit, 100%"

// kitUser runs commands beside a new kit, on this computer's loopback alone.
type kitUser struct {
	t   *testing.T
	dir string
}

func newKitUser(t *testing.T) kitUser {
	if _, err := exec.LookPath("mpicc"); err != nil || runtime.NumCPU() < 2 || testing.Short() {
		t.Skip("needs Open MPI's mpicc and mpirun, two cores, and no -short")
	}
	u := kitUser{t, t.TempDir()}
	u.must("collsim", "measure", "-o", kitFolder)
	return u
}

func (u kitUser) try(name string, args ...string) (said string, status int) {
	command := commandIn(u.t, u.dir, name, args...)
	command.Env = append(command.Env, "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo", "MPIEXEC_TIMEOUT=240")
	output, err := command.CombinedOutput()
	return string(output), statusOf(err)
}

func (u kitUser) must(name string, args ...string) string {
	said, status := u.try(name, args...)
	require.Zero(u.t, status, said)
	return said
}

func (u kitUser) text(path string) string {
	text, err := os.ReadFile(filepath.Join(u.dir, path))
	require.NoError(u.t, err)
	return string(text)
}

// calibrate returns what the command said, and the machine. Times depend on the computer, so nothing checks them.
func (u kitUser) calibrate() (said, machine string) {
	said = u.must("collsim", "calibrate", kitFolder, "-o", "cluster.yaml")
	u.must("collsim", "machines", "cluster.yaml")
	return said, u.text("cluster.yaml")
}

const endsWithValidation = `kept for validation, \d\d+ rows: median [\d.]+%, 90th percentile [\d.]+%\n$`

func TestTheKitCalibratesRealOpenMPI(t *testing.T) {
	u := newKitUser(t)
	script := filepath.Join(kitFolder, "run.sh")

	u.must(filepath.Join(u.dir, script), "--rounds", "1", "--", "-n", "2")
	said, machine := u.calibrate()
	assert.Regexp(t, endsWithValidation, said)
	assert.Contains(t, said, "results-1: 1 round with Open MPI v")
	assert.Contains(t, said, "the network was not measured")
	assert.NotContains(t, said, "not measured: ")
	assert.Regexp(t, `\n  sockets: \d +# measured`, machine)
	assert.Regexp(t, `\n    curve: +# measured`, machine)
	assert.Contains(t, machine, "allreduce/recursive_doubling")
	assert.NotContains(t, machine, "allgather/bruck", "it is kept for validation")
	first := u.text(filepath.Join(kitFolder, "results-1/round-1/latency.csv"))

	u.must("sh", script, "--loopback", "--rounds", "1")
	said, machine = u.calibrate()
	assert.Regexp(t, endsWithValidation, said)
	assert.NotContains(t, said, "not measured")
	assert.Regexp(t, `\nlatency: .* # measured`, machine)
	assert.Regexp(t, `\n  most_nodes: 2 `, machine)
	assert.Equal(t, first, u.text(filepath.Join(kitFolder, "results-1/round-1/latency.csv")))
	assert.Regexp(t, `\nalltoall +all `, u.must("collsim", "validate", "--machine", "cluster.yaml", kitFolder))

	// The same run, as if it had been killed while it wrote its second broadcast.
	round := filepath.Join(kitFolder, "results-2/round-1")
	lines := strings.SplitAfter(u.text(filepath.Join(round, "collectives.csv")), "\n")
	require.NoError(t, os.WriteFile(filepath.Join(u.dir, round, "collectives.csv"), []byte(strings.Join(lines[:4], "")+lines[4][:20]), 0o600))
	require.NoError(t, os.Remove(filepath.Join(u.dir, round, "validation.csv")))
	require.NoError(t, os.Remove(filepath.Join(u.dir, round, "finished.txt")))
	said, machine = u.calibrate()
	assert.Contains(t, said, "allreduce/ring, allreduce/recursive_doubling")
	assert.Contains(t, said, "no rows that were kept for validation")
	assert.Regexp(t, `\nlatency: .* # measured`, machine)
}

func TestTheKitRunsUnderSlurm(t *testing.T) {
	if os.Getenv("COLLSIM_TEST_SLURM") == "" {
		t.Skip("no Slurm for tests is running: use .ci/slurm go test ./cmd/collsim")
	}
	u := newKitUser(t)
	said, status := u.try("sbatch", "--wait", "--output=job.log", filepath.Join(kitFolder, "run.sh"), "--rounds", "1", "--", "-n", "2")
	require.Zero(t, status, said+u.text("job.log"))
	said, _ = u.calibrate()
	assert.Regexp(t, endsWithValidation, said)
}

func TestTheKitsScriptStopsInTimeAndNamesMistakes(t *testing.T) {
	u := kitUser{t, t.TempDir()}
	u.must("collsim", "measure", "-o", ".")
	for arguments, want := range map[string]string{
		"MPICC=true sh run.sh --minutes":        "--minutes needs a whole number",
		"MPICC=true sh run.sh --rounds 1.5":     `--rounds needs a whole number from 1 to 999999, but has "1.5"`,
		"MPICC=true sh run.sh --hostfile hosts": "put mpirun's options after --",
		"MPICC=false sh run.sh":                 "load Open MPI first",
		"MPICC=true MPIRUN=false sh run.sh":     "mpirun failed in round 1",
	} {
		said, status := u.try("env", strings.Fields(arguments)...)
		assert.Equal(t, 2, status)
		assert.Contains(t, said, want)
	}

	// On this clock, a round takes 50 seconds.
	const date = "#!/bin/sh\necho >>ticks\necho $(($(wc -l <ticks) * 50))\n"
	require.NoError(t, os.WriteFile(filepath.Join(u.dir, "date"), []byte(date), 0o700))
	said := u.must("env", "PATH="+u.dir+":"+os.Getenv("PATH"), "MPICC=true", "MPIRUN=true", "sh", "run.sh", "--minutes", "3")
	assert.Contains(t, said, "Round 3 ended after 150 s.\nThe results are in "+filepath.Join(u.dir, "results-3"))
}
