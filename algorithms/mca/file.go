package mca

import (
	"fmt"
	"strings"
)

// ParseFile reads the text of an openmpi-mca-params.conf file. A line is
// "name = value", or flags as for mpirun: "--mca name value -x VARIABLE".
// Comments start with # or //, or stand between /* and */.
func ParseFile(path, text string) ([]Setting, error) {
	var settings []Setting
	commentOpened := 0
	for i, line := range strings.Split(text, "\n") {
		source := fmt.Sprintf("%s:%d", path, i+1)
		line = strings.TrimSpace(line)
		for commentOpened != 0 || strings.HasPrefix(line, "/*") {
			if commentOpened == 0 {
				commentOpened, line = i+1, line[len("/*"):]
			}
			var closed bool
			if _, line, closed = strings.Cut(line, "*/"); !closed {
				break
			}
			commentOpened, line = 0, strings.TrimSpace(line)
		}

		parse := parseAssignment
		switch {
		case line == "" || line[0] == '#' || strings.HasPrefix(line, "//"):
			continue
		case line[0] == '-':
			parse = parseFlags
		}
		found, err := parse(line, source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		settings = append(settings, found...)
	}
	if commentOpened != 0 {
		return nil, fmt.Errorf("%s:%d: the comment that opens here never closes", path, commentOpened)
	}
	return settings, nil
}

func parseAssignment(line, source string) ([]Setting, error) {
	name, value, found := strings.Cut(line, "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !found || !isName(name) {
		return nil, fmt.Errorf("expected name = value, not %.60q", line)
	}
	s := Setting{Name: name, Value: value, Source: source}
	if at := strings.Index(strings.ReplaceAll(value, "\t", " "), " #"); at >= 0 {
		s.Value = strings.TrimSpace(value[:at])
		s.Caveat = "mpirun would take the comment as part of the value: give it a line of its own"
	}
	if bare := unquote(s.Value); bare != s.Value {
		s.Value, s.Caveat = bare, "mpirun would take the quotes as part of the value: remove them"
	}
	return []Setting{s}, nil
}

func parseFlags(line, source string) ([]Setting, error) {
	var settings []Setting
	for line != "" && line[0] != '#' {
		var flag, name, value string
		flag, line = nextWord(line)
		name, line = nextWord(line)
		switch flag {
		case "-x", "--x": // an environment variable
		case "-mca", "--mca":
			if value, line = nextWord(line); !isName(name) || value == "" {
				return nil, fmt.Errorf("%s needs a name and a value", flag)
			}
			settings = append(settings, Setting{Name: name, Value: unquote(value), Source: source})
		default:
			return nil, fmt.Errorf("expected --mca or -x, not %.60q", flag)
		}
	}
	return settings, nil
}

// nextWord cuts off the first word, which may have spaces between quotes.
func nextWord(line string) (word, rest string) {
	var quote rune
	for i, r := range line {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && (r == ' ' || r == '\t'):
			return line[:i], strings.TrimSpace(line[i:])
		}
	}
	return line, ""
}

func unquote(value string) string {
	if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
		return value[1:last]
	}
	return value
}

func isName(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_-.") == ""
}
