package progress

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func follow(t *testing.T, isTerminal bool, job func(*Display)) string {
	var text strings.Builder
	synctest.Test(t, func(*testing.T) {
		d := NewDisplay(&text, isTerminal)
		defer d.Follow(func() State { return State{0.25, "1/4 points"} })()
		job(d)
	})
	return text.String()
}

func TestABarMakesWayForText(t *testing.T) {
	const bar = "[######                  ]  25%  1/4 points  1 s left"
	assert.Equal(t, "\r"+bar+"\r"+strings.Repeat(" ", len(bar))+"\rwarning\n", follow(t, true, func(d *Display) {
		time.Sleep(500 * time.Millisecond)
		fmt.Fprintln(d, "warning")
	}))
}

func TestALogGetsALineEachMinute(t *testing.T) {
	assert.Empty(t, follow(t, false, func(*Display) { time.Sleep(59 * time.Second) }))
	assert.Equal(t, "progress: 25%, 1/4 points, 3 minutes left\n", follow(t, false, func(*Display) { time.Sleep(61 * time.Second) }))
}
