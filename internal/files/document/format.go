package document

import "math"

// Dialect is the version of JSON Schema that our schemas follow, the one that editors know best.
const Dialect = "http://json-schema.org/draft-07/schema#"

// FormatName is the key that FormatKey reads.
const FormatName = "format"

// FormatKey is the key that gives the version of a file's format.
func FormatKey[T any](newest int) Key[T] {
	version := Whole(1, newest)
	return Key[T]{Name: FormatName, Doc: "The version of the file's format", Schema: version.Schema, Read: func(_ *T, n *Node) error {
		_, err := version.Read(n)
		return err
	}}
}

// CheckFormat refuses a file from a later version, before its keys can cause
// less helpful errors. What says what kind of file it is.
func CheckFormat(root *Node, what string, newest int) error {
	n := root.Get(FormatName)
	if n == nil {
		return nil
	}
	version, err := Whole(1, math.MaxInt32).Read(n)
	if version > newest {
		return n.Errorf("this %s has format %d, but this collsim reads only up to format %d; install a newer collsim", what, version, newest)
	}
	return err
}
