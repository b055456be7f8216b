package mca_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/mca"
)

var declared = []mca.Parameter{
	{Name: "coll", Kind: mca.String},
	{Name: "coll_x_size", Default: "7"},
	{Name: "coll_x_on", Kind: mca.Bool, Default: "false"},
	{Name: "coll_x_kind", Kind: mca.Enum, Default: "ignore", Names: []string{"ignore", "ring", "tree"}},
	{Name: "coll_x_verbose", Kind: mca.Verbosity, Default: "0"},
	{Name: "coll_x_unused", Default: "0", Inert: true},
	{Name: "coll_han_", Kind: mca.Family},
}

func resolve(pairs ...string) (*mca.Values, error) {
	var settings []mca.Setting
	for i := 0; i < len(pairs); i += 2 {
		settings = append(settings, mca.Setting{Name: pairs[i], Value: pairs[i+1], Source: "a.conf:3"})
	}
	return mca.Resolve(declared, settings)
}

func TestValues(t *testing.T) {
	// Those without a note are as ompi_info reads them.
	for _, c := range []struct {
		name, text string
		want       int
		note       string
	}{
		{"size", "-12", -12, ""},
		{"size", "0x10", 16, ""},
		{"size", "010", 8, ""},
		{"size", "8k", 8192, ""},
		{"size", "8KiB", 8192, ""},
		{"size", "4kB", 4096, ""},
		{"size", "1G", 1 << 30, ""},
		{"size", "4 KiB", 4096, `mpirun would read "4 KiB" as 4`},
		{"size", "2G", 7, "out of range"},
		{"size", "99999999999999999999999G", 7, "out of range"},
		{"on", "yes", 1, ""},
		{"on", "disabled", 0, ""},
		{"on", "-2", 1, ""},
		{"on", "True", 1, "mpirun would reject"},
		{"on", "off", 0, "mpirun would reject"},
		{"kind", "RING", 1, ""},
		{"kind", "0x2", 2, ""},
		{"kind", "3", 0, "out of range (0 to 2)"},
		{"verbose", "debug", 80, ""},
		{"verbose", "1000", 100, ""},
		{"unused", "5", 5, "change nothing"},
	} {
		v, err := resolve("coll_x_"+c.name, c.text)
		require.NoError(t, err, c)
		assert.Equal(t, c.want, v.Int("coll_x_"+c.name), c)
		assert.Equal(t, c.note == "", v.Notes() == nil, c)
		assert.Contains(t, strings.Join(v.Notes(), "\n"), c.note, c)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"coll_x_size", "big", "not a whole number"},
		{"coll_x_size", "1.5k", "not a whole number"},
		{"coll_x_size", "1,5k", "not a whole number"},
		{"coll_x_size", "09", "not a whole number"},
		{"coll_x_on", "maybe", "neither true nor false"},
		{"coll_x_kind", "rign", `did you mean "ring"`},
		{"coll_x_sise", "1", `did you mean "coll_x_size"`},
		{"coll_y_size", "1", `did you mean "coll_x_size"`},
		{"col_x_size", "1", `did you mean "coll_x_size"`},
		{"x_size", "1", `did you mean "coll_x_size"`},
	} {
		_, err := resolve(c[0], c[1])
		require.ErrorContains(t, err, c[2], c)
		require.ErrorContains(t, err, "a.conf:3", c)
	}
}

func TestOtherFrameworksGetOneNote(t *testing.T) {
	v, err := resolve("btl", "self", "OMPI_MCA_coll_x_size", "1", "fcoll_x_size", "2", "coll_han_anything", "3", "btl", "tcp")
	require.NoError(t, err)
	require.Len(t, v.Notes(), 1)
	assert.Contains(t, v.Notes()[0], ": btl, coll_han_anything, fcoll_x_size")
	assert.Equal(t, 1, v.Int("coll_x_size"))
}

func TestLaterSettingsWin(t *testing.T) {
	v, err := resolve("coll_x_size", "1", "coll_x_size", "2")
	require.NoError(t, err)
	assert.Equal(t, 2, v.Int("coll_x_size"))
	assert.Equal(t, "a.conf:3", v.Source("coll_x_size"))
	assert.Empty(t, v.Source("coll_x_on"))
}

const sample = `# comment
// another
/* and a
   long = one */ btl = ^tcp,vader
queues=S,4096:S,12288
	empty =
path = "/a b/c"
size = 8 # bytes
--mca first 1 -x HOME -mca second 'two words'
`

func TestParseFile(t *testing.T) {
	settings, err := mca.ParseFile("f", sample)
	require.NoError(t, err)
	var got []string
	for _, s := range settings {
		got = append(got, s.Source+" "+s.Name+"="+s.Value)
		assert.Equal(t, s.Name == "path" || s.Name == "size", s.Caveat != "", s)
	}
	assert.Equal(t, []string{
		"f:4 btl=^tcp,vader", "f:5 queues=S,4096:S,12288", "f:6 empty=", "f:7 path=/a b/c", "f:8 size=8",
		"f:9 first=1", "f:9 second=two words",
	}, got)

	for text, want := range map[string]string{
		"\ncoll: basic": "f:2: expected name = value", "--mca coll": "f:1: --mca needs", "\n/* open\n": "f:2: the comment",
	} {
		_, err := mca.ParseFile("f", text)
		require.ErrorContains(t, err, want)
	}
}

func TestRealFiles(t *testing.T) {
	for name, count := range map[string]int{
		"stock-all-comments": 0, "mellanox": 23, "google": 7, "lanl-toss3": 17, "user-ucx": 3, "user-dynamic-rules-quoted": 2,
	} {
		text, err := os.ReadFile(filepath.Join("../../../shared/formats/mca-params", name+".conf"))
		if err != nil {
			t.Skip("the samples in ../shared are not here")
		}
		settings, err := mca.ParseFile(name, string(text))
		require.NoError(t, err)
		assert.Len(t, settings, count, name)
	}
}

func FuzzParseFile(f *testing.F) {
	f.Add(sample)
	f.Add("coll_x_size = 0x1k\ncoll_x_on=-9223372036854775808\ncoll_x_kind=")
	f.Fuzz(func(t *testing.T, text string) {
		settings, _ := mca.ParseFile("f", text)
		if v, err := mca.Resolve(declared, settings); err == nil {
			assert.Contains(t, []int{0, 1, 2}, v.Int("coll_x_kind"))
			assert.Contains(t, []int{0, 1}, v.Int("coll_x_on"))
		}
	})
}
