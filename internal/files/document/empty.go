package document

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// No value may be left empty: what was forgotten would silently get its default.

const emptyItem = "this item of the list is empty; fill it in, or remove it"

// checkItems finds a dash with nothing after it. The parser would take the next key for the item.
func (c *converter) checkItems(tokens token.Tokens) error {
	for i, dash := range tokens {
		if dash.Type != token.SequenceEntryType {
			continue
		}
		rest := tokens[i+1:]
		next := slices.IndexFunc(rest, func(t *token.Token) bool { return t.Type != token.CommentType })
		if next < 0 || rest[next].Position.Line > dash.Position.Line && rest[next].Position.Column <= dash.Position.Column {
			return c.valueAt(dash, keyAbove(tokens[:i], dash.Position.Column)).Errorf(emptyItem)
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

// noValue is the error for a key without a value. Inside {…}, that is often the rest of the value before it.
func noValue(key *Node, pair *ast.MappingValueNode) error {
	switch {
	case pair.Start.Type == token.MappingValueType:
		return key.Errorf("%s has no value; give it one, or remove it", key.Text)
	case strings.IndexAny(key.Text, "0123456789") == 0:
		return key.Errorf("the comma before %.40s %s; write 1.5, 1500 or [1, 5]", key.Text, ambiguousComma)
	}
	return key.Errorf("%.40s has no value; inside {…}, put quotes around a value that has a comma", key.Text)
}
