package ranks

// table is an array that grows in pages, so that growing it copies nothing and
// pointers into it stay valid.
type table[T any] struct {
	pages []*[pageLength]T
}

const pageLength = 1 << 10

func (t *table[T]) at(id int32) *T { return &t.pages[uint32(id)/pageLength][uint32(id)%pageLength] }

// extend makes room for an id that is at most one past the end.
func (t *table[T]) extend(id int32) {
	if int(id) >= len(t.pages)*pageLength {
		t.pages = append(t.pages, new([pageLength]T))
	}
}

// reset empties the table. It keeps one page, which is all that a small run needs.
func (t *table[T]) reset() {
	if len(t.pages) > 0 {
		*t.pages[0] = [pageLength]T{}
		t.pages = []*[pageLength]T{t.pages[0]}
	}
}

// arena carves small slices out of large blocks, and frees them all at once.
type arena[T any] struct {
	blocks [][]T
	used   int
	rest   []T
}

const blockLength = 1 << 14

func (a *arena[T]) take(n int) []T {
	if n > blockLength {
		return make([]T, n)
	}
	if n > len(a.rest) {
		if a.used == len(a.blocks) {
			a.blocks = append(a.blocks, make([]T, blockLength))
		}
		a.rest = a.blocks[a.used]
		a.used++
	}
	taken := a.rest[:n:n]
	a.rest = a.rest[n:]
	return taken
}

func (a *arena[T]) reset() { a.used, a.rest = 0, nil }
