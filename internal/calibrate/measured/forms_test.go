package measured

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// with reads a text as the file of the argument "f:FACTS".
func with(text, facts string) (Data, error) {
	if facts != "" {
		facts = ":" + facts
	}
	return Read(fstest.MapFS{"f": {Data: []byte(text)}}, []string{"f" + facts}, nil)
}

// form is a file, and its rows in brief or a part of the error.
type form struct{ text, facts, want string }

func checkRead(t *testing.T, forms []form) {
	t.Helper()
	for _, f := range forms {
		d, err := with(f.text, f.facts)
		if assert.NoError(t, err, f.text) {
			assert.Equal(t, f.want, brief(d.Rows), f.text)
		}
	}
}

func checkRefused(t *testing.T, forms []form) {
	t.Helper()
	for _, f := range forms {
		_, err := with(f.text, f.facts)
		assert.ErrorContains(t, err, f.want, f.text)
	}
}

func rowsOf(t *testing.T, text, facts string) []Row {
	t.Helper()
	d, err := with(text, facts)
	require.NoError(t, err, text)
	return d.Rows
}

const (
	onNetwork = "level=network"
	latency   = "benchmark=latency:" + onNetwork
	bcast     = "benchmark=bcast:nodes=1"
	twoRows   = "latency 8 B 1.5 µs, latency 4 KiB 2 ms"
	labelled  = "Placement,Size,Latency_us\nsame cache,8,0.12\nother socket,8,0.5\nother node,8,1.4\n"
)

func TestUnitsOfTimeAndSizeAreReadWhereverTheyAre(t *testing.T) {
	var forms []form
	for _, text := range []string{
		"Size,Latency (ms)\n8,0.0015\n4096,2",
		"size,time_s\n8,1.5e-6\n4096,0.002",
		"MsgSize,AvgTimeNs\n8,1500\n4096,2000000",
		"bytes,latencyms\n8,0.0015\n4096,2",
		"Size in bytes,One-way time in milliseconds\n8,0.0015\n4096,2",
		"Size [KiB],t[usec]\n0.0078125,1.5\n4,2000",
		"size,time\n8 B,1.5 µs\n4K,2ms",
		"size,time,unit\n8,1.5,us\n4096,2,ms",
		"size,size_unit,value,unit\n8,B,1.5,us\n4,KiB,2,ms",
		"size,time\n(B),(ms)\n8,0.0015\n4096,2",
		"# all times in ms\nsize,time\n8,0.0015\n4096,2",
		"size,min_us,max_us,avg_us\n8,1,3,1.5\n4096,1,3000,2000",
		"size,time_us\n8,1.5\nsize,time_ms\n4096,2",
		"| Size | Latency (us) |\n|---|--:|\n| 8 | 1.5 |\n| 4096 | 2000 |",
		"np  size  time(ms)\n2  8  0.0015\n2  4096  2",
		"# OSU MPI Latency Test\n# Size Latency (ms)\n8 0.0015\n4096 2",
		"# OSU MPI Latency Test v7\nSize,Latency (us)\n8,1.5\n4096,2000",
		"Size Latency(ms)\n8 0.0015\n4096 2",
		"```\n\"t[usec]\",\"#header: #bytes\"\n1.5,8\n2000,4096\n```",
		"# OSU MPI LATENCY TEST V7\n8 1.5\n4096 2000",
		"#header: #bytes #repetitions t[usec]\n8 1000 1.5\n4096 40 2000",
		"#bytes #repetitions t[usec]\n8,1000,1.5\n4096,40,2000",
		"8 1.5 us\n4K 2 ms",
		`"","X.bytes","X.repetitions","t.usec.","Mbytes.sec"` + "\n\"1\",8,1000,1.5,5\n\"2\",4096,40,2000,2",
		"#note: two nodes\n#header: #bytes ,#repetitions , t[usec] , Mbytes/sec\n8,1000,1.5,5\n4096,40,2000,2",
	} {
		forms = append(forms, form{text, latency, twoRows})
	}
	checkRead(t, append(forms,
		form{"size,times\n8,0.0015\n4096,2", latency + ":column=times=time:unit=ms", twoRows},
		form{"n,T\n8,0.0015\n4096,2", latency + ":column=n=size:column=T=time ms", twoRows},
		form{"8,0.0015\n4096,2", latency + ":column=1=size:column=2=time (ms)", twoRows},
		form{"8 1000 1.5\n4096 40 2000", latency + ":column=3=time", twoRows},
		form{"Size (KB),us\n4,2", latency + ":column=Size (KB)=size KiB", "latency 4 KiB 2 µs"},
	))
	checkRefused(t, []form{
		{"Size (KB),time_us\n4,2", latency, "--column 'Size (KB)=size KiB'"},
		{"size,time\n8,1.5e-6", latency, "--unit s"},
		{"size,time_s\n8,1e14", latency, "too long a time"},
		{"# Benchmarking PingPong\n8 1000 1.50 5.33", latency, "--column 1=size"},
		{"size,time,unit\n8,3,cycles", latency, `"cycles" is not a unit of time`},
		{"size,time_us\n8,3 MB/s", latency, "not a unit of time"},
		{"size,Dauer (ms)\n8,3", latency, "--column 'Dauer (ms)=time'."},
		{"Cores Latency(ms)\n2 1.5\n4 2.5\n8 3.5", latency, "--size"},
		{"Kerne\tDauer\n2\t1.5\n4\t2.5\n8\t3.5", latency, "which column has the measurements"},
		{"size,times\n8,3", latency, "which column has the measurements"},
		{"size,time_us,latency_us\n8,3,4", latency, "both hold a time"},
	})
}

