package measured

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/sim"
)

func notesOf(t *testing.T, text, facts string) string {
	t.Helper()
	d, err := with(text, facts)
	require.NoError(t, err, text)
	return strings.Join(d.Notes, "\n")
}

func TestTablesAsPandasAndRWriteThem(t *testing.T) {
	var forms []form
	for _, text := range []string{
		"   size  time_us\n0     8      1.5\n1  4096     2000",
		"\"size\" \"time (us)\"\n\"1\" 8 1.5\n\"2\" 4096 2000",
		"\"size\",\"time_us\"\n\"1\",8,1.5\n\"2\",4096,2000",
		"size,time_ms_std,time_ms_mean,time_ms_max\n8,1,0.0015,9\n4096,1,2,9",
		",time_ms,time_ms\n,std,mean\nsize,,\n8,1,0.0015\n4096,1,2",
		"size,round_trip_time_us\n8,3\n4096,4000",
		"size,Avg RTT (us),one-way latency (us)\n8,9,1.5\n4096,9,2000",
	} {
		forms = append(forms, form{text, latency, twoRows})
	}
	checkRead(t, append(forms,
		form{"0,1\n8,1.5\n4096,2000", latency + ":column=1=size:column=2=time", twoRows},
		form{",0,1\n0,8,1.5\n1,4096,2000", latency + ":column=2=size:column=3=time", twoRows},
		form{"size,T\n8,0.003\n4096,4", latency + ":column=T=round-trip ms", twoRows},
		form{"when,trial,size,us\n2027-01-02 10:00:01,1,8,1\n2027-01-02 10:00:09,2,8,2", latency, "latency 8 B 1 µs, latency 8 B 2 µs"},
	))
	checkRefused(t, []form{
		{"size,us\n8,1,5\n16,1,6", latency, "put quotes around"},
		{"run,size,us\nucx,8,1\ntcp,8,2", latency, `column "run"`},
		{"np,size,rtt_us\n4,8,1", bcast + ":algorithm=0", "--column rtt_us=time"},
		{"alg,np,size,us\nlinear,4,8,1", bcast, `did you mean "basic_linear"`},
		{"level,size,us\ninter-node,8,1", "", "network (two nodes)"},
	})
}

func TestWideTables(t *testing.T) {
	const job = "benchmark=bcast:nodes=1:"
	for _, text := range []string{
		"size,iterations,Time chain (us),binomial_ms,Alg 3,std\n8,100,1,0.002,3,9",
		"size;chain_us_mean;chain_us_max;binomial_us_mean;3\n8;1;9;2;3",
		",time_ns,time_ns,time_ns\nalgorithm,chain,binomial,3\nsize,,,\n8,1000,2000,3000",
		"size, chain, binomial, 3\n-, ns, ns, ns\n8, 1000, 2000, 3000",
		"size, chain, binomial, alg3\n8, 1, 2, 3",
		"size chain binomial 3\n8 1.0 2.0 3.0",
	} {
		_, err := with(text, job+"ranks=4")
		require.ErrorContains(t, err, "--headings algorithm", text)
		var got []any
		for _, r := range rowsOf(t, text, job+"ranks=4:headings=algorithm") {
			got = append(got, r.Algorithm, r.Time)
		}
		assert.Equal(t, []any{"chain", sim.Microsecond, "binomial", 2 * sim.Microsecond, "3", 3 * sim.Microsecond}, got, text)
	}
	rows := rowsOf(t, "Latency in ms;;\nsize;np=2;4 procs\n8;1,5;2", job+"algorithm=0:headings=ranks")
	assert.Equal(t, []any{2, 4, 2 * sim.Millisecond}, []any{rows[0].Ranks, rows[1].Ranks, rows[1].Time})

	checkRead(t, []form{
		{"ranks,X8,4 KiB\n4,1.5,2000", job + "algorithm=0:headings=size", "bcast 8 B 1.5 µs, bcast 4 KiB 2 ms"},
		{"size,time_1,time_2\n8,1,2", latency + ":headings=run:run=2", "latency 8 B 2 µs"},
		{"size,us\n8,1", latency + ":headings=level", "latency 8 B 1 µs"},
	})
	checkRefused(t, []form{
		{"size,a,b\n8,1,2", latency + ":headings=size", `the column "size" holds that`},
		{"size,a,b\n8,1,2", latency + ":headings=levl", `did you mean "level"`},
		{"size,us,,size,us\n8,1,,16,2", latency + ":headings=run", "side by side"},
	})
}

