package table

import (
	"fmt"
	"math"
	"strings"
	"unicode"
)

// Plain keeps a user's text on one line, and from steering the terminal.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Count is a number with its thousands marked.
func Count[N ~int | ~int64](n N) string {
	digits := fmt.Sprint(int64(n))
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Plural is a count of things, such as "1 node" or "2,048 ranks".
func Plural[N ~int | ~int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Count(n) + " " + thing
}

// Percent shows a fraction.
func Percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

// Times shows a ratio. A small one keeps two digits that are not leading zeros.
func Times(ratio float64) string {
	if ratio <= 0 {
		return "0×"
	}
	decimals := max(2, 1-int(math.Floor(math.Log10(ratio))))
	return fmt.Sprintf("%.*f×", decimals, ratio)
}
