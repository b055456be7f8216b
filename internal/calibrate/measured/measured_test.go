package measured

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

const (
	osuLatency = "$ mpirun -np 2 osu_latency\n# OSU MPI Latency Test v5.6\n# Size  Latency (us)\n0  1.00\n8  1.25\n2 total processes\n1024  2.50\n"
	osuRate    = "# OSU MPI Bandwidth Test v6.2\n# Size  Bandwidth (MB/s)\n1000  500.00\n"
	osuBcast   = `# OSU MPI Broadcast Latency Test v7.1
# Datatype: MPI_CHAR.
# Size  Avg Latency(us)  Min Latency(us)  Max Latency(us)  Iterations  Validation
4  2.00  1.00  3.00  1000  Pass
8  2.10  1.00  3.00  1000  Fail
`
	osuBarrier = "# OSU MPI\u00a0Barrier Latency Test v7.3 (ours)\n# Avg Latency(us)\n   1.75\n"
	imbSuite   = `# Benchmarking Sendrecv
# #processes = 4
 #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec] Mbytes/sec
 8 1000 1.00 1.00 1.00 8.00
# Benchmarking Reduce_scatter
# #processes = 4
 #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]
 64 1000 1.00 3.00 2.00
 128 out-of-mem.; needed X= 1.001 GB
# Benchmarking Barrier
# #processes = 4
 #repetitions t_min[usec] t_max[usec] t_avg[usec]
 1000 3.00 5.00 4.00
`
	layout = "# benchmark: pico\ncollective,algorithm,ranks,nodes,map_by,bytes,latency_us,statistic\nallreduce,3,8,2,node,4096,12.5,max\n"
)

func parse(text string, facts Facts) (Data, error) {
	return Read(fstest.MapFS{"f": {Data: []byte(text)}}, []string{"f"}, facts)
}

// brief is each row's benchmark, size and time.
func brief(rows []Row) string {
	var texts []string
	for _, r := range rows {
		texts = append(texts, r.Benchmark()+" "+r.Bytes.String()+" "+r.Time.String())
	}
	return strings.Join(texts, ", ")
}

var everything = Facts{levelFact: "node", ranksFact: "8", nodesFact: "1", algorithmFact: "0"}

func TestBenchmarkOutput(t *testing.T) {
	for text, want := range map[string]string{
		osuLatency: "latency 0 B 1 µs, latency 8 B 1.25 µs, latency 1 KiB 2.5 µs",
		osuRate:    "bandwidth 1000 B 2 µs",
		osuBcast:   "bcast 4 B 2 µs",
		osuBarrier: "barrier 0 B 1.75 µs",
		imbSuite:   "reduce_scatter 256 B 2 µs, barrier 0 B 4 µs",
	} {
		d, err := parse(text, everything)
		require.NoError(t, err)
		assert.Equal(t, want, brief(d.Rows))
	}
}

func TestTheFileOutranksFlags(t *testing.T) {
	d, err := parse(imbSuite, everything)
	require.NoError(t, err)
	assert.Equal(t, 4, d.Rows[0].Ranks)
	assert.Contains(t, d.Notes, "f:8: the file gives its own ranks, so --ranks 8 does not apply here")
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	want := Setup{Bytes: 4096, Collective: coll.Allreduce, Algorithm: "3", Ranks: 8, Nodes: 2, MapBy: "node", PICO: true}
	for _, text := range []string{
		layout,
		"Our results\n\n" + layout + ",,,,,,,\n# the end\n",
		strings.NewReplacer(",", ";", ".", ",").Replace(layout),
		strings.ReplaceAll(layout, ",", "\t"),
		strings.ReplaceAll(layout, ",", ", "),
		strings.ToUpper(layout),
		strings.Replace(layout, "3,8,2", "3.0,8.0,2.0", 1),
		strings.NewReplacer("allreduce", "MPI_Allreduce", "4096", `"4 KiB"`, "latency_us", "Latency (µs)").Replace(layout),
		strings.NewReplacer("latency_us", "latency_ms", "12.5", "0.0125").Replace(layout),
	} {
		d, err := parse(text, nil)
		require.NoError(t, err, text)
		require.Len(t, d.Rows, 1)
		assert.Equal(t, Row{Where: d.Rows[0].Where, Setup: want, Time: 12500 * sim.Nanosecond, Slowest: true}, d.Rows[0], text)
	}
}

