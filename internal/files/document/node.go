// Package document reads YAML strictly. A file becomes a tree of nodes that know
// their place in it, and a table of keys turns a mapping into a Go value, and
// into its JSON Schema.
package document

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is the shape of a node.
type Kind uint8

// The kinds. No value that Parse returns holds a Null.
const (
	Null Kind = iota
	Scalar
	List
	Mapping
)

func (k Kind) String() string {
	return [...]string{"nothing", "a single value", "a list", "a mapping of keys to values"}[k]
}

// Position is a place in a file. A value from the command line has only File.
type Position struct {
	File         string
	Line, Column int
	// Under is the key that a value, or its list, belongs to.
	Under string
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Where is the file and line.
func (p Position) Where() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf is an error that starts with the position, and then the key, unless its text names that.
func (p Position) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	words := strings.FieldsFunc(err.Error(), func(r rune) bool { return strings.ContainsRune(" ,:;", r) })
	if p.Under == "" || slices.Contains(words, p.Under) {
		return fmt.Errorf("%s: %w", p, err)
	}
	return fmt.Errorf("%s: %s: %w", p, p.Under, err)
}

// Wrap puts the position before an error, if there is one.
func (p Position) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return p.Errorf("%w", err)
}

// Node is a value in a document. Nodes are shared, and never change.
type Node struct {
	Position
	Kind Kind
	// Text is a scalar as it was written, without quotes.
	Text    string
	Items   []*Node
	Entries []Entry
}

// Entry is a key of a mapping, as it was written, and its value.
type Entry struct {
	Position
	Key   string
	Value *Node
}

// NewScalar is a value that comes from somewhere other than a file's text.
func NewScalar(at Position, text string) *Node { return &Node{Position: at, Kind: Scalar, Text: text} }

// Canonical is the form in which names are compared: in lower case, with _ for -.
func Canonical(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
}

func (n *Node) index(key string) int {
	key = Canonical(key)
	return slices.IndexFunc(n.Entries, func(e Entry) bool { return Canonical(e.Key) == key })
}

// Get is the value of a key, or nil if there is none. N may be nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	if i := n.index(key); i >= 0 {
		return n.Entries[i].Value
	}
	return nil
}

// With is a copy that has value at a path of keys. Whatever on the way is not a
// mapping becomes one. N may be nil.
func (n *Node) With(value *Node, path ...string) *Node {
	if len(path) == 0 {
		return value
	}
	changed := &Node{Position: value.Position, Kind: Mapping}
	if n != nil && n.Kind == Mapping {
		changed = n.Without(path[0])
	}
	changed.Entries = append(changed.Entries, Entry{value.Position, path[0], n.Get(path[0]).With(value, path[1:]...)})
	return changed
}

// Without is a copy of a mapping that lacks some keys.
func (n *Node) Without(keys ...string) *Node {
	changed := *n
	changed.Entries = slices.Clone(n.Entries)
	for _, key := range keys {
		if i := changed.index(key); i >= 0 {
			changed.Entries = slices.Delete(changed.Entries, i, i+1)
		}
	}
	return &changed
}

// Expect is an error unless the node is of a kind.
func (n *Node) Expect(kind Kind) error {
	switch n.Kind {
	case kind:
		return nil
	case Scalar:
		return n.Errorf("expected %s, found %.40q", kind, n.Text)
	}
	return n.Errorf("expected %s, found %s", kind, n.Kind)
}

// String is the node on one line, in YAML's flow style, for showing to people.
func (n *Node) String() string {
	var parts []string
	for _, item := range n.Items {
		parts = append(parts, item.String())
	}
	for _, entry := range n.Entries {
		parts = append(parts, entry.Key+": "+entry.Value.String())
	}
	switch n.Kind {
	case List:
		return "[" + strings.Join(parts, ", ") + "]"
	case Mapping:
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return n.Text
	}
}
