package machines

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/sim"
)

// cacheOver is an L3 cache over two NUMA domains of one core each, at one hex digit of the CPU set.
func cacheOver(attributes, zeros string) string {
	return fmt.Sprintf(`<object %s cpuset="0x3%[2]s">
		<object type="NUMANode" cpuset="0x1%[2]s"/><object type="Core" cpuset="0x1%[2]s"/>
		<object type="NUMANode" cpuset="0x2%[2]s"/><object type="Core" cpuset="0x2%[2]s"/>
	</object>`, attributes, zeros)
}

func TestLstopoGivesTheCachePerCore(t *testing.T) {
	const (
		alone    = "node: node.xml"
		overBase = "preset: base.yaml\nnode: node.xml"
		stated   = "memory: {cache_per_core: 7}\n"
	)
	l3 := func(size, zeros string) string { return cacheOver(`type="L3Cache" cache_size="`+size+`"`, zeros) }
	for name, test := range map[string]struct {
		objects, machine string
		want             sim.Bytes
		problem          string
	}{
		"once for two NUMA domains":   {objects: l3("6000", ""), machine: alone, want: 3000},
		"hwloc 1":                     {objects: cacheOver(`type="Cache" depth="3" cache_size="6000"`, ""), machine: alone, want: 3000},
		"the largest of unequal ones": {objects: l3("6000", "") + l3("2000", "0"), machine: alone, want: 3000},
		"over a preset's":             {objects: l3("6000", ""), machine: overBase, want: 3000},
		"not if stated before":        {objects: l3("6000", ""), machine: stated + alone, want: 7},
		"not if stated after":         {objects: l3("6000", ""), machine: alone + "\n" + stated, want: 7},
		"not from an L2":              {objects: cacheOver(`type="Cache" depth="2" cache_size="6000"`, ""), machine: overBase, want: 7},
		"not if one is unknown":       {objects: l3("6000", "") + l3("0", "0"), machine: overBase, want: 7},
		"too large":                   {objects: l3("18446744073709551615", ""), machine: alone, problem: "cache_size of more than 1 TiB"},
		"negative":                    {objects: l3("-1", ""), machine: alone, problem: "this is not the XML"},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := Load(fstest.MapFS{
				"node.xml":     {Data: []byte("<topology>" + test.objects + "</topology>")},
				"base.yaml":    {Data: []byte(stated)},
				"machine.yaml": {Data: []byte(test.machine)},
			}, "machine.yaml")
			if test.problem != "" {
				assert.ErrorContains(t, err, test.problem)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, test.want, m.Memory.CachePerCore)
		})
	}
}

func TestRealLstopoFiles(t *testing.T) {
	const folder = "../../../shared/formats/hwloc"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the samples of hwloc's XML are not beside the repository")
	}
	for name, want := range map[string]struct {
		layout [4]int
		l3     sim.Bytes
	}{
		"v1-2x6-westmere-pci":   {[4]int{2, 1, 1, 6}, 12 * sim.MiB},
		"v1-2x8-sandybridge":    {[4]int{2, 1, 1, 8}, 20 * sim.MiB},
		"v2-2x8-sandybridge-io": {[4]int{2, 1, 1, 8}, 20 * sim.MiB},
		"v2-2x-xeon-6230":       {[4]int{2, 1, 1, 20}, 55 * sim.MiB / 2},
		"v2-2x-epyc-7451":       {[4]int{2, 4, 2, 3}, 8 * sim.MiB},
		"v2-2x-epyc-7763":       {[4]int{2, 1, 8, 8}, 32 * sim.MiB},
		"v2-power8-restricted":  {[4]int{2, 1, 4, 1}, 8 * sim.MiB},
		"v3-2x6-westmere-pci":   {[4]int{2, 1, 1, 6}, 12 * sim.MiB},
	} {
		m, err := Load(nil, filepath.Join(folder, name+".xml"))
		require.NoError(t, err)
		n := m.Node
		assert.Equal(t, n.Even(), n, name)
		assert.Empty(t, m.Warnings, name)
		assert.Equal(t, want.layout, [4]int{n.Sockets, n.NumaPerSocket, n.L3PerNuma, n.CoresPerL3}, name)
		assert.Equal(t, want.l3/sim.Bytes(n.CoresPerL3), m.Memory.CachePerCore, name)
	}
}
