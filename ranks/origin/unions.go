package origin

// An operation such as max is idempotent: an input that is combined twice does
// no harm, though it changes the fingerprint. So the Tracker writes down what
// such operations combine, and looks into that only if a result seems wrong.

type union struct{ left, right Sources }

type unions struct {
	unfiled []union
	// The parts of a combination, and what it is without repeats.
	parts    map[Sources]union
	distinct map[Sources]Sources
}

func (t *Tracker) noteUnion(left, right Sources) {
	list, next := t.unions.unfiled, union{left, right}
	if len(list) > 0 && list[len(list)-1] == next { // as for each segment of a vector
		return
	}
	if len(list) == cap(list) {
		t.keep(len(list) / 4)
	}
	t.unions.unfiled = append(list, next)
}

// Agree reports whether some bytes hold what they should. Its answer means nothing if the Tracker then has given up.
func (t *Tracker) Agree(r Reduction, got, want Value) bool {
	if got == want || got.Shift != want.Shift || !r.isIdempotent() {
		return got == want
	}
	u := &t.unions
	if u.parts == nil {
		u.parts, u.distinct = map[Sources]union{}, map[Sources]Sources{}
	}
	if t.keep(2 * len(u.unfiled)); t.GaveUp() {
		return false
	}
	for _, parts := range u.unfiled {
		u.parts[r.Combine(parts.left, parts.right)] = parts
	}
	u.unfiled = u.unfiled[:0]
	if _, known := u.distinct[got.Sources]; !known {
		u.distinct[got.Sources] = t.withoutRepeats(r, got.Sources)
	}
	return u.distinct[got.Sources] == want.Sources
}

func (t *Tracker) withoutRepeats(r Reduction, whole Sources) Sources {
	result, seen := Garbage, map[Sources]bool{}
	for pending := []Sources{whole}; len(pending) > 0; t.workLeft -= workPerLookup {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[next] {
			continue
		}
		seen[next] = true
		switch parts, isUnion := t.unions.parts[next]; {
		case isUnion:
			pending = append(pending, parts.left, parts.right)
		case result == Garbage:
			result = next
		default:
			result = r.Combine(result, next)
		}
	}
	return result
}
