package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/calibrate/kit"
)

func measureCommand(a *app) *cobra.Command {
	var folder string
	c := &cobra.Command{
		Use:   "measure -o FOLDER",
		Short: "Write a benchmark and a script that measure a cluster",
		Long: `Measure writes the kit into a folder: a small C program, and a script that builds
it and runs it under mpirun or sbatch. In about ten minutes on a few nodes, it
measures what calibrate needs. Measure itself runs nothing, and never replaces a
file.`,
		Example: `  collsim measure -o kit
  sbatch --nodes=4 kit/run.sh
  collsim calibrate kit -o cluster.yaml`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if folder == "" || folder == "-" {
				return errors.New("name the folder to write with -o, as in: collsim measure -o kit")
			}
			if err := kit.Write(folder); err != nil {
				return err
			}
			return a.print(func(w io.Writer) error {
				_, err := fmt.Fprintf(w, `%[1]s has %[2]s and %[3]s. Load Open MPI, and run one of these in that folder:
  sbatch --nodes=4 %[3]s
  sh %[3]s -- --hostfile HOSTS
  sh %[3]s                        (only this computer)
Then give the folder to collsim calibrate.
`, folder, kit.Program, kit.Script)
				return err
			})
		},
	}
	c.Flags().StringVarP(&folder, "output", "o", "", "write the kit into `FOLDER`")
	_ = c.MarkFlagDirname("output")
	return c
}
