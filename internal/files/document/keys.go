package document

import (
	"maps"
	"slices"

	"github.com/collsim/collsim/internal/suggest"
)

// Key is one key of a mapping that describes a T.
type Key[T any] struct {
	Name, Doc string
	Required  bool
	Schema    Schema
	Read      func(into *T, value *Node) error
}

// Field is the key whose value goes into one field of a T.
func Field[T, V any](name, doc string, t Type[V], field func(*T) *V) Key[T] {
	return Key[T]{Name: name, Doc: doc, Schema: t.Schema, Read: func(into *T, n *Node) (err error) {
		*field(into), err = t.Read(n)
		return err
	}}
}

// Section is the key whose value is a mapping that changes one field of a T.
// What the mapping leaves out keeps its value.
func Section[T, V any](name, doc string, keys Keys[V], field func(*T) *V) Key[T] {
	return Key[T]{Name: name, Doc: doc, Schema: keys.Schema(), Read: func(into *T, n *Node) error {
		return keys.Decode(n, field(into))
	}}
}

// Require is the same key, but one that must be given.
func (k Key[T]) Require() Key[T] {
	k.Required = true
	return k
}

// Keys is all the keys that a mapping may have.
type Keys[T any] []Key[T]

// Names lists the keys.
func (keys Keys[T]) Names() []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	return names
}

// Index finds a key by its name in any letter case, or is -1.
func (keys Keys[T]) Index(name string) int {
	name = Canonical(name)
	return slices.IndexFunc(keys, func(key Key[T]) bool { return key.Name == name })
}

// Decode reads a mapping in the order of the table, so a key may rely on those
// above it.
func (keys Keys[T]) Decode(n *Node, into *T) error {
	if err := n.Expect(Mapping); err != nil {
		return err
	}
	values := make([]*Node, len(keys))
	for _, entry := range n.Entries {
		i := keys.Index(entry.Key)
		if i < 0 {
			return entry.Wrap(suggest.Unknown("key", entry.Key, keys.Names()))
		}
		values[i] = entry.Value
	}
	for i, key := range keys {
		if values[i] != nil {
			if err := key.Read(into, values[i]); err != nil {
				return err
			}
		} else if key.Required {
			return n.Errorf("the key %q is missing", key.Name)
		}
	}
	return nil
}

// Type is the type of a mapping with these keys, read into a zero T.
func (keys Keys[T]) Type() Type[T] {
	return Type[T]{keys.Schema(), func(n *Node) (value T, err error) {
		err = keys.Decode(n, &value)
		return value, err
	}}
}

// Schema describes a mapping with these keys.
func (keys Keys[T]) Schema() Schema {
	properties, required := Schema{}, []string{}
	for _, key := range keys {
		property := Schema{"description": key.Doc}
		maps.Copy(property, key.Schema)
		if properties[key.Name] = property; key.Required {
			required = append(required, key.Name)
		}
	}
	schema := Schema{"type": "object", "properties": properties, "additionalProperties": false}
	if len(required) > 0 {
		schema["required"] = required
	}
	return schema
}
