package cli

import (
	"github.com/spf13/cobra"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/calibrate"
	"github.com/collsim/collsim/internal/calibrate/kit"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/sim/machine"
)

// dataHelp ends the help of the commands that read measurements.
const dataHelp = `

DATA is the output of OSU's or Intel's MPI benchmarks, or CSV with the columns
  level,bytes,latency_us
  collective,algorithm,ranks,nodes,map_by,bytes,latency_us,statistic
Flags say what the files do not: --ranks 16 gives a fact, --column NP=ranks says
what a column holds, and --where NP=16 picks rows. FILE:NAME=VALUE is a flag for
one file. A list such as --level l3,node has a value for each run in a file.`

// measurementFlags are those of the commands that hold a machine against measurements.
type measurementFlags struct {
	machine string
	mca     []string
	facts   measured.Facts
}

func (f *measurementFlags) bind(c *cobra.Command, machineHelp string) {
	c.Flags().SortFlags = false
	c.Flags().StringVar(&f.machine, "machine", "", machineHelp)
	f.facts = measured.Facts{}
	for _, fact := range measured.GivenFacts() {
		c.Flags().Func(fact.Name, fact.Doc, func(value string) error { return f.facts.Set(fact.Name, value) })
	}
	c.Flags().StringArrayVar(&f.mca, "mca", nil, "an MCA parameter that the benchmarks ran with: --mca `NAME VALUE`")
	c.Args = needs("the files of measurements")
}

// experiment is a machine, and the measurements to hold it against.
type experiment struct {
	measured.Data
	kit     *kit.Results // nil unless an argument is a folder
	machine machine.Machine
	options calibrate.Options
}

func (f *measurementFlags) load(a *app, arguments []string) (e experiment, err error) {
	e.options.FS = a.files
	for _, text := range f.mca {
		name, value, err := splitMCA(text)
		if err != nil {
			return e, err
		}
		e.options.MCA = append(e.options.MCA, mca.Setting{Name: name, Value: value, Source: "--mca"})
	}
	if arguments, err = e.loadStart(a, f, arguments); err != nil {
		return e, err
	}
	if e.options.MCA, err = applyMCA(a, &e.machine, f.facts, e.options.MCA); err != nil || len(arguments) == 0 {
		return e, err
	}
	if e.Data, err = measured.Read(a.files, arguments, f.facts); err != nil {
		return e, err
	}
	a.warn(e.Notes...)
	return e, nil
}
