//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
)

//go:embed smpi/coll.c
var smpiProgram string

// smpiMode is how SMPI treats the data.
type smpiMode string

const (
	smpiShared smpiMode = "shared" // every buffer is the same pages
	smpiReal   smpiMode = "real"
	smpiReplay smpiMode = "replay" // no program and no buffers: its cheapest for large messages
)

const ranksPerNode = 32

// smpiFastest turns off all that a collective's timing does not need.
var smpiFastest = []string{
	"smpi/simulate-computation:no", "smpi/host-speed:1Gf", "smpi/wtime:0", "smpi/pedantic:no",
	"contexts/stack-size:16", "contexts/factory:raw",
	"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0",
}

// smpiPlatform is equal nodes on one switch. A route crosses two links.
const smpiPlatform = `<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-%d" speed="1Gf" core="%d" bw="12.5GBps" lat="0.5us"
           sharing_policy="SPLITDUPLEX" loopback_bw="10GBps" loopback_lat="0.2us"/>
</platform>
`

// buildSMPI compiles the MPI program, or reports that SimGrid is missing.
func (b *bench) buildSMPI() (bool, error) {
	if _, missing := exec.LookPath("smpicc"); missing != nil {
		log.Printf("skipping SMPI: %v", missing)
		return false, nil
	}
	if err := b.write("coll.c", smpiProgram); err != nil {
		return false, err
	}
	_, err := b.command(nil, "smpicc", "-O2", "-o", "coll.bin", "coll.c")
	return err == nil, err
}

func (b *bench) againstSMPI() error {
	if built, err := b.buildSMPI(); !built {
		return err
	}
	for _, c := range []struct {
		contest
		mode smpiMode
	}{
		{contest{"allreduce", "recursive_doubling", "rdb", 4096, 8}, smpiShared},
		{contest{"bcast", "binomial", "binomial_tree", 16384, 8}, smpiShared},
		{contest{"allreduce", "ring", "lr", 512, 16 * sim.MiB}, smpiReplay},
		{contest{"allreduce", "ring", "lr", 256, sim.MiB}, smpiReal},
	} {
		peer, data := "SMPI, "+string(c.mode), "none"
		if c.mode == smpiReal {
			data = "real"
		}
		if !b.wants(c.String() + " " + peer) {
			continue
		}
		ours := b.simulate(c.scenario(fmt.Sprintf("data: %s\nfold: off\nranks_per_node: %d", data, ranksPerNode)), new(results.Step))
		used, err := b.interleaveFor(contestTime, ours, b.smpi(c.contest, c.mode))
		if err != nil {
			return err
		}
		compare(c.String(), peer, used, "")
	}
	return nil
}

// smpi times SimGrid's simulator alone, without the script that starts it.
func (b *bench) smpi(c contest, mode smpiMode) program {
	return func() (used usage, err error) {
		var hosts, traces strings.Builder
		files := map[string]string{"platform.xml": fmt.Sprintf(smpiPlatform, (c.ranks-1)/ranksPerNode, ranksPerNode)}
		for rank := range c.ranks {
			fmt.Fprintf(&hosts, "n%d\n", rank/ranksPerNode)
			if mode == smpiReplay {
				fmt.Fprintf(&traces, "trace%d\n", rank)
				files[fmt.Sprint("trace", rank)] = fmt.Sprintf("%[1]d init\n%[1]d %s\n%[1]d finalize\n", rank, c.replayed())
			}
		}
		files["hosts"], files["traces"] = hosts.String(), traces.String()
		for name, text := range files {
			if err := b.write(name, text); err != nil {
				return used, err
			}
		}

		args := []string{
			"-no-privatize", "-wrapper", "/usr/bin/time -q -o usage -f %U,%S,%e,%M", "-np", strconv.Itoa(c.ranks),
			"-platform", "platform.xml", "-hostfile", "hosts", "--log=xbt_cfg.thres:warning",
			fmt.Sprintf("--cfg=smpi/%s:%s", c.collective, c.theirs),
		}
		for _, setting := range smpiFastest {
			args = append(args, "--cfg="+setting)
		}
		if mode == smpiReplay {
			args = append(args, "-replay", "traces")
		} else {
			args = append(args, "./coll.bin", c.collective, strconv.Itoa(int(c.size)), string(mode))
		}
		if _, err := b.command(nil, "smpirun", args...); err != nil {
			return used, err
		}
		report, err := os.ReadFile(filepath.Join(b.dir, "usage"))
		if err != nil {
			return used, err
		}
		var user, system, peakKiB float64
		_, err = fmt.Sscanf(string(report), "%f,%f,%f,%f", &user, &system, &used.wall, &peakKiB)
		used.cpu, used.peakMiB = user+system, peakKiB/1024
		return used, err
	}
}

// replayed is the call in SMPI's trace format. The zeros are no computation, root 0 and doubles.
func (c contest) replayed() string {
	count := c.size / 8
	switch c.collective {
	case "reduce":
		return fmt.Sprintf("reduce %d 0 0 0", count)
	case "allgather", "alltoall":
		return fmt.Sprintf("%s %d %[2]d 0 0", c.collective, count)
	}
	return fmt.Sprintf("%s %d 0 0", c.collective, count)
}
