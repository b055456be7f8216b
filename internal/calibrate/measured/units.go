package measured

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/sim"
)

// quantity is what a unit measures.
type quantity uint8

const (
	noQuantity quantity = iota
	ofTime
	ofRate
	ofSize
)

const (
	timeUnits = `(?:[pnuµμm]|pico|nano|micro|milli)?(?:s|secs?|seconds?)`
	sizeUnits = `(?:[kmg]i?)?(?:b|bytes?)`
	// Names of columns cannot always have a slash, so MB_s, MB.s, MBs and MB_per_s are rates too.
	rateUnits = `((?:[kmgt]i?)?(?:b|bits?|bytes?))(?:ps|[ _./]+(?:per[ _.]*)?s(?:ec|econd)?|sec)|([kmgt]i?b)s`
)

var (
	timeUnit = input.Pattern(`(?i)^` + timeUnits + `$`)
	sizeUnit = input.Pattern(`(?i)^` + sizeUnits + `$`)
	rateUnit = input.Pattern(`(?i)^(?:` + rateUnits + `)$`)
	// lastUnit is a unit that ends a heading, as a word of its own.
	lastUnit = input.Pattern(`(?i)^(|.*?\PL)(` + rateUnits + `|` + timeUnits + `|` + sizeUnits + `)[^\pL\d]*$`)
	// Words may be run together, as in TimeMs or latencyus.
	wordEnd = input.Pattern(`(\p{Ll}{2})(\p{Lu})|((?i:latency|time|size|bandwidth))(\pL{2})`)
	// unitInTitle finds "times in ms", "unit: ms" and "latency (ms)".
	unitInTitle = input.Pattern(`(?i)(?:\bin |\bunits? *[:=] *|[(\[])(` + rateUnits + `|` + timeUnits + `)(?:$|[^\pL\d-])`)
)

func quantityOf(unit string) quantity {
	switch {
	case unit == "":
	case sizeUnit().MatchString(unit):
		return ofSize
	case rateUnit().MatchString(unit):
		return ofRate
	case timeUnit().MatchString(unit):
		return ofTime
	}
	return noQuantity
}

// isByte reports whether a unit of size has no prefix. A size without a unit is in bytes.
func isByte(unit string) bool { return unit == "" || unit[0] == 'b' || unit[0] == 'B' }

func spaceWords(heading string) string { return wordEnd().ReplaceAllString(heading, "$1$3 $2$4") }

// cutUnit splits a heading into its name and the unit at its end, if it has one.
func cutUnit(heading string) (name, unit string) {
	heading = spaceWords(heading)
	if match := lastUnit().FindStringSubmatch(heading); match != nil {
		return match[1], match[2]
	}
	return heading, ""
}

var longTimeUnits = strings.NewReplacer("pico", "p", "nano", "n", "micro", "u", "milli", "m", "seconds", "s", "second", "s", "secs", "s")

// picosecondsIn is the length of a unit of time.
func picosecondsIn(unit string) (sim.Duration, error) {
	return sim.ParseDuration("1" + longTimeUnits.Replace(strings.ToLower(unit)))
}

// bytesPerSecondIn is the speed of a unit of rate. B is bytes and b is bits.
func bytesPerSecondIn(unit string) (sim.Rate, error) {
	match := rateUnit().FindStringSubmatch(unit)
	amount := match[1] + match[2]
	if len(amount) > 1 && strings.HasSuffix(amount, "b") && (amount == strings.ToLower(amount) || strings.HasSuffix(unit, "S")) {
		// In mb/s and Mb/S, a change of letter case has wiped out the difference.
		prefix := strings.ToUpper(amount[:1]) + amount[1:len(amount)-1]
		return 0, fmt.Errorf("%q may mean bytes or bits; say which with --unit %sB/s or --unit %[2]sbit/s", unit, prefix)
	}
	return sim.ParseRate("1" + amount + "/s")
}
