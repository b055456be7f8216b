package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/internal/simtest"
)

func TestItRunsInAnotherModule(t *testing.T) {
	assert.Regexp(t, `^custom relay: 7 messages, data ok, [\d.]+ µs\ntuned \w+: 7 messages, data ok, `, simtest.RunInOwnModule(t))
}
