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
Flags say what the files do not. FILE:NAME=VALUE says it for one file, and a
list such as --level l3,node says it for each run in a file.`

// measurementFlags are those of the commands that hold a machine against measurements.
type measurementFlags struct {
	machine string
	mca     []string
	facts   map[string]*string
}

func (f *measurementFlags) bind(c *cobra.Command, machineHelp string) {
	c.Flags().SortFlags = false
	c.Flags().StringVar(&f.machine, "machine", "", machineHelp)
	f.facts = map[string]*string{}
	for _, fact := range measured.GivenFacts() {
		f.facts[fact.Name] = c.Flags().String(fact.Name, "", fact.Doc)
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
	if arguments, err = e.loadStart(a, f.machine, arguments); err != nil || len(arguments) == 0 {
		return e, err
	}
	if e.options.MCA, err = applyMCA(a, &e.machine, e.options.MCA); err != nil {
		return e, err
	}
	given := measured.Facts{}
	for name, value := range f.facts {
		given[name] = *value
	}
	if e.Data, err = measured.Read(a.files, arguments, given); err != nil {
		return e, err
	}
	a.warn(e.Notes...)
	return e, nil
}
