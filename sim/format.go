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

// String shows a rate in decimal units, as network vendors do.
func (r Rate) String() string {
	return scaled(float64(r), 1000, "B/s", "kB/s", "MB/s", "GB/s", "TB/s")
}

func scaled(value, step float64, units ...string) string {
	for math.Abs(value) >= step && len(units) > 1 {
		value, units = value/step, units[1:]
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 4, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + " " + units[0]
}