func TestBitsAreNotBytes(t *testing.T) {
	var forms []form
	for heading, value := range map[string]string{
		"bandwidth (Mb/s)": "8000", "bandwidth_MB/s": "1000", "BW [Gbit/s]": "8", "Gbps": "8", "throughput_GB_per_s": "1", "Mbytes.sec": "1000",
		"BandwidthMBps": "1000", "bandwidth (KiB/s)": "976562.5", "bytes/s": "1e9", "bandwidth": "8 Gb/s",
	} {
		forms = append(forms, form{"bytes," + heading + "\n1000," + value, onNetwork, "bandwidth 1000 B 1 µs"})
	}
	checkRead(t, append(forms,
		form{"bytes,bw_mbps\n1000,1000", onNetwork + ":unit=MB/s", "bandwidth 1000 B 1 µs"},
		form{"bytes,MB/s\n1000,1000", onNetwork + ":benchmark=bibw", "bibw 1000 B 1 µs"},
		form{"benchmark,bytes,time_us,MB/s\nlatency,1000,3,\nbw,1000,,1000", onNetwork, "latency 1000 B 3 µs, bandwidth 1000 B 1 µs"},
	))
	checkRefused(t, []form{
		{"bytes,bw_mbps\n1000,1000", onNetwork, "may mean bytes or bits"},
		{"Bytes,Bandwidth Mb/S\n1000,1000", onNetwork, "may mean bytes or bits"},
		{"bytes,bandwidth\n1000,1000", onNetwork, "--unit"},
	})
}

