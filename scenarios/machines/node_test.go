package machines

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// unevenXML has five cores under caches of 2, 2 and 1, each of 32 MiB. Each edit is a text and its replacement.
func unevenXML(t *testing.T, edits ...string) fstest.MapFS {
	raw, err := os.ReadFile("testdata/uneven-l3.xml")
	require.NoError(t, err)
	text := string(raw)
	for ; len(edits) > 0; edits = edits[2:] {
		require.Contains(t, text, edits[0])
		text = strings.Replace(text, edits[0], edits[1], 1)
	}
	return fstest.MapFS{"node.xml": {Data: []byte(text)}}
}

func TestNodesAreReadAsTheyAre(t *testing.T) {
	const numa = `<object type="NUMANode" os_index="0" cpuset="0x1f"`
	for name, test := range map[string]struct {
		edits   []string
		want    string
		cache   sim.Bytes
		warning string
	}{
		"uneven":          {want: "{1 1 3 2 [[[2, 2, 1]]] }", cache: 16 * sim.MiB},
		"a larger cache":  {[]string{"33554432", "134217728"}, "{1 1 3 2 [[[2, 2, 1]]] [1, 0.25, 0.25]}", 64 * sim.MiB, ""},
		"cores without":   {[]string{`"L3Cache" cpuset="0x10"`, `"Group" cpuset="0x10"`}, "{1 1 3 2 [[[2, 2, 1]]] [1, 1, 0]}", 16 * sim.MiB, ""},
		"a split cache":   {[]string{numa, `<object type="NUMANode" cpuset="0x18"/><object type="NUMANode" cpuset="0x07"/>` + numa}, "{1 2 2 2 [[[2, 1], [1, 1]]] [1, 0.5, 0.5, 1]}", 16 * sim.MiB, ""},
		"from a cgroup":   {[]string{`complete_cpuset="0x1f"`, `complete_cpuset="0x00000001,,0xffffffff"`}, "{1 1 3 2 [[[2, 2, 1]]] }", 16 * sim.MiB, "only 5 of the node's 33"},
		"some disallowed": {[]string{`allowed_cpuset="0x1f"`, `allowed_cpuset="0x0e"`}, "{1 1 2 2 [[[1, 2]]] }", 16 * sim.MiB, "only 3 of the node's 5"},
		"even once cut":   {[]string{`allowed_cpuset="0x1f"`, `online_cpuset="0x15"`}, "{1 1 3 1  }", 32 * sim.MiB, "only 3 of the node's 5"},
		"all allowed":     {[]string{`allowed_cpuset="0x1f"`, `allowed_cpuset="0xf...f"`}, "{1 1 3 2 [[[2, 2, 1]]] }", 16 * sim.MiB, ""},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := Load(unevenXML(t, test.edits...), "node.xml")
			require.NoError(t, err)
			assert.Equal(t, []any{"node", test.want, test.cache}, []any{m.Name, fmt.Sprint(m.Node), m.Memory.CachePerCore})
			assert.Equal(t, test.warning == "", m.Warnings == nil)
			assert.Contains(t, fmt.Sprint(m.Warnings), test.warning)

			var file strings.Builder
			require.NoError(t, Write(&file, &m, func(*machine.Parameter) string { return "" }))
			again, err := decode(file.String())
			require.NoError(t, err)
			assert.Equal(t, []any{m.Node, test.cache}, []any{again.Node, again.Memory.CachePerCore})
		})
	}
}

func TestLayingOverAnUnevenNode(t *testing.T) {
	for text, want := range map[string]string{
		"[node.xml, xeon]": "{2 1 1 12  }",
		"[xeon, node.xml]": "{1 1 3 2 [[[2, 2, 1]]] }",
		"{preset: node.xml, node: {layout: [[[3]], [[3]]]}}":    "{2 1 1 3  }",
		"{preset: node.xml, node: {l3_scale: [1, 2, 1]}}":       "{1 1 3 2 [[[2, 2, 1]]] [1, 2, 1]}",
		"{preset: node.xml, node: {l3_scale: [1, 2]}}":          "one for each of the 3 L3 caches",
		"{preset: node.xml, node: {sockets: 2}}":                "one count cannot be changed alone",
		"{node: {sockets: 2, layout: [[[3]]]}}":                 "not both",
		"{node: {layout: [6, 4]}}":                              `layout: expected a list, found "6"; two sockets`,
		"{node: {layout: [[[2]], []]}}":                         "layout: this list is empty",
		"{node: {layout: [[[0]]]}}":                             "layout: 0 is out of range",
		"{node: {layout: [[[1048576, 1048576]], [[1048576]]]}}": "at most 1048576 cores",
	} {
		n, err := document.Parse("m.yaml", text)
		require.NoError(t, err)
		if m, err := Decode(unevenXML(t), n, ""); err != nil {
			assert.ErrorContains(t, err, want, text)
		} else {
			assert.Equal(t, want, fmt.Sprint(m.Node), text)
		}
	}
}

func TestChangingOneValueKeepsTheRestOfLstoposNode(t *testing.T) {
	n, err := document.Parse("m.yaml", "node: node.xml")
	require.NoError(t, err)
	files := unevenXML(t, `allowed_cpuset="0x1f"`, `allowed_cpuset="0x0f"`)
	m, err := Decode(files, With(n, document.NewScalar(document.Position{}, "3"), "node", "sockets"), "")
	require.NoError(t, err)
	assert.Equal(t, machine.Node{Sockets: 3, NumaPerSocket: 1, L3PerNuma: 2, CoresPerL3: 2}, m.Node)
}
