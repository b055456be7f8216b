package measured

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLibraryOfARow(t *testing.T) {
	const (
		table        = "collective,algorithm,ranks,nodes,bytes,latency_us\nbcast,0,8,2,64,2.5\n"
		older, newer = "# library: Open MPI v4.1.1\n", "# library: openmpi-4.1.8\n"
		lacking      = "# library: MPICH Version: 4.1.2\n"
	)
	for _, c := range []struct{ text, flag, want, note string }{
		{table, "", "[<nil>]", ""},
		{"# library: Open MPI v4.1.4\n" + table, "", "[<nil>]", ""},
		{newer + table, "", "[openmpi-4.1.8]", ""},
		{table + newer, "", "[openmpi-4.1.8]", ""},
		{"\"# Library: Open MPI v4.1.8, package: x\",,,,,\n" + table, "", "[openmpi-4.1.8]", ""},
		{older + table + newer + table, "", "[openmpi-4.1.1 openmpi-4.1.8]", ""},
		{older + table + newer + "bcast,0,8,2,64,2.5\n", "", "[openmpi-4.1.1 openmpi-4.1.8]", ""},
		{newer + osuBarrier, "", "[openmpi-4.1.8]", ""},
		{table, "4.1.6", "[openmpi-4.1.6]", ""},
		{older + table, "openmpi-4.1.6", "[openmpi-4.1.1]", "the file gives its own library"},
		{lacking + table, "", "[<nil>]", `"MPICH Version: 4.1.2", which collsim does not have`},
		{lacking + table, "openmpi-4.1.8", "[openmpi-4.1.8]", ""},
		{lacking + osuLatency, "", "[<nil> <nil> <nil>]", ""},
	} {
		facts := Facts{LibraryFact: c.flag, ranksFact: "8", nodesFact: "2", algorithmFact: "0", levelFact: "l3"}
		data, err := parse(c.text, facts)
		require.NoError(t, err, c)
		var libraries []any
		for _, row := range data.Rows {
			libraries = append(libraries, row.Library)
		}
		assert.Equal(t, c.want, fmt.Sprint(libraries), c)
		if notes := fmt.Sprint(data.Notes); c.note == "" {
			assert.NotContains(t, notes, "library", c)
		} else {
			assert.Contains(t, notes, c.note, c)
		}
	}
	_, err := parse(table, Facts{LibraryFact: "openmpi-6.0"})
	assert.ErrorContains(t, err, `unknown library "openmpi-6.0"; choose one of openmpi-4.1.0`)
}
