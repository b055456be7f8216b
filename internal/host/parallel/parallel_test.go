package parallel

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachVisitsEveryNumberOnce(t *testing.T) {
	visits := make([]int, 1000)
	assert.NoError(t, Each(t.Context(), 4, len(visits), func(_, i int) error {
		visits[i]++
		return nil
	}))
	assert.Equal(t, slices.Repeat([]int{1}, len(visits)), visits)
}

func TestEachReportsTheLowestFailure(t *testing.T) {
	later := make(chan struct{})
	assert.EqualError(t, Each(t.Context(), 2, 10, func(_, i int) error {
		if i == 0 {
			<-later
		} else {
			close(later)
		}
		return fmt.Errorf("number %d", i)
	}), "number 0")
}

func TestEachStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	assert.ErrorIs(t, Each(ctx, 1, 10, func(int, int) error {
		calls++
		cancel()
		return nil
	}), context.Canceled)
	assert.Equal(t, 1, calls)
}