func TestStreamsInCSV(t *testing.T) {
	d, err := parse("benchmark,level,pairs,window,bytes,bandwidth_MB/s\nmbw_mr,network,4,16,1000,500\nbibw,node,1,,1000,250\n", nil)
	require.NoError(t, err)
	assert.Equal(t, "bandwidth 1000 B 2 µs, bibw 1000 B 4 µs", brief(d.Rows))
	assert.Equal(t, []int{4, 16, 1, 64}, []int{d.Rows[0].Pairs, d.Rows[0].WindowSize(), d.Rows[1].Pairs, d.Rows[1].WindowSize()})
}

func TestATimeOfZeroKeepsItsRow(t *testing.T) {
	d, err := parse(layout+"bcast,0,1,1,core,8,0.00,avg\n", nil)
	require.NoError(t, err)
	assert.Len(t, d.Rows, 2)
	assert.Len(t, d.Notes, 1)
}

func TestRunsAreKeptApart(t *testing.T) {
	twice := osuLatency + osuRate + osuLatency + osuRate
	_, err := parse(twice, Facts{levelFact: "node"})
	assert.ErrorContains(t, err, "it has 2 runs")

	d, err := parse(twice, Facts{levelFact: "l3,network"})
	require.NoError(t, err)
	assert.Equal(t, []machine.Level{machine.SameL3, machine.Network}, []machine.Level{d.Rows[3].Level, d.Rows[4].Level})

	for run, rows := range map[string]int{"2": 4, "all": 8} {
		d, err = parse(twice, Facts{levelFact: "node", runFact: run})
		require.NoError(t, err)
		assert.Len(t, d.Rows, rows)
	}
}

func TestFaults(t *testing.T) {
	for _, test := range []struct {
		text  string
		facts Facts
		want  string
	}{
		{"mpirun failed\n2 total processes failed to start\n", nil, "f: no measurements"},
		{"# OSU MPI Non-blocking Allreduce Latency Test v7\n# Size Overall(us)\n4 1.00\n", nil, "skipped Non-blocking Allreduce"},
		{osuLatency, nil, "--level"},
		{osuBcast, Facts{ranksFact: "4", nodesFact: "1"}, "--algorithm"},
		{"1 0.20\n2 0.20\n4 0.20\n", everything, "--benchmark"},
		{osuRate, Facts{benchmarkFact: "latency", levelFact: "node"}, "f:3: this measures bandwidth, not latency"},
		{"level,bytes,MB/s\nnode,8,1.5\n", Facts{benchmarkFact: "latency"}, "this measures bandwidth"},
		{osuLatency, Facts{levelFact: "sockt"}, "socket, node (two sockets of one node) or network"},
		{strings.Replace(layout, "12.5", "12,5", 1), nil, "f:3: 9 fields, but the header has 8"},
		{strings.Replace(layout, "12.5", "fast", 1), nil, "f:3: "},
		{strings.Replace(layout, "12.5", "-1", 1), nil, "out of range"},
		{"collective,algorithm,ranks,nodes,bytes,latency_us\nbcast,0,8,9,4,1\n", nil, "f:2: nodes: 9 is more than the 8 ranks"},
	} {
		_, err := parse(test.text, test.facts)
		assert.ErrorContains(t, err, test.want, test.text)
	}
}

func TestFactsAfterAPath(t *testing.T) {
	path, facts, err := splitArgument(`C:\runs\a=1.txt:ranks=4:map_by=node`)
	require.NoError(t, err)
	assert.Equal(t, `C:\runs\a=1.txt`, path)
	assert.Equal(t, Facts{ranksFact: "4", mapByFact: "node"}, facts)
}

func TestAMappingKeepsItsColonsAndCommas(t *testing.T) {
	path, facts, err := splitArgument("a.txt:nodes=2:map-by=ppr:2:socket:PE=4,numa:PE=2,span:ranks=8")
	require.NoError(t, err)
	assert.Equal(t, "a.txt", path)
	runs, err := factsByRun(facts, 2)
	require.NoError(t, err)
	assert.Equal(t, []Facts{
		{ranksFact: "8", nodesFact: "2", mapByFact: "ppr:2:socket:PE=4"},
		{ranksFact: "8", nodesFact: "2", mapByFact: "numa:PE=2:span"},
	}, runs)
}