func TestMarksInNumbers(t *testing.T) {
	const want = "latency 8 B 1.5 µs, latency 4 KiB 1.207 ms"
	checkRead(t, []form{
		{"bytes;us\n8;1,5\n4096;1.207", latency + ":decimal=comma", want},
		{"bytes;us\n8;1,5\n4096;1.207,0", latency, want},
		{"bytes;us\n8;1,5\n4.096;1.207", latency, want},
		{"bytes;us\n8;1,500\n4 096;1 207", latency, want},
		{"bytes,us\n8,1.5\n\"4,096\",\"1,207\"", latency, want},
		{"bytes,us\n8,\"1,5\"\n4096,1207", latency, want},
		{"bytes\tus\n8\t1,5\n4'096\t1207", latency, want},
		{"bytes,ms\n8,0.0015\n4096,1.207", latency, want},
		{"bytes;us\n8;1.500\n4096;1207.000", latency, want},
		{"# OSU MPI Latency Test\n8 1,50\n4096 1207,00", onNetwork, want},
	})
	checkRefused(t, []form{
		{"bytes;us\n8;1,5\n4096;1.207", latency, `f:3: "1.207" is ambiguous`},
		{"bytes;us\n8;950\n4096;1.207", latency, `f:3: "1.207" is ambiguous`},
		{"bytes,us\n8,1.5\n4096,\"1,207\"", latency, `f:3: "1,207" is ambiguous`},
		{"bytes,us\n8,1.2.3", latency, "not a number"},
	})
}

func TestRowsThatDifferInAnUnreadColumnAreNotRepeats(t *testing.T) {
	checkRefused(t, []form{
		{labelled, latency, `f:3: this row and line 2 differ in the column "Placement"`},
		{labelled, latency, "--where 'Placement=other socket'"},
		{"place,size,us\nnear,8,0.2\nnear,4096,1\nfar,16,1.4\nfar,8192,4", latency, `column "place"`},
		{"mapping,size,us\ncore,8,0.2\nnode,8,1.4", latency, `column "mapping"`},
		{"nodes,size,us\n1,8,0.2\n2,8,1.4", latency, `column "nodes"`},
		{",size,us\nucx,8,0.2\ntcp,8,1.4", latency, "--column 1=ignore"},
		{"bind,np,size,us\ncore,4,8,1\nsocket,4,8,2", bcast + ":algorithm=0", `column "bind"`},
		{"collective,operation,np,size,us\nreduce,sum,4,8,1\nreduce,max,4,8,2", "nodes=1:algorithm=0", `column "operation"`},
		{"alg,np,size,us\nmine,4,8,1\nchain,4,8,2", bcast + ":algorithm=chain", `column "alg"`},
		{"alg,np,size,us\nmine,4,8,1\nyours,8,8,2", bcast + ":algorithm=5", `both "mine" and "yours"`},
		{labelled, latency + ":where=Placement=other", `no row has "other" as its Placement; there are "same cache"`},
		{labelled, latency + ":where=Place=other node", `there is no column "Place"`},
		{labelled, latency + ":column=Placement=levl", `did you mean "level"`},
		{labelled, latency + ":where=Placement", "needs a column and a value"},
	})
	checkRead(t, []form{
		{labelled, latency + ":where=placement=other node", "latency 8 B 1.4 µs"},
		{labelled, latency + ":column=Placement=run:run=2", "latency 8 B 500 ns"},
		{labelled, latency + ":column=Placement=ignore:where=1=same cache,other node", "latency 8 B 120 ns, latency 8 B 1.4 µs"},
		{",size,us,std,iterations\n0,8,1,0.1,10\n1,8,2,0.2,20", latency, "latency 8 B 1 µs, latency 8 B 2 µs"},
		{"protocol,size,us\neager,8,1\neager,16,1\nrndv,4096,2", latency, "latency 8 B 1 µs, latency 16 B 1 µs, latency 4 KiB 2 µs"},
		{"size,us\n8,1\n4096,2", latency + ":where=size=4KiB", "latency 4 KiB 2 µs"},
		{imbSuite, "nodes=1:algorithm=0:where=benchmark=barrier", "barrier 0 B 4 µs"},
	})
	rows := rowsOf(t, labelled, "benchmark=latency:column=Placement=run:level=l3,node,network")
	assert.Equal(t, []machine.Level{machine.SameL3, machine.SameNode, machine.Network}, []machine.Level{rows[0].Level, rows[1].Level, rows[2].Level})
}

