package measured

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
)

// A point or a comma may mark decimals or thousands. Most numbers show which by their
// form. For the others, such as 1.207, the rest of the file must show it.

var (
	// numberCell is digits with their marks, an exponent, and a unit.
	numberCell = input.Pattern(`^([+-]?)(\d+(?:[.,]\d+|[\s\x{a0}\x{202f}'’_]\d{3})*\.?|\.\d+)([eE][+-]?\d+)?[\s\x{a0}\x{202f}]*(\pL[\pL/]*)?$`)
	grouped    = input.Pattern(`^[1-9]\d{0,2}(?:(,)\d{3}(?:,\d{3})*(\.\d*)?|(\.)\d{3}(?:\.\d{3})*(,\d*)?)$`)
	spacers    = input.Pattern(`[^\d.,]`)
	noValue    = input.Pattern(`(?i)^(-+|n/?a|#[\w/]+[!?]|#n/a|[+-]?nan|[+-]?inf|null|none)$`)
)

// numeral is a cell that holds a number.
type numeral struct {
	sign, digits, exponent, unit string
	// The marks that its form shows, or "". A doubtful mark may be either.
	decimal, thousands, doubtful string
}

// parseNumeral takes a cell apart. A whole number, such as one of bytes, has no decimals but zeros.
func parseNumeral(cell string, whole bool) (n numeral, ok bool) {
	// The two most common forms need no search.
	if before, after, hasPoint := strings.Cut(cell, "."); isDigits(before) && !hasPoint {
		return numeral{digits: cell}, true
	} else if isDigits(before) && isDigits(after) && len(after) != 3 {
		return numeral{digits: cell, decimal: "."}, true
	}
	parts := numberCell().FindStringSubmatch(cell)
	if parts == nil {
		return n, false
	}
	n = numeral{sign: parts[1], digits: spacers().ReplaceAllString(parts[2], ""), exponent: parts[3], unit: parts[4]}
	marks := strings.Count(n.digits, ".") + strings.Count(n.digits, ",")
	groups := grouped().FindStringSubmatch(n.digits)
	switch {
	case marks == 0:
	case groups == nil || n.exponent != "":
		n.decimal = string(n.digits[strings.IndexAny(n.digits, ".,")])
		return n, marks == 1
	case marks > 1 || whole && n.unit == "" && !strings.HasSuffix(n.digits, "000"):
		n.thousands = groups[1] + groups[3]
	default:
		n.doubtful = groups[1] + groups[3]
	}
	return n, true
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// isNoValue reports whether a cell is empty, or has a program's word for that.
func isNoValue(cell string) bool {
	return cell == "" || !isDigits(cell[:1]) && noValue().MatchString(cell)
}

func isNumber(cell string) bool {
	_, ok := parseNumeral(strings.TrimSpace(cell), false)
	return ok
}

func otherMark(mark string) string { return map[string]string{".": ",", ",": "."}[mark] }

// notation is what a file's numbers show of its marks.
type notation struct {
	decimal, thousands map[string]bool
	// semicolons are what spreadsheets write where the comma marks decimals.
	semicolons bool
	// hasWholeValues: some times have no mark, so a point in the others may well be one of thousands.
	hasWholeValues bool
}

// learnNotation looks at all the numbers, unless the user has named the mark.
func (f *file) learnNotation() error {
	n := &f.notation
	n.decimal, n.thousands = map[string]bool{}, map[string]bool{}
	if f.given[decimalFact] != "" {
		name, err := choose(f.given, decimalFact, "point", "comma")
		mark := map[string]string{"point": ".", "comma": ","}[name]
		n.decimal[mark], n.thousands[otherMark(mark)] = true, true
		return err
	}
	for _, t := range f.tables {
		for _, r := range t.records {
			for i, c := range r.header.columns {
				if !c.isResult() && c.meaning != sizeFact {
					continue
				}
				if number, ok := parseNumeral(r.at(i), c.isWhole()); ok {
					n.decimal[number.decimal], n.thousands[number.thousands] = true, true
					n.hasWholeValues = n.hasWholeValues || c.isValue() && !strings.ContainsAny(number.digits, ".,")
				}
			}
		}
	}
	return nil
}

// plain is a cell's number as programs write it, and the unit after it.
func (n *notation) plain(cell string, whole bool) (number, unit string, err error) {
	parsed, ok := parseNumeral(cell, whole)
	if !ok {
		return "", "", fmt.Errorf("%q is not a number", cell)
	}
	if mark := parsed.doubtful; mark != "" {
		other := otherMark(mark)
		mayGroup := n.thousands[mark] || n.decimal[other]
		isUsual := mark == "." && (!n.semicolons || !n.hasWholeValues) || mark == "," && n.semicolons
		switch {
		case n.thousands[mark] && !n.decimal[mark]:
			parsed.thousands = mark
		case mayGroup || !n.decimal[mark] && !n.thousands[other] && !isUsual:
			return "", "", fmt.Errorf("%q is ambiguous: its mark may come before thousands (%s) or before decimals. Name the decimal mark, with --decimal point or --decimal comma",
				cell, strings.ReplaceAll(parsed.digits, mark, ""))
		}
	}
	digits := strings.ReplaceAll(strings.ReplaceAll(parsed.digits, parsed.thousands, ""), ",", ".")
	return parsed.sign + digits + parsed.exponent, parsed.unit, nil
}
