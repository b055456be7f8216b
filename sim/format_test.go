package sim

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRoundingCarriesIntoTheNextUnit(t *testing.T) {
	assert.Equal(t, "1 GiB", (GiB - KiB).String())
	assert.Equal(t, "1 MiB", (MiB - 500).String())
	assert.Equal(t, "1023 MiB", (GiB - MiB).String())
	assert.Equal(t, "1 ms", (Millisecond - Nanosecond).String())
	assert.Equal(t, "-1 ms", (Nanosecond - Millisecond).String())
	assert.Equal(t, "999.9 µs", (Millisecond - 100*Nanosecond).String())
	assert.Equal(t, "1 GB/s", Rate(999_999_999).String())
}

func TestExactTellsNeighbouringSizesApart(t *testing.T) {
	for size, want := range map[Bytes]string{0: "0 B", 1536: "1.5 KiB", 4000: "4000 B", 65535: "65535 B", 65536: "64 KiB", 65537: "65537 B"} {
		assert.Equal(t, want, size.Exact())
	}
}
