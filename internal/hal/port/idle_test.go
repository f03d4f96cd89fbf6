package port_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/port"
)

// slowLine has one byte from a given time on. It is also an Idler, with work at each of the times in due.
type slowLine struct {
	port.Conn
	now, arrival time.Duration
	due, worked  []time.Duration
}

func (l *slowLine) Read(_ []byte, deadline time.Duration) (int, error) {
	l.now = max(l.now, min(deadline, l.arrival))
	if l.now < l.arrival {
		return 0, hal.ErrTimeout
	}
	return 1, nil
}

func (l *slowLine) Due() time.Duration { return l.due[len(l.worked)] }
func (l *slowLine) Work()              { l.worked = append(l.worked, l.now) }

func TestAnIdlerWorksOnlyWhileTheLineIsEmpty(t *testing.T) {
	const deadline = 10
	for _, c := range []struct {
		arrival time.Duration
		worked  []time.Duration
		err     error
	}{{0, nil, nil}, {5, []time.Duration{0, 3}, nil}, {11, []time.Duration{0, 3, 7}, hal.ErrTimeout}} {
		line := &slowLine{arrival: c.arrival, due: []time.Duration{0, 3, 7, deadline, port.Never}}
		_, err := port.ReadIdling(line, make([]byte, 1), deadline, line)
		if !errors.Is(err, c.err) || !slices.Equal(line.worked, c.worked) || line.now != min(c.arrival, deadline) {
			t.Errorf("a byte at %d: worked at %v, and returned %v at %d", c.arrival, line.worked, err, line.now)
		}
	}
}
