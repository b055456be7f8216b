package document

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// No value may be left empty: what was forgotten would silently get its default.

const emptyItem = "this item of the list is empty; fill it in, or remove it"

// checkItems finds a comma with nothing before it, and a dash with nothing after it. The parser would take the next key for that item.
func (c *converter) checkItems(tokens token.Tokens) error {
	for i, mark := range tokens {
		if before := mark.PreviousType(); mark.Type == token.CollectEntryType && (before == token.CollectEntryType || before == token.SequenceStartType) {
			return c.at(mark).Errorf(emptyItem)
		}
		if mark.Type != token.SequenceEntryType {
			continue
		}
		rest := tokens[i+1:]
		next := slices.IndexFunc(rest, func(t *token.Token) bool { return t.Type != token.CommentType })
		if next < 0 || rest[next].Position.Line > mark.Position.Line && rest[next].Position.Column <= mark.Position.Column {
			return c.valueAt(mark, keyAbove(tokens[:i], mark.Position.Column)).Errorf(emptyItem)
		}
	}
	return nil
}

// keyAbove is the key of a list whose dashes stand in a column.
func keyAbove(before token.Tokens, column int) string {
	for _, t := range slices.Backward(before) {
		if t.NextType() == token.MappingValueType && t.Position.Column <= column {
			return t.Value
		}
	}
	return ""
}

// ExpectName is an error unless the node is a single value that is not "", such as a path.
func (n *Node) ExpectName() error {
	if n.Kind == Scalar && strings.TrimSpace(n.Text) == "" {
		return n.Errorf("the value is empty; give one, or leave the key out")
	}
	return n.Expect(Scalar)
}

// noValue is the error for a key without a value. Inside {…}, that is often the rest of the value before it.
func noValue(key *Node, pair *ast.MappingValueNode) error {
	switch {
	case pair.Start.Type == token.MappingValueType:
		return key.Errorf("%s has no value; give it one, or remove it", key.Text)
	case startsWithDigit(key.Text):
		return key.Errorf("the comma before %.40s %s; write 1.5, 1500 or [1, 5]", key.Text, ambiguousComma)
	}
	return key.Errorf("%.40s has no value; inside {…}, put quotes around a value that has a comma", key.Text)
}

func startsWithDigit(text string) bool { return strings.IndexAny(text, "0123456789") == 0 }
