//go:build linux

package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
)

// contestTime is the least time for which a contest's runs are repeated.
const contestTime = 20 * time.Second

// contest is one collective, under our name for its algorithm and the peer's.
type contest struct {
	collective, algorithm, theirs string
	ranks                         int
	size                          sim.Bytes
}

func (c contest) String() string {
	return fmt.Sprintf("%s %s, %v, %d ranks", c.collective, c.algorithm, c.size, c.ranks)
}

// scenario is the contest with further top-level keys.
func (c contest) scenario(keys string) string {
	return fmt.Sprintf("ranks: %d\n%s\nsteps: [{collective: %s, algorithm: %s, size: %d, datatype: float64}]\n",
		c.ranks, keys, c.collective, c.algorithm, c.size)
}

// logGOPSDefaults is LogGOPSim's default machine.
const logGOPSDefaults = `machine: {model: loggops, latency: 2500ns, overhead: 1500ns, gap: 1000ns,
  gap_per_byte: 6ns, overhead_per_byte: 0ns, eager_limit: 65535}`

func contestHeader() {
	header("Case", "Peer", "collsim", "Peer's", "Speed", "Memory", "Speed, all three stages")
}

func (b *bench) peers() error {
	contestHeader()
	for _, c := range []contest{
		{"bcast", "binomial", "binomialtreebcast", 1 << 18, sim.KiB},
		{"bcast", "binomial", "binomialtreebcast", 1 << 20, sim.KiB},
		{"allreduce", "recursive_doubling", "dissemination", 1 << 16, sim.KiB},
		{"allreduce", "recursive_doubling", "dissemination", 1 << 18, sim.KiB},
		{"allreduce", "ring", "allreduce_ring", 1024, sim.MiB},
	} {
		if b.logGOPSim != "" && b.wants(c.String()+" LogGOPSim") {
			if err := b.againstLogGOPSim(c, "off"); err != nil {
				return err
			}
		}
	}
	return b.againstSMPI()
}

func (b *bench) againstLogGOPSim(c contest, fold string) error {
	// The first two stages take up to a minute, and are timed once.
	generate, err := b.command(nil, filepath.Join(b.logGOPSim, "schedgen"),
		"-p", c.theirs, "-s", strconv.Itoa(c.ranks), "-d", strconv.Itoa(int(c.size)), "-o", "schedule.goal")
	if err != nil {
		return err
	}
	compile, err := b.command(nil, filepath.Join(b.logGOPSim, "txt2bin"), "-i", "schedule.goal", "-o", "schedule.bin")
	if err != nil {
		return err
	}

	var step results.Step
	var theirs bytes.Buffer
	used, err := b.interleaveFor(contestTime, b.simulate(c.scenario("data: none\nfold: "+fold+"\n"+logGOPSDefaults), &step), func() (usage, error) {
		return b.command(&theirs, filepath.Join(b.logGOPSim, "LogGOPSim"), "-b", "-f", "schedule.bin")
	})
	if err != nil {
		return err
	}
	ours := sim.Time(step.Latency.Max) / sim.Nanosecond
	if !regexp.MustCompile(fmt.Sprintf(`finishing time at host \d+: %d `, ours)).Match(theirs.Bytes()) {
		return fmt.Errorf("%v: collsim predicts %d ns, but LogGOPSim says:\n%s", c, ours, &theirs)
	}
	compare(c.String(), "LogGOPSim", used, times((generate.cpu+compile.cpu+used[1].cpu)/used[0].cpu))
	return nil
}

func compare(name, peer string, used []usage, allStages string) {
	ours, theirs := used[0], used[1]
	row(name, peer, ours, theirs, times(theirs.cpu/ours.cpu), fmt.Sprintf("%.2f", ours.peakMiB/theirs.peakMiB), allStages)
}

func times(ratio float64) string { return fmt.Sprintf("%.1fx", ratio) }