func TestAFlagAboutAColumnMayBeForOneOfSeveralFiles(t *testing.T) {
	files := fstest.MapFS{"a": {Data: []byte(labelled)}, "b": {Data: []byte(osuLatency)}}
	given := Facts{levelFact: "network", benchmarkFact: "latency"}
	require.NoError(t, given.Set(whereFact, "Placement=other node"))
	d, err := Read(files, []string{"a", "b"}, given)
	require.NoError(t, err)
	assert.Len(t, d.Rows, 4)
	_, err = Read(files, []string{"b"}, given)
	assert.ErrorContains(t, err, `no column "Placement"`)
}

func TestFactsFromColumnsAndFlags(t *testing.T) {
	rows := rowsOf(t, "Allocation,np,size,us\ncore,4,8,1\nnode,4,8,2", "benchmark=bcast:nodes=2:algorithm=0")
	assert.Equal(t, []string{"core", "node"}, []string{rows[0].MapBy, rows[1].MapBy})

	rows = rowsOf(t, "alg,segsize,fanout,np,size,us\nchain,8K,2,4,8,1\nchain,0,,4,8,2\nchain,,,4,8,2", bcast)
	assert.Equal(t, Knobs{SegmentSize: Knob[sim.Bytes]{8192, true}, Fanout: Knob[int32]{2, true}}, rows[0].Knobs)
	assert.Equal(t, []Knobs{{SegmentSize: Knob[sim.Bytes]{0, true}}, {}}, []Knobs{rows[1].Knobs, rows[2].Knobs})

	rows = rowsOf(t, "alg,np,us\nmy_tree,4,1\nchain,4,2", bcast+":algorithm=5:size=1KiB")
	assert.Equal(t, []any{"5", "chain", sim.KiB}, []any{rows[0].Algorithm, rows[1].Algorithm, rows[0].Bytes})

	row := rowsOf(t, "hosts,ppn,size,max_us\n4,8,8,1", "benchmark=bcast:algorithm=0:column=hosts=nodes")[0]
	assert.Equal(t, []any{32, 4, 8, true}, []any{row.Ranks, row.Nodes, row.RanksPerNode, row.Slowest})

	for text, want := range map[string]Row{osuBcast: {Time: 3 * sim.Microsecond, Slowest: true}, osuBarrier: {Time: 1750 * sim.Nanosecond}} {
		row = rowsOf(t, text, "ranks=4:nodes=1:algorithm=0:statistic=max")[0]
		assert.Equal(t, want, Row{Time: row.Time, Slowest: row.Slowest})
	}

	checkRead(t, []form{
		{"benchmark,np,size,us\nmy_bcast,4,8,1", bcast + ":algorithm=0", "bcast 8 B 1 µs"},
		{"benchmark,np,size,us\nibcast,4,8,1\nbcast,4,8,2", bcast + ":algorithm=0", "bcast 8 B 2 µs"},
	})
	checkRefused(t, []form{
		{"np,us\n4,1", bcast + ":algorithm=0", "--size"},
		{"alg,np,size,us\nmy_tree,4,8,1", bcast, `Say what "my_tree" stands for with --algorithm`},
		{"np,ppn,size,us\n16,4,8,1", bcast + ":algorithm=0", "16 ranks do not fit"},
	})
}