func TestRealFiles(t *testing.T) {
	const folder = "../../../../shared/formats"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the samples of benchmark output are not beside the repository")
	}
	for argument, want := range map[string]struct {
		rows, at int
		is       string
	}{
		"osu/latency-v3.1.1-prompt.txt":                              {24, 23, "latency 4 MiB 1.336 ms"},
		"osu/latency-v5.6.2.txt":                                     {24, 0, "latency 0 B 1 µs"},
		"osu/mbw_mr-v5.6.2.txt":                                      {23, 0, "bandwidth 1 B 81.7 ns"},
		"osu/bw-v6.2-prompt.txt":                                     {23, 22, "bandwidth 4 MiB 3.278 ms"},
		"osu/concatenated-v5.6.2-jobmap.txt:level=l3,l3,node,l3":     {188, 0, "latency 0 B 440 ns"},
		"osu/allreduce-v7.0-full.txt":                                {19, 0, "allreduce 4 B 85.16 µs"},
		"osu/bcast-v7.1-full-validation.txt":                         {21, 20, "bcast 1 MiB 167.8 µs"},
		"osu/alltoall-v7.5-validation.txt":                           {21, 0, "alltoall 1 B 12.46 µs"},
		"osu/latency-headers-stripped.txt:benchmark=latency:run=all": {63, 62, "latency 1 MiB 69.49 µs"},
		"osu/reduce-homemade.csv:benchmark=reduce":                   {39, 0, "reduce 2 B 150 ns"},
		"osu/bcast-homemade-header-leak.csv:benchmark=bcast":         {36, 0, "bcast 1 B 150 ns"},
		"imb/pingpong-2019-waiting-ranks.txt":                        {24, 4, "latency 8 B 350 ns"},
		"imb/allgather-2019-128.txt":                                 {24, 11, "allgather 1 KiB 217 µs"},
		"imb/allgather-out-of-mem.txt":                               {20, 19, "allgather 256 KiB 1.516 s"},
		"imb/pingpong-slingshot.txt":                                 {24, 23, "latency 4 MiB 368.1 µs"},
		"imb/full-suite-4.1.txt:benchmark=barrier":                   {1, 0, "barrier 0 B 3.06 µs"},
		"imb/full-suite-4.1.txt":                                     {379 - 3*24, 306, "barrier 0 B 3.06 µs"},
		"imb/uniband.txt":                                            {23, 0, "bandwidth 1 B 71.28 ns"},
		"imb/pingpong-homemade.csv":                                  {31, 4, "latency 8 B 990 ns"},
	} {
		d, err := Read(nil, []string{filepath.Join(folder, argument)}, everything)
		require.NoError(t, err, argument)
		if assert.Equal(t, want.rows, len(d.Rows), argument) { //nolint:testifylint // Len would print every row
			assert.Equal(t, want.is, brief(d.Rows[want.at:][:1]), argument)
		}
	}
	_, err := Read(nil, []string{filepath.Join(folder, "osu/failed-job-no-data.txt")}, everything)
	assert.ErrorContains(t, err, "no measurements")
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{osuLatency, osuRate, osuBcast, osuBarrier, imbSuite, layout, labelled, "bytes;t\n(B);(ms)\n4.096;1,5", "np size us\n2 8 1.5", "8 1.5\n16 2\n", ",t,t\n,std,avg\nsize,,\n8,1,2", "size chain 3\n8 1.0 2.0"} {
		f.Add(text, "")
		f.Add(text, algorithmFact)
	}
	f.Fuzz(func(t *testing.T, text, headings string) {
		d, err := parse(text, everything.with(Facts{headingsFact: headings}))
		if err != nil {
			assert.True(t, strings.HasPrefix(err.Error(), "f:"), err)
		}
		for _, row := range d.Rows {
			assert.True(t, row.Time >= 0 && row.Bytes >= 0 && (row.Pairs > 0 || row.Ranks > 0 && row.Nodes > 0), row)
		}
	})
}
