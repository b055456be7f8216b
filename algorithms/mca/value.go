package mca

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/suggest"
)

// errOutOfRange is a number that Open MPI rejects, and then runs without.
var errOutOfRange = errors.New("out of range")

// read gives the number that a value stands for. A caveat says how Open MPI would differ.
func (p *Parameter) read(text string) (number int, caveat string, err error) {
	switch text = strings.TrimSpace(text); p.Kind {
	case Int:
		return readInt(text)
	case Bool:
		return readBool(text)
	case Enum:
		number, err = readEnum(text, p.Names)
	case Verbosity:
		number, err = readVerbosity(text)
	case String, Family:
	}
	return number, "", err
}

// LeadingNumber reads the start of a text as C's strtol does: a sign, then
// decimal digits, or octal ones after 0, or hexadecimal ones after 0x. A number
// too large for 64 bits becomes the largest. The length is 0 if there is none.
func LeadingNumber(text string) (number int64, length int) {
	sign := ""
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		sign = text[:1]
	}
	rest, base, digits := text[len(sign):], 10, "0123456789"
	switch {
	case strings.HasPrefix(rest, "0x") || strings.HasPrefix(rest, "0X"):
		rest, base, digits = rest[2:], 16, "0123456789abcdefABCDEF"
	case strings.HasPrefix(rest, "0"):
		base, digits = 8, "01234567"
	}
	after := strings.TrimLeft(rest, digits)
	if len(after) == len(rest) && base != 16 {
		return 0, 0
	}
	number, _ = strconv.ParseInt(sign+"0"+rest[:len(rest)-len(after)], base, 64) // clamps, as wanted
	return number, len(text) - len(after)
}

// Number is what a text means as the value of an Int parameter, if it is one.
func Number(text string) (number int, ok bool) {
	number, _, err := readInt(strings.TrimSpace(text))
	return number, err == nil && text != ""
}

func readInt(text string) (int, string, error) {
	number, length := LeadingNumber(text)
	suffix := strings.ToLower(strings.TrimSpace(text[length:]))
	shift := 0
	if suffix != "" {
		shift = 10 * (1 + strings.IndexByte("kmg", suffix[0]))
	}
	known := suffix == "" || suffix == "b" || shift > 0 && slices.Contains([]string{"", "b", "ib"}, suffix[1:])
	switch scaled := number << shift; {
	case text == "":
		return 0, "", nil
	case length == 0 || !known:
		return 0, "", fmt.Errorf("%q is not a whole number, with or without K, M or G", text)
	case scaled>>shift != number || scaled < math.MinInt32 || scaled > math.MaxInt32:
		return 0, "", fmt.Errorf("%s is %w for a 32-bit integer", text, errOutOfRange)
	case shift > 0 && text[length] == ' ':
		return int(scaled), fmt.Sprintf("mpirun would read %q as %d: leave out the space", text, number), nil
	default:
		return int(scaled), "", nil
	}
}

func readBool(text string) (int, string, error) {
	if number, err := strconv.Atoi(text); err == nil {
		text = strconv.FormatBool(number != 0)
	}
	for truth, words := range [][]string{
		{"false", "f", "disabled", "no", "n", ""},
		{"true", "t", "enabled", "yes", "y"},
	} {
		if slices.Contains(words, text) {
			return truth, "", nil
		}
		if slices.Contains(words, strings.ToLower(text)) || strings.EqualFold(text, []string{"off", "on"}[truth]) {
			return truth, fmt.Sprintf("mpirun would reject %q: write %d", text, truth), nil
		}
	}
	return 0, "", fmt.Errorf("%q is neither true nor false: write 1 or 0", text)
}

func readEnum(text string, names []string) (int, error) {
	if number, length := LeadingNumber(text); length == len(text) {
		if number < 0 || number >= int64(len(names)) {
			return 0, fmt.Errorf("%s is %w (0 to %d)", text, errOutOfRange, len(names)-1)
		}
		return int(number), nil
	}
	if index := slices.Index(names, strings.ToLower(text)); index >= 0 {
		return index, nil
	}
	return 0, suggest.Unknown("value", text, names)
}

func readVerbosity(text string) (int, error) {
	names := []string{"none", "error", "component", "warn", "info", "trace", "debug", "max"}
	levels := []int{-1, 0, 10, 20, 40, 60, 80, 100}
	if number, err := strconv.Atoi(text); err == nil || text == "" {
		return min(max(number, slices.Min(levels)), slices.Max(levels)), nil
	}
	if index := slices.Index(names, strings.ToLower(text)); index >= 0 {
		return levels[index], nil
	}
	return 0, suggest.Unknown("level", text, names)
}