func TestNoRowIsDroppedUnsaid(t *testing.T) {
	d, err := with("# OSU MPI Latency Test\n# Size Latency (us)\n8 1.5\n16 2\n32 nan\n64 2.6 # odd\n128 3.1e0\n256\n4 2\n", onNetwork)
	require.NoError(t, err)
	assert.Equal(t, "latency 8 B 1.5 µs, latency 16 B 2 µs, latency 64 B 2.6 µs, latency 128 B 3.1 µs", brief(d.Rows))
	assert.Regexp(t, `^f:5: skipped "32 nan".*\nf:8: skipped "256".*\nf:9: skipped "4 2".*$`, strings.Join(d.Notes, "\n"))

	for text, note := range map[string]string{
		"bytes,us\n8,1\n16,NA\n32,\n":                                     "f:3: skipped 2 rows, up to line 4: there is no measured value",
		osuRate + "[n1:77] warning 2000 600.00\n":                         "f:4: skipped \"[n1:77] warning",
		"bytes,MB/s\n0,0\n8,1\n":                                          "f:2: skipped: a rate of 0",
		"level,bytes,us,host\nnetwork,8,1,a\n":                            `f:1: the column "host" is not read`,
		"7 1.5\n" + osuRate:                                               "f:1: skipped numbers without a header",
		"# OSU MPI Bandwidth Test\n# Size MB/s Messages/s\n1 1.0 1\n2 2.": `f:4: skipped "2 2."`,
	} {
		facts := onNetwork
		if strings.HasPrefix(text, "bytes,us") {
			facts = latency
		}
		d, err := with(text, facts)
		require.NoError(t, err, text)
		assert.Contains(t, strings.Join(d.Notes, "\n"), note)
	}
	checkRefused(t, []form{
		{"bytes,us,note\n8,1,\"odd\n16,2,\n32,3,\n", latency, "f:2: a quotation mark is not closed"},
		{"# OSU MPI Latency Test v7.4\n# Size  Avg Latency(us)  Transmit Size\n1024 3.89 512\n", onNetwork, "derived datatype"},
	})
}

func TestALaunchersPrefixesAreRemoved(t *testing.T) {
	for _, text := range []string{osuLatency, imbSuite, layout} {
		plain, err := parse(text, everything)
		require.NoError(t, err)
		formats := []string{
			"[1,0]<stdout>:%s", "[prterun-n1-77@1,0]<stdout>: %s", "Sat Jan  2 17:17:24 2027<stdout>:%s", "Sat Jan  2 17:17:24 2027[1,0]<stdout>:%s",
			`<stdout rank="0">%s&#010;</stdout>`, " 0: %s", "[0] %s",
		}
		if text != layout {
			formats = append(formats, "node-7: %s", "2027-01-02T17:00:%02[2]dZ %[1]s")
		}
		for _, format := range formats {
			lines := strings.Split(text, "\n")
			for i := range lines {
				lines[i], _, _ = strings.Cut(fmt.Sprintf(format, lines[i], i), "%!")
			}
			d, err := parse(strings.Join(lines, "\n"), everything)
			require.NoError(t, err, format)
			assert.Equal(t, plain.Rows, d.Rows, format)
		}
	}
	checkRead(t, []form{{"[1,0]<stdout>:# OSU MPI Latency Test\n[1,0]<stdout>:8[1,0]<stdout>: 1.50\n", onNetwork, "latency 8 B 1.5 µs"}})
}

func imb(version, settings, benchmark string, ranks, waiting int, table string) string {
	text := fmt.Sprintf("#  Intel(R) MPI Benchmarks %s, MPI-1 part\n# ./IMB-MPI1 %s\n# Benchmarking %s\n# #processes = %d\n", version, settings, benchmark, ranks)
	if waiting > 0 {
		text += fmt.Sprintf("# ( %d additional processes waiting in MPI_Barrier)\n", waiting)
	}
	return text + table
}

const (
	imbTimes = "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n64 1000 1.00 3.00 2.00\n"
	imbRates = "#bytes #repetitions Mbytes/sec Msg/sec\n1048576 10 1000.00 954\n"
	imbTrips = "#bytes #repetitions t[usec] Mbytes/sec\n8 1000 2.00 4.00\n"
)

