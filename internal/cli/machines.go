package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim/machine"
)

func machinesCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "machines [MACHINE]",
		Short: "List the preset machines, or show one in full",
		Long: `Machines lists the presets. Given a preset, a file or lstopo's XML, it writes that
machine as a file that has every parameter, with what each means.`,
		Example: "  collsim machines\n  collsim machines ib-hdr",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, names []string) error {
			if len(names) == 0 {
				return a.print(func(w io.Writer) error { return listMachines(w, a.style()) })
			}
			m, err := loadMachine(a, names[0])
			if err != nil {
				return err
			}
			return a.print(func(w io.Writer) error {
				return machines.Write(w, &m, func(p *machine.Parameter) string { return p.Doc })
			})
		},
	}
}

// loadMachine reads a preset or a file, and shows its warnings.
func loadMachine(a *app, nameOrPath string) (machine.Machine, error) {
	m, err := machines.Load(a.files, nameOrPath)
	a.warn(m.Warnings...)
	return m, err
}

func listMachines(w io.Writer, style table.Style) error {
	presets, err := machines.Presets()
	if err != nil {
		return err
	}
	grid := table.Grid{Columns: []table.Column{
		{Title: "preset"}, {Title: "cores", Right: true}, {Title: "latency", Right: true}, {Title: "bandwidth", Right: true}, {Title: "description"},
	}}
	for _, m := range presets {
		grid.Add(m.Name, table.Count(m.Node.Cores()), m.Latency.String(), m.Bandwidth.String(), m.Description)
	}
	grid.Write(w, style)
	_, err = io.WriteString(w, "\nA network and a node can be combined, as in machine: [ib-hdr, epyc].\n")
	return err
}
