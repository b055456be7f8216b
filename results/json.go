package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/collsim/collsim/sim"
)

// Time is a duration that is saved in microseconds, exact to the picosecond.
type Time sim.Duration

func (t Time) String() string { return sim.Time(t).String() }

// Microseconds is the time as a number to calculate with.
func (t Time) Microseconds() float64 { return sim.Time(t).Microseconds() }

// MarshalJSON writes all the digits, which a float64 would not hold.
func (t Time) MarshalJSON() ([]byte, error) {
	const digits = 6
	text := strings.TrimPrefix(strconv.FormatInt(int64(t), 10), "-")
	text = strings.Repeat("0", max(0, digits+1-len(text))) + text
	text = text[:len(text)-digits] + "." + text[len(text)-digits:]
	if t < 0 {
		text = "-" + text
	}
	return []byte(strings.TrimSuffix(strings.TrimRight(text, "0"), ".")), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (t *Time) UnmarshalJSON(text []byte) error {
	ps, err := sim.ParseNumber(string(text))
	if err == nil {
		ps.Mul(ps, big.NewRat(int64(sim.Microsecond), 1))
	}
	if err != nil || !ps.IsInt() || !ps.Num().IsInt64() {
		return fmt.Errorf("%.40s is not a time in microseconds", text)
	}
	*t = Time(ps.Num().Int64())
	return nil
}

// UnmarshalText refuses a verdict that would pass for neither right nor wrong.
func (c *Check) UnmarshalText(text []byte) error {
	*c = Check(strings.ToLower(strings.TrimSpace(string(text))))
	if *c != OK && *c != Wrong && *c != Skipped && *c != "" {
		return fmt.Errorf("a check is ok, wrong or skipped, not %.40q", text)
	}
	return nil
}

// Point is the swept values of a run, in the order of the sweep's keys.
type Point []Coordinate

// Coordinate is one swept value: a json.Number, a string or a bool. Sizes are in bytes.
type Coordinate struct {
	Key   string
	Value any
}

// MarshalJSON writes an object that keeps the order of the keys.
func (p Point) MarshalJSON() ([]byte, error) {
	members := make([]string, len(p))
	for i, c := range p {
		key, keyErr := json.Marshal(c.Key)
		value, valueErr := json.Marshal(c.Value)
		if err := errors.Join(keyErr, valueErr); err != nil {
			return nil, err
		}
		members[i] = string(key) + ":" + string(value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *Point) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return errors.New("a point is not an object")
	}
	for *p = nil; decoder.More(); {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		c := Coordinate{Key: fmt.Sprint(key)}
		if err := decoder.Decode(&c.Value); err != nil {
			return err
		}
		*p = append(*p, c)
	}
	return nil
}