func TestIntelsSizesAndWindowsFollowItsVersion(t *testing.T) {
	for version, want := range map[string]sim.Bytes{"4.1": 64, "2018 Update 1": 64, "2019": 64, "2019 Update 1": 256, "2021.11": 256} {
		assert.Equal(t, want, rowsOf(t, imb(version, "", "Reduce_scatter", 4, 0, imbTimes), "nodes=1:algorithm=0")[0].Bytes, version)
	}
	for _, test := range []struct {
		version, settings, facts string
		window                   int
		time                     sim.Duration
	}{
		{"4.1", "", "", 64, 1000 * sim.Microsecond},
		{"2021.1", "", "", 64, 1048576 * sim.Nanosecond},
		{"2021.2", "", "", 256, 1048576 * sim.Nanosecond},
		{"2021.2", "-window_size\n#  16", "", 16, 1048576 * sim.Nanosecond},
		{"2021.2", "", ":window=8", 8, 1048576 * sim.Nanosecond},
	} {
		row := rowsOf(t, imb(test.version, test.settings, "Biband", 8, 0, imbRates), "level=node"+test.facts)[0]
		assert.Equal(t, []any{TwoStreams, true, 4, test.window, test.time}, []any{row.Kind, row.Acknowledged, row.Pairs, row.Window, row.Time}, test)
	}
	row := rowsOf(t, imb("2021.7", "\n# MPI_Datatype for reductions  :  MPI_DOUBLE", "Reduce", 2, 254, imbTimes), "nodes=4:algorithm=0")[0]
	assert.Equal(t, []any{2, 254, "MPI_DOUBLE"}, []any{row.Ranks, row.Waiting, row.Datatype})
	checkRefused(t, []form{{imb("2021.7", "-contig_type resize_vec", "PingPong", 2, 0, imbTrips), onNetwork, "only contiguous data"}})
}

func TestPairsAndTheirNodes(t *testing.T) {
	const manyPairs = "# OSU MPI Multiple Bandwidth / Message Rate Test v5.8\n# [ pairs: 8 ] [ window size: 16 ]\n# Size MB/s Messages/s\n8 256.00 32000000.00\n"
	const multi = "# OSU MPI Multi Latency Test v7\n# Size Latency (us)\n8 2.00\n"
	for _, test := range []struct {
		text, facts          string
		kind                 Kind
		pairs, nodes, window int
	}{
		{manyPairs, "", Stream, 8, 2, 16},
		{manyPairs, ":nodes=16", Stream, 8, 16, 16},
		{manyPairs, ":ranks-per-node=4", Stream, 8, 4, 16},
		{osuRate, ":ranks=16:nodes=16", Stream, 1, 0, 0},
		{multi, ":ranks=16", ManyPingPongs, 8, 2, 0},
		{imb("2021.7", "", "PingPong", 64, 0, imbTrips), "", ManyPingPongs, 32, 2, 0},
		{imb("2021.7", "", "PingPong", 2, 126, imbTrips), ":nodes=2:map-by=node", PingPong, 1, 0, 0},
	} {
		row := rowsOf(t, test.text, onNetwork+test.facts)[0]
		assert.Equal(t, []any{test.kind, test.pairs, test.nodes, test.window}, []any{row.Kind, row.Pairs, row.Nodes, row.Window}, test)
	}
	checkRefused(t, []form{
		{multi, onNetwork, "--ranks"},
		{manyPairs, onNetwork + ":nodes=2:map-by=node", "the level is not network"},
		{imb("2021.7", "", "PingPong", 2, 126, imbTrips), onNetwork + ":nodes=2", "the level is not network"},
	})

	rows := rowsOf(t, `# OSU MPI Multiple Bandwidth / Message Rate Test v7.4
# [ pairs: 1 ] [ window size: varied ]

# Uni-directional Bandwidth (MB/sec)
#         1      2
1000  250.00  500.00

# Message Rate Profile
#         1      2
1000  250000.00  500000.00
`, onNetwork)
	assert.Equal(t, "bandwidth 1000 B 4 µs, bandwidth 1000 B 2 µs", brief(rows))
	assert.Equal(t, []int{1, 2}, []int{rows[0].Window, rows[1].Window})
}
