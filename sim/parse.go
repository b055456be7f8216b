package sim

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

// MaxBytes is the largest size that can be written: 1 EiB, which leaves room to
// add a few without wrapping.
const MaxBytes Bytes = 1 << 60

// ParseBytes reads a size. 4K, 4k, 4KiB and 4 KiB are 4096, and 4kB is 4000.
func ParseBytes(text string) (Bytes, error) {
	n, err := parseQuantity(text, "size", sizeUnit)
	switch {
	case err != nil:
		return 0, err
	case !n.IsInt():
		return 0, fmt.Errorf("%q is not a whole number of bytes", text)
	case n.Num().Cmp(big.NewInt(int64(MaxBytes))) > 0:
		return 0, fmt.Errorf("%q is above the largest size, %s", text, MaxBytes)
	}
	return Bytes(n.Num().Int64()), nil
}

// ParseDuration reads a time such as 2us, 2µs or 1.5 ms, to the nearest
// picosecond. Only 0 needs no unit.
func ParseDuration(text string) (Duration, error) {
	ps, err := parseQuantity(text, "time", timeUnit)
	if err != nil {
		return 0, err
	}
	rounded, err := strconv.ParseInt(ps.FloatString(0), 10, 64)
	if err != nil || Time(rounded) >= Horizon {
		return 0, fmt.Errorf("%q is beyond the end of virtual time, about 13 days", text)
	}
	return Duration(rounded), nil
}

// ParseRate reads a speed in bytes (12.5GB/s, 10 GiB/s) or bits (100Gb/s, 100Gbps).
func ParseRate(text string) (Rate, error) {
	perSecond, err := parseQuantity(text, "rate", rateUnit)
	if err != nil {
		return 0, err
	}
	rate, _ := perSecond.Float64()
	if rate < 1e-3 || rate > 1e30 {
		return 0, fmt.Errorf("%q is out of range: a rate is from 0.001 to 1e30 B/s", text)
	}
	return Rate(rate), nil
}

// ParsePace reads a time per byte, such as 0.08ns or 6 ns/B.
func ParsePace(text string) (Pace, error) {
	ps, err := parseQuantity(text, "time per byte", func(unit string) (*big.Rat, error) {
		if time, per, found := strings.Cut(unit, "/"); found && (per == "B" || strings.EqualFold(per, "byte")) {
			unit = time
		}
		return timeUnit(unit)
	})
	if err != nil {
		return 0, err
	}
	pace, _ := ps.Float64()
	if pace >= float64(Horizon) {
		return 0, fmt.Errorf("%q is beyond the end of virtual time, about 13 days", text)
	}
	return Pace(pace), nil
}

// ParseNumber reads a decimal number exactly, such as -2.5, 1e6 or 1_000.
func ParseNumber(text string) (*big.Rat, error) {
	n, unit, err := splitNumber(text)
	if err == nil && unit != "" {
		return nil, fmt.Errorf("%q is not a plain number", text)
	}
	return n, err
}

func parseQuantity(text, what string, unitOf func(string) (*big.Rat, error)) (*big.Rat, error) {
	n, unit, err := splitNumber(text)
	switch {
	case err != nil:
		return nil, err
	case n.Sign() < 0:
		return nil, fmt.Errorf("%q is negative, which a %s cannot be", text, what)
	case n.Sign() == 0 && unit == "":
		return n, nil
	}
	scale, err := unitOf(unit)
	if err != nil {
		return nil, fmt.Errorf("%q is not a %s: %w", text, what, err)
	}
	return n.Mul(n, scale), nil
}

