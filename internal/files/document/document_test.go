package document

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": [1, 2.70, "x"]}`:                      "{a: [1, 2.70, x]}",
		"%YAML 1.2\n---\na: !!str 010 # note\n...\n": "{a: 010}",
		"a: &s {b: 1, c: 2}\nd:\n  <<: *s\n  C: 3\n": "{a: {b: 1, c: 2}, d: {C: 3, b: 1}}",
		"a: >-\n  two\n  lines\n---\n":               "{a: two lines}",
		"{\n\t\"a\": [\n\t\t1\n\t]\n}\n":             "{a: [1]}",
		"a:\u00a01\nb:\n\u00a0\u00a0c: 2":            "{a: 1, b: {c: 2}}",
		"a: 1\n\t\nb:\n \t# note\n  - 2\n\t":         "{a: 1, b: [2]}",
		"a:\n- # first\n  b: 1\n-\n  - 2":            "{a: [{b: 1}, [2]]}",
		"[64,128,0,0.5,\n  256,512]":                 "[64, 128, 0, 0.5, 256, 512]",
		"[[0,100], [1,2,3, 4], ['1','024']]":         "[[0, 100], [1, 2, 3, 4], [1, 024]]",
	} {
		n, err := Parse("f", text)
		require.NoError(t, err, text)
		assert.Equal(t, want, n.String())
	}
}

func TestParseErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{
		strings.Repeat("k: 1\n", 50_000): "f:2001:1: a mapping has more",
		strings.Repeat("- k:\n", 50_000): "left empty",
		strings.Repeat("k", 200) + ": 1": "a key is longer",
		strings.Repeat("1,", 2<<20):      "values or lines",
		"a: 1\nA: 2":                     `f:2:1: the key "A" is repeated; it was first given at f:1:1`,
		"a: [1,\nb: 2":                   "f:1:4: this is not valid YAML",
		"a:\nb: 1":                       "f:1:1: a has no value; give it one",
		"a:\n  - b: 1\n    c: # later\n": "f:3:5: c has no value",
		`{"a": 1, "b": null}`:            "b has no value; give it one",
		"{a: 1, b: }":                    "b has no value; give it one",
		"{a: x,y}":                       "y has no value; inside {…}, put quotes",
		"a:\n- b: 1\n-\nc: 4":            "f:3:1: a: this item of the list is empty",
		"a:\n  - # later\n  - 1":         "f:2:3: a: this item of the list is empty",
		"a: [1,, 2]":                     "f:1:7: this item of the list is empty",
		"a: [1, ~]":                      "f:1:8: a: this item of the list is empty",
		"n: [512, 1,024]":                "f:1:10: n: the comma in 1,024 is ambiguous",
		"a: [1,000,2,000]":               "the comma in 1,000,2,000 is ambiguous",
		"a: [8..4,096]":                  "the comma in 8..4,096 is ambiguous",
		"a: [16,384, 8]":                 "the comma in 16,384 is ambiguous",
		"a: [8, 1,234,567B]":             "the comma in 1,234,567B is ambiguous",
		"a: [1,5KiB, 2KiB]":              "the comma in 1,5KiB is ambiguous",
		"# nothing\n":                    "f: the file is empty",
		"a: 1\n---\nb: 2":                "second document",
		"a:\n\t- b":                      "f:2:1: this is not valid YAML: the line is indented with a tab",
		"a: &x [*x]":                     "f:1:8: a: no anchor &x",
		strings.Repeat("[", 50_000):      "nested deeper",
		strings.Repeat("- ", 50_000):     "nested deeper",
		strings.Repeat("a: ", 50_000):    "nested deeper",
		bomb:                             "aliases expand",
	} {
		_, err := Parse("f", text)
		assert.ErrorContains(t, err, want, "%.40s", text)
	}
}

func TestWithLeavesTheOriginal(t *testing.T) {
	n, err := Parse("f", "a: {b: 1, c: 2}")
	require.NoError(t, err)
	assert.Equal(t, "{a: {c: 2, B: 3}}", n.With(NewScalar(Position{}, "3"), "a", "B").String())
	assert.Equal(t, "{a: {b: 1, c: 2}}", n.String())
}

func TestKeys(t *testing.T) {
	type box struct {
		width int
		open  bool
	}
	keys := Keys[box]{
		Field("width", "", Whole(1, 2000), func(b *box) *int { return &b.width }).Require(),
		Field("is_open", "", Bool(), func(b *box) *bool { return &b.open }),
	}
	read := func(text string) (box, error) {
		n, err := Parse("f", text)
		require.NoError(t, err)
		return keys.Type().Read(n)
	}
	got, err := read(`{Width: "1e3", is-open: Yes}`)
	require.NoError(t, err)
	assert.Equal(t, box{1000, true}, got)
	for text, want := range map[string]string{
		"width: 2.7": "f:1:8: width: 2.7 is not a whole number", "width: 0": "out of range", "width: [1]": "found a list",
		"widht: 1": `f:1:1: unknown key "widht"; did you mean "width"?`, "is_open: no": `the key "width" is missing`,
	} {
		_, err := read(text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &x [1, {b: 2}]\nc: *x", "- <<: {a: 1}\n  ? b\n  : |\n    c", "%YAML 1.2\n---\n!!map {\"a\\u00b5\": ~}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if n, err := Parse("f", text); err != nil {
			assert.True(t, strings.HasPrefix(err.Error(), "f:"), err)
		} else {
			assert.Equal(t, "f", n.File)
		}
	})
}
