package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/probe"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim/machine"
)

func probeCommand(a *app) *cobra.Command {
	var start string
	var out outputFlags
	c := &cobra.Command{
		Use:   "probe",
		Short: "Measure this node's cache-line latency and copy rates",
		Long: `Probe measures what coll/sm's times depend on: how long a cache line takes from
core to core at each level of this node, and how fast a core copies and reduces.
It needs no MPI, and writes a machine file. Run it on an idle compute node, with
all its cores.`,
		Example: `  collsim probe -o node.yaml
  collsim probe --machine ib-hdr -o cluster.yaml`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			m := machine.Default()
			if start != "" {
				if m, err = loadMachine(a, start); err != nil {
					return err
				}
			}
			if m.Model != machine.Hierarchical {
				return fmt.Errorf("%s uses the %s model, which has no caches; probe measures for the hierarchical model", start, m.Model)
			}
			if err := a.outputs.Claim(out.path); err != nil {
				return err
			}
			figures, err := probe.Measure(c.Context())
			if err != nil {
				return err
			}
			a.warn(figures.Warnings...)
			ownLayout := m.Node == machine.Default().Node && !hasOwnLevels(&m)
			if ownLayout {
				m.Node = figures.Node
			} else if m.Node != figures.Node {
				a.warn(fmt.Sprintf("the nodes of %s are laid out differently from this one, which has %s", start, table.Plural(figures.Node.Cores(), "core")))
			}
			measured := figures.Apply(&m)
			m.Name = ""
			return out.write(a, func(w io.Writer, _ table.Style) error {
				fmt.Fprintln(w, "# Written by collsim probe. Only the values marked as measured describe its node.")
				return machines.Write(w, &m, func(p *machine.Parameter) string {
					if slices.Contains(measured, p.Path) || ownLayout && strings.HasPrefix(p.Path, "node.") {
						return "measured"
					}
					return ""
				})
			})
		},
	}
	c.Flags().StringVar(&start, "machine", "", "the preset or `FILE` that gives all other values")
	c.Flags().StringVarP(&out.path, "output", "o", "", "write the machine to `FILE` in place of standard output")
	return c
}

// hasOwnLevels reports whether a machine says anything about the inside of its nodes.
func hasOwnLevels(m *machine.Machine) bool {
	usual := machine.Default()
	return slices.ContainsFunc(machine.Parameters(), func(p *machine.Parameter) bool {
		return p.Level != nil && machines.Show(m, p) != machines.Show(&usual, p)
	})
}
