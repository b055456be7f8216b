package ranks

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestScratchHasBytesOnlyWhereItIsTouched(t *testing.T) {
	const middle = 1 << 40
	m := &memory{env: new(environment), size: 2 * middle, scratch: true}
	copy(address{m, middle}.overwritten(2), []byte{1, 2})
	assert.Equal(t, stretch{middle, middle + 2}, m.present())

	copy(address{m, middle + 2}.overwritten(1), []byte{3})
	assert.Equal(t, stretch{middle, middle + 4}, m.present(), "it doubles")

	address{m, middle - 1}.copyFrom(address{m, middle + 2}, 1)
	assert.Equal(t, stretch{middle - 4, middle + 4}, m.present(), "also downwards")
	assert.Equal(t, []byte{unwritten, 3, 1, 2, 3, unwritten}, address{m, middle - 2}.bytes(6))

	address{m, middle}.copyFrom(address{m, middle + 100}, 1)
	assert.Equal(t, []byte{unwritten, 2}, address{m, middle}.bytes(2), "a copy whose source moves the bytes")
}

func TestScratchGrowsNoFurtherThanItsEnds(t *testing.T) {
	m := &memory{env: new(environment), size: 6, scratch: true}
	address{m, 1}.bytes(4)
	address{m, 0}.bytes(6)
	assert.Equal(t, stretch{0, 6}, m.present())
}
