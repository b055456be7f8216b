package sim

import (
	"math"
	"strconv"
)

// String shows a time in a unit that suits it, to four significant digits.
func (t Time) String() string {
	if t == 0 {
		return "0 s"
	}
	return scaled(float64(t), 1000, "ps", "ns", "µs", "ms", "s")
}

// String shows a size in binary units, to four significant digits.
func (b Bytes) String() string {
	return scaled(float64(b), 1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")
}

// Exact is String if that loses nothing, and otherwise the number of bytes. It is
// for the size of a call, where one byte more can select another algorithm.
func (b Bytes) Exact() string {
	if shown, err := ParseBytes(b.String()); err == nil && shown == b {
		return b.String()
	}
	return strconv.FormatInt(int64(b), 10) + " B"
}

// String shows a rate in decimal units, as network vendors do.
func (r Rate) String() string {
	return scaled(float64(r), 1000, "B/s", "kB/s", "MB/s", "GB/s", "TB/s")
}

func scaled(value, step float64, units ...string) string {
	for math.Abs(rounded(value, shownDigits)) >= step && len(units) > 1 {
		value, units = math.Copysign(max(math.Abs(value)/step, 1), value), units[1:]
	}
	return Significant(value, shownDigits) + " " + units[0]
}

const shownDigits = 4

// Significant rounds a number to so many digits, and shows it without an exponent.
func Significant(value float64, digits int) string {
	return strconv.FormatFloat(rounded(value, digits), 'f', -1, 64)
}

func rounded(value float64, digits int) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return value
}