// splitNumber reads the number that starts a text, and returns the rest without spaces.
func splitNumber(text string) (*big.Rat, string, error) {
	const maxLength, maxExponentDigits = 100, 3 // so that exact arithmetic stays cheap
	if len(text) > maxLength {
		return nil, "", fmt.Errorf("%.20q… is too long for a number", text)
	}
	trimmed := strings.TrimSpace(text)
	rest := strings.TrimLeft(strings.TrimLeft(trimmed, "+-"), "0123456789._")
	if strings.HasPrefix(rest, "e") || strings.HasPrefix(rest, "E") {
		exponent := strings.TrimLeft(rest[1:], "+-")
		after := strings.TrimLeft(exponent, "0123456789")
		if len(exponent)-len(after) > maxExponentDigits {
			return nil, "", fmt.Errorf("%q is out of range", text)
		} else if after != exponent {
			rest = after
		}
	}
	if strings.HasPrefix(rest, ",") {
		return nil, "", fmt.Errorf("%q is ambiguous: a comma may mark decimals, thousands or a list; write 1.5, 1500 or [1, 5]", text)
	}
	n, ok := new(big.Rat).SetString(strings.ReplaceAll(strings.TrimSuffix(trimmed, rest), "_", ""))
	if !ok {
		return nil, "", fmt.Errorf("%q is not a number", text)
	}
	return n, strings.Join(strings.FieldsFunc(rest, unicode.IsSpace), ""), nil
}

// cutPrefix takes k, Mi and their kin off a unit, and returns the power that they stand for.
func cutPrefix(unit string) (power int, binary bool, rest string) {
	if unit == "" {
		return 0, false, ""
	}
	power = strings.IndexByte("kmgtpeKMGTPE", unit[0])%6 + 1
	switch {
	case power == 0:
		return 0, false, unit
	case len(unit) > 1 && (unit[1] == 'i' || unit[1] == 'I'):
		return power, true, unit[2:]
	}
	return power, false, unit[1:]
}

func prefixScale(power int, binary bool) *big.Rat {
	scale, step := int64(1), int64(1000)
	if binary {
		step = 1024
	}
	for range power {
		scale *= step
	}
	return big.NewRat(scale, 1)
}

func sizeUnit(unit string) (*big.Rat, error) {
	power, binary, rest := cutPrefix(unit)
	switch lower := strings.ToLower(rest); {
	case unit == "KB":
		return nil, errors.New("KB is ambiguous; write KiB for 1024 bytes or kB for 1000")
	case rest == "b" && power > 0 && !binary:
		return nil, fmt.Errorf("%s is ambiguous, as b may mean bits; write %siB for bytes", unit, strings.ToUpper(unit[:1]))
	case rest == "":
		return prefixScale(power, true), nil
	case lower == "b" || lower == "byte" || lower == "bytes":
		return prefixScale(power, binary), nil
	}
	return nil, fmt.Errorf("unknown unit %q; use B, KiB, MiB or GiB, or kB, MB or GB", unit)
}

func rateUnit(unit string) (*big.Rat, error) {
	amount, per, found := strings.Cut(unit, "/")
	if !found && strings.HasSuffix(strings.ToLower(unit), "ps") {
		amount, per = unit[:len(unit)-2], "s"
	}
	power, binary, rest := cutPrefix(amount)
	scale := prefixScale(power, binary)
	switch lower := strings.ToLower(rest); {
	case !strings.EqualFold(per, "s") && !strings.EqualFold(per, "sec"):
	case rest == "b" && found && (binary || power > 1 && amount == strings.ToLower(amount)):
		return nil, fmt.Errorf("%s may mean bits or bytes; write it like Gb/s or like GB/s", unit)
	case rest == "b" || lower == "bit" || lower == "bits":
		return scale.Quo(scale, big.NewRat(8, 1)), nil
	case rest == "B" || lower == "byte" || lower == "bytes":
		return scale, nil
	}
	return nil, errors.New("it needs a unit such as GB/s for bytes or Gb/s for bits")
}

func timeUnit(unit string) (*big.Rat, error) {
	var scale Duration
	// Both the micro sign and the Greek letter are in use.
	switch strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(unit), "µ", "u"), "μ", "u") {
	case "":
		return nil, errors.New("it has no unit; add ns, us, ms or s")
	case "ps", "psec":
		scale = Picosecond
	case "ns", "nsec":
		scale = Nanosecond
	case "us", "usec":
		scale = Microsecond
	case "ms", "msec":
		scale = Millisecond
	case "s", "sec":
		scale = Second
	case "min":
		scale = 60 * Second
	case "h":
		scale = 3600 * Second
	default:
		return nil, fmt.Errorf("unknown unit %q; use ps, ns, us, ms, s, min or h", unit)
	}
	return big.NewRat(int64(scale), 1), nil
}
