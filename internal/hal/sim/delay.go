package sim

import "time"

// delayGrain is the finest that a delay tells values apart in time. It bounds how many can be under way.
const delayGrain = 250 * time.Microsecond

// delayLine holds values back until they are due. It allocates nothing once it is made.
type delayLine[T any] struct {
	delay        time.Duration
	ring         []delayed[T]
	first, count int
}

type delayed[T any] struct {
	due   time.Duration
	value T
}

// newDelayLine returns nil for no delay.
func newDelayLine[T any](delay time.Duration) *delayLine[T] {
	if delay <= 0 {
		return nil
	}
	return &delayLine[T]{delay: delay, ring: make([]delayed[T], (delay+2*maxStep)/delayGrain)}
}

func (l *delayLine[T]) at(i int) *delayed[T] { return &l.ring[(l.first+i)%len(l.ring)] }

// put adds a value. One that comes within delayGrain of the last takes its place.
func (l *delayLine[T]) put(now time.Duration, value *T) {
	due := now + l.delay
	if l.count == 0 || l.count < len(l.ring) && due-l.at(l.count-1).due >= delayGrain {
		l.at(l.count).due = due
		l.count++
	}
	l.at(l.count - 1).value = *value
}

// take sets out to the newest value that is due, if one is.
func (l *delayLine[T]) take(now time.Duration, out *T) {
	for ; l.count > 0 && l.at(0).due <= now; l.count-- {
		*out = l.at(0).value
		l.first = (l.first + 1) % len(l.ring)
	}
}

// next is when the next value is due, or limit if that is sooner.
func (l *delayLine[T]) next(limit time.Duration) time.Duration {
	if l.count == 0 {
		return limit
	}
	return min(l.at(0).due, limit)
}
