package document

import (
	"strings"

	"github.com/goccy/go-yaml/token"

	"github.com/collsim/collsim/sim"
)

// Limits on a document. Most are checked before the parser runs, as its time or
// memory grows with the square of what they bound.
const (
	MaxSize = 8 * sim.MiB
	// MaxValues holds the counts of an all-to-all on 1,024 ranks.
	MaxValues = 1_100_000
	// MaxAliased is how many values aliases may add, counting each use.
	MaxAliased   = 4 * MaxValues
	MaxDepth     = 32
	MaxKeys      = 2000 // of one mapping
	MaxKeyLength = 128
	maxOmitted   = 20_000 // values left empty
)

func (c *converter) checkText(text string) error {
	if len(text) > int(MaxSize) {
		return c.at(nil).Errorf("the text is larger than the limit of %s", MaxSize)
	}
	values := 0
	for _, start := range []string{",", "\n", "[", "{"} {
		values += strings.Count(text, start)
	}
	if values -= strings.Count(text, ",\n"); values > MaxValues {
		return c.at(nil).Errorf("the file has more than the limit of %d values or lines", MaxValues)
	}
	return nil
}

func (c *converter) checkNesting(tokens token.Tokens) error {
	brackets, opened, line := 0, 0, 0 // opened counts block levels that start on one line
	for _, t := range tokens {
		if t.Position.Line != line {
			opened, line = 0, t.Position.Line
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.CollectEntryType:
			opened = 0
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType, token.TagType, token.AnchorType:
			opened++
		}
		if brackets > MaxDepth || opened > 2*MaxDepth {
			return tooDeep(c.at(t))
		}
	}
	return nil
}

func tooDeep(at Position) error {
	return at.Errorf("values are nested deeper than the limit of %d levels", MaxDepth)
}

// checkMappings tells block mappings apart by the column in which their lines start.
func (c *converter) checkMappings(tokens token.Tokens) error {
	type block struct{ column, keys int }
	var open []block
	omitted := 0
	for i, t := range tokens {
		if i > 0 && t.Type == token.MappingValueType && len(tokens[i-1].Value) > MaxKeyLength {
			return c.at(tokens[i-1]).Errorf("a key is longer than the limit of %d characters", MaxKeyLength)
		}
		if i > 0 && tokens[i-1].Position.Line == t.Position.Line {
			continue
		}
		column := t.Position.Column
		if i > 0 && open[len(open)-1].column >= column && tokens[i-1].Type == token.MappingValueType {
			omitted++
		}
		for len(open) > 0 && open[len(open)-1].column > column {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || open[len(open)-1].column < column {
			open = append(open, block{column: column})
		}
		if t.NextType() == token.MappingValueType {
			open[len(open)-1].keys++
		}
		if open[len(open)-1].keys > MaxKeys {
			return c.at(t).Errorf("a mapping has more than the limit of %d keys", MaxKeys)
		} else if omitted > maxOmitted {
			return c.at(t).Errorf("more than %d values are left empty", maxOmitted)
		}
	}
	return nil
}
