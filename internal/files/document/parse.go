package document

import (
	"cmp"
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/collsim/collsim/internal/files/input"
)

// Parse reads a document's text. Name is for errors.
func Parse(name, text string) (*Node, error) {
	return (&converter{file: name, hasLines: true}).parse(text)
}

// ParseValue reads a value from the command line. Errors name only the source.
func ParseValue(source, text string) (*Node, error) {
	if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return NewScalar(Position{File: source}, text), nil
	}
	return (&converter{file: source}).parse(text)
}

type converter struct {
	file     string
	hasLines bool
	anchors  map[string]anchor
	values   int // so far, with aliases expanded
	aliased  int
}

type anchor struct {
	node   *Node
	values int
}

func (c *converter) at(t *token.Token) Position {
	if t == nil || !c.hasLines {
		return Position{File: c.file}
	}
	return Position{File: c.file, Line: t.Position.Line, Column: t.Position.Column}
}

func (c *converter) valueAt(t *token.Token, key string) Position {
	at := c.at(t)
	at.Under = key
	return at
}

// blankLine may hold a comment. The lexer would take its tabs for indentation.
var blankLine = input.Pattern(`(?m)^ *\t[ \t]*(#|$)`)

func (c *converter) parse(text string) (*Node, error) {
	if err := c.checkText(text); err != nil {
		return nil, err
	}
	// Text copied from a web page has no-break spaces, which YAML takes for letters.
	if text = strings.ReplaceAll(text, "\u00a0", " "); strings.Contains(text, "\t") {
		text = blankLine().ReplaceAllString(text, "$1")
	}
	tokens := lexer.Tokenize(text)
	if err := cmp.Or(c.checkNesting(tokens), c.checkItems(tokens), c.checkMappings(tokens)); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		cause := syntax.GetMessage()
		if strings.Contains(cause, "\t") {
			cause = "the line is indented with a tab; use spaces"
		} else if strings.Contains(cause, "non-map value") {
			cause = "expected a key, a colon, a space and a value"
		}
		return nil, c.at(syntax.GetToken()).Errorf("this is not valid YAML: %s", cause)
	} else if err != nil {
		return nil, c.at(nil).Wrap(err)
	}
	var body ast.Node
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			return nil, c.at(doc.Body.GetToken()).Errorf("a second document starts here; a file holds only one")
		}
		body = doc.Body
	}
	if body == nil {
		return nil, c.at(nil).Errorf("the file is empty, or has only comments")
	}
	c.anchors = map[string]anchor{}
	return c.convert(body, "", 0)
}

// convert makes the node of a value that stands under a key.
func (c *converter) convert(source ast.Node, key string, depth int) (*Node, error) {
	if source == nil {
		return &Node{Position: c.at(nil)}, nil
	}
	at := c.valueAt(source.GetToken(), key)
	if c.values++; depth > MaxDepth {
		return nil, tooDeep(at)
	}
	switch n := source.(type) {
	case *ast.NullNode:
		return &Node{Position: at}, nil
	case *ast.StringNode:
		return NewScalar(at, n.Value), nil
	case *ast.LiteralNode:
		return NewScalar(at, n.Value.Value), nil
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode, *ast.MergeKeyNode:
		return NewScalar(at, n.GetToken().Value), nil
	case *ast.TagNode:
		return c.convert(n.Value, key, depth)
	case *ast.MappingKeyNode:
		return c.convert(n.Value, key, depth)
	case *ast.AnchorNode:
		before := c.values
		node, err := c.convert(n.Value, key, depth)
		c.anchors[n.Name.GetToken().Value] = anchor{node, c.values - before}
		return node, err
	case *ast.AliasNode:
		return c.alias(at, n.Value.GetToken().Value)
	case *ast.SequenceNode:
		if n.IsFlowStyle {
			if err := c.checkCommas(n.Values, key); err != nil {
				return nil, err
			}
		}
		return c.list(at, n.Values, depth)
	case *ast.MappingValueNode:
		return c.mapping(at, []*ast.MappingValueNode{n}, depth)
	case *ast.MappingNode:
		return c.mapping(at, n.Values, depth)
	}
	return nil, at.Errorf("a YAML %s has no meaning here", source.Type().YAMLName())
}

func (c *converter) alias(at Position, name string) (*Node, error) {
	target, known := c.anchors[name]
	if !known {
		return nil, at.Errorf("no anchor &%s comes before this alias", name)
	}
	c.values += target.values
	if c.aliased += target.values; c.aliased > MaxAliased {
		return nil, at.Errorf("aliases expand to more than the limit of %d values", MaxAliased)
	}
	return target.node, nil
}

func (c *converter) list(at Position, values []ast.Node, depth int) (*Node, error) {
	list := &Node{Position: at, Kind: List, Items: make([]*Node, len(values))}
	for i, value := range values {
		var err error
		if list.Items[i], err = c.convert(value, at.Under, depth+1); err != nil {
			return nil, err
		} else if list.Items[i].Kind == Null {
			return nil, list.Items[i].Errorf(emptyItem)
		}
	}
	return list, nil
}

func (c *converter) mapping(at Position, pairs []*ast.MappingValueNode, depth int) (*Node, error) {
	mapping := &Node{Position: at, Kind: Mapping}
	seen := make(map[string]Position, len(pairs))
	var merged []*Node
	for i, pair := range pairs {
		key, err := c.convert(pair.Key, "", depth+1)
		if err != nil {
			return nil, err
		}
		if err := key.Expect(Scalar); err != nil {
			return nil, err
		}
		under := key.Text
		if startsWithDigit(under) { // a size in a curve says less than the curve's key
			under = at.Under
		}
		value, err := c.convert(pair.Value, under, depth+1)
		if err != nil {
			return nil, err
		}
		if value.Kind == Null {
			return nil, noValue(key, pair)
		}
		if i == 0 {
			mapping.Line, mapping.Column = key.Line, key.Column
		}
		switch first, repeated := seen[Canonical(key.Text)]; {
		case repeated:
			return nil, key.Errorf("the key %q is repeated; it was first given at %s", key.Text, first)
		case !pair.Key.IsMergeKey():
			seen[Canonical(key.Text)] = key.Position
			mapping.Entries = append(mapping.Entries, Entry{key.Position, key.Text, value})
		case value.Kind == List:
			merged = append(merged, value.Items...)
		default:
			merged = append(merged, value)
		}
	}
	return mapping, merge(mapping, seen, merged)
}

// merge carries out "<<": keys that are already there win.
func merge(into *Node, seen map[string]Position, sources []*Node) error {
	for _, source := range sources {
		if err := source.Expect(Mapping); err != nil {
			return err
		}
		for _, entry := range source.Entries {
			if _, given := seen[Canonical(entry.Key)]; !given {
				seen[Canonical(entry.Key)] = entry.Position
				into.Entries = append(into.Entries, entry)
			}
		}
	}
	return nil
}
