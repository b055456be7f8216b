package measured

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/sim"
)

// readValue reads the row's size, and its time or rate.
func (r *reading) readValue() (err error) {
	column := r.valueAt
	switch {
	case column < 0 && r.IsStream():
		return fmt.Errorf("these are times, and %s needs a rate such as MB/s", r.Benchmark())
	case column < 0:
		return fmt.Errorf("this is bandwidth, and %s needs times", r.Benchmark())
	case isNoValue(r.at(column)):
		return skipped("there is no measured value")
	}
	if r.facts[sizeFact] == "" && r.Benchmark() != "barrier" {
		return r.askFor("this "+r.Benchmark(), sizeFact)
	}
	if r.Bytes, err = r.bytes(sizeFact); err != nil {
		return err
	}
	if sent := r.cell(sentColumn); sent != "" && !isSame(sent, r.cell(sizeFact)) {
		return skipped("the benchmark sent a derived datatype with gaps (see Transmit Size), and collsim simulates only contiguous data")
	}

	number, unit, err := r.notation.plain(r.at(column), false)
	if err != nil {
		return err
	}
	value, err := read(document.Number(0, 1e15), number)
	if err != nil {
		return err
	}
	if r.IsStream() {
		return r.setRate(value, unit, column)
	}
	return r.setTime(value, unit, column)
}

// columnToRead has the measurement, or is -1. A heading that names a statistic settles that fact.
func (r *reading) columnToRead() int {
	usual, columns := r.header.valueFor(&r.Setup), r.header.columns
	if usual < 0 || r.Kind != Collective {
		return usual
	}
	wanted := document.Canonical(r.facts[statisticFact])
	if i := slices.IndexFunc(columns, func(c column) bool { return c.meaning == timeColumn && c.statistic == wanted }); i >= 0 && wanted != "" && columns[usual].doubt != saidByUser {
		return i
	}
	if own := columns[usual].statistic; own != "" && r.cell(statisticFact) == "" {
		if r.facts[statisticFact] = own; wanted != "" && wanted != own {
			r.notef(r.line, "the file gives its own statistic, so --statistic %s does not apply here", wanted)
		}
	}
	return usual
}

// unitOf finds a column's unit. The nearest one counts: that in the cell, in a column of units, in the heading, or elsewhere.
func (r *reading) unitOf(column int, inCell string, wanted quantity) (string, error) {
	var fitting, other string // in the columns of units
	for i, c := range r.header.columns {
		if c.meaning != unitFact {
			continue
		}
		if of := quantityOf(r.at(i)); of == wanted {
			fitting = r.at(i)
		} else if of != ofSize {
			other = r.at(i)
		}
	}
	unit := cmp.Or(inCell, fitting, r.header.columns[column].unit)
	if wanted == ofSize {
		return unit, nil
	}
	if unit = cmp.Or(unit, other, r.facts[unitFact]); unit != "" && quantityOf(unit) != wanted {
		return "", fmt.Errorf("%q is not a unit of %s", unit, map[quantity]string{ofTime: "time, such as us or ms", ofRate: "rate, such as MB/s or Gbit/s"}[wanted])
	}
	return unit, nil
}

// bytes reads a fact that is a size. It is 0 if the fact is absent.
func (r *reading) bytes(fact string) (sim.Bytes, error) {
	text := r.fact(fact)
	if text == "" || text != r.cell(fact) {
		return sim.ParseBytes(cmp.Or(text, "0"))
	}
	column := r.header.of[fact]
	unit, _ := r.unitOf(column, "", ofSize)
	number, inCell, err := r.notation.plain(text, isByte(unit))
	if err != nil {
		return 0, err
	}
	size, err := r.sizes.parse(number+cmp.Or(inCell, unit), sim.ParseBytes)
	if err == nil {
		return size, nil
	}
	if _, unitErr := sim.ParseBytes("1" + unit); unitErr != nil && inCell == "" {
		return 0, fmt.Errorf("%w. Give the column's unit as in %s", err, flag(columnFact, r.header.name(column), fact+" "+strings.ToUpper(unit[:1])+"iB"))
	}
	return 0, err
}

// shortestTime is less than any call takes, so a shorter time has the wrong unit.
const shortestTime = sim.Nanosecond

func (r *reading) setTime(value float64, inCell string, column int) error {
	unit, err := r.unitOf(column, inCell, ofTime)
	if err != nil {
		return err
	}
	if heading := r.header.columns[column].heading; unit == "" && heading != "" {
		r.notef(r.header.line, "the column %q names no unit; it is read as microseconds, as benchmarks print. --unit gives another", heading)
	}
	if r.header.columns[column].isRoundTrip {
		if r.Kind == Collective {
			return fmt.Errorf("a %s has no round trip; if this is the time of one call, add %s", r.Benchmark(), flag(columnFact, r.header.name(column), timeColumn))
		}
		value /= 2
	}
	length, err := r.timeUnits.parse(cmp.Or(unit, "us"), picosecondsIn)
	if r.Time = length.Scale(value); unit == "" && value > 0 && r.Time < shortestTime {
		return fmt.Errorf("%s is too short a time in microseconds; give the unit, as in --unit s", r.at(column))
	}
	if r.Time >= sim.Horizon {
		return fmt.Errorf("%s is too long a time; check its unit", r.at(column))
	}
	if given := r.given[unitFact]; quantityOf(given) == ofTime && given != unit {
		r.notef(r.line, "the file gives its own unit, so --unit %s does not apply here", given)
	}
	if r.Time == 0 && r.Bytes > 0 {
		r.notef(r.line, "the value is 0; such rows are neither fitted nor scored")
	}
	return err
}

func (r *reading) setRate(value float64, inCell string, column int) error {
	unit, err := r.unitOf(column, inCell, ofRate)
	if err != nil {
		return err
	}
	if unit == "" && r.header.columns[column].heading != "" {
		return r.askFor("this "+r.Benchmark(), unitFact)
	}
	speed, err := bytesPerSecondIn(cmp.Or(unit, "MB/s"))
	if given := r.given[unitFact]; err != nil && quantityOf(given) == ofRate {
		speed, err = bytesPerSecondIn(given)
	}
	if err != nil {
		return err
	}
	if r.Time = 0; value > 0 {
		r.Time = (speed * sim.Rate(value)).Time(r.Bytes)
	}
	if r.Time == 0 {
		return skipped("a rate of 0, or of empty messages, gives no time")
	}
	return nil
}