func TestACellMayNameItsFact(t *testing.T) {
	var got []any
	for _, r := range rowsOf(t, "mapping,alg,np,size,us\n--map-by node,alg3,np=4,8,1\nbycore,Algorithm 2,8 procs,8,1\ndefault,chain,4,8,1", bcast) {
		got = append(got, r.MapBy, r.Algorithm, r.Ranks)
	}
	assert.Equal(t, []any{"node", "3", 4, "core", "2", 8, "slot", "chain", 4}, got)
}

func TestAnEmptyCellMayHaveBeenMerged(t *testing.T) {
	const merged = "Algorithm,Mapping,np,size,us\nchain,node,4,8,1\n,,4,16,2"
	checkRefused(t, []form{{merged, bcast, `f:3: the column "Algorithm" is empty in this row`}})
	notes := notesOf(t, merged, bcast+":algorithm=0")
	assert.Contains(t, notes, `f:3: where the column "Algorithm" is empty, the algorithm is read as 0`)
	assert.Contains(t, notes, `f:3: where the column "Mapping" is empty, the map-by is read as slot`)
}

func TestPartsOfACSVFileAreRunsIfTheyMayDiffer(t *testing.T) {
	for _, between := range []string{"size,us", "# other node"} {
		text := "size,us\n8,1\n16,2\n" + between + "\n8,3\n16,4"
		checkRefused(t, []form{{text, latency, "it has 2 runs"}})
		checkRead(t, []form{{text, latency + ":run=2", "latency 8 B 3 µs, latency 16 B 4 µs"}})
	}
	checkRead(t, []form{
		{"level,size,us\nl3,8,1\n# again\nl3,8,2", "", "latency 8 B 1 µs, latency 8 B 2 µs"},
		{"size,us\n8,1\n,\n8,2", latency, "latency 8 B 1 µs, latency 8 B 2 µs"},
	})
}

func TestOtherTextIsNoRow(t *testing.T) {
	const osu = "# OSU MPI Latency Test\n# Size Latency (us)\n8 1.50\n4096 2000.00\n"
	const csv = "size,us\n8,1.5\n4096,2000\n"
	for text, note := range map[string]string{
		csv + "Average,1000.75":          `f:4: skipped "Average,1000.75"`,
		csv + "srun: error: n1: task 3":  `f:4: skipped "srun: error`,
		csv + "8192,#DIV/0!":             "f:4: skipped: there is no measured value",
		osu + "0.01user 0.02system":      `f:5: skipped "0.01user`,
		osu + "JobID NCPUS\n123456 64":   `f:6: skipped "123456 64"`,
		"8 1.5 9\n4096 2000.0 9":         "f:1: these 3 columns have no header",
		strings.TrimSuffix(osu, ".00\n"): "f:4: this line ends the table, but has no decimals",
	} {
		checkRead(t, []form{{text, latency, twoRows}})
		assert.Contains(t, notesOf(t, text, latency), note)
	}
}

func TestRowsOfOneJobKeepTheirOwnSizesAndTimes(t *testing.T) {
	checkRead(t, []form{
		{"np,size,us\n4,8,1\n4,,2\n4,16,3\n4,,4", bcast + ":algorithm=0:size=32", "bcast 8 B 1 µs, bcast 32 B 2 µs, bcast 16 B 3 µs, bcast 32 B 4 µs"},
		{imb("2021.7", "", "Reduce_scatter", 4, 0, imbTimes+"128 1000 1.00 5.00 4.00"), "nodes=1:algorithm=0", "reduce_scatter 256 B 2 µs, reduce_scatter 512 B 4 µs"},
	})
}
