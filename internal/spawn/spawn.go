// Package spawn starts the goroutines that work beside a control loop. A panic on a plain
// goroutine ends the process at once, and some motors would keep their last command for ever.
package spawn

import (
	"fmt"
	"sync"
	"sync/atomic"
)

var (
	mu       sync.Mutex
	watchers = map[*Watcher]bool{}
)

// Go runs f on a new goroutine. If f panics, every Watcher hears of it; with none, the process ends as usual.
// done is closed when f has ended, either way.
func Go(f func()) (done <-chan struct{}) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer func() {
			if r := recover(); r != nil && !report(fmt.Sprint(r)) {
				panic(r)
			}
		}()
		f()
	}()
	return ended
}

func report(message string) (heard bool) {
	mu.Lock()
	defer mu.Unlock()
	for w := range watchers {
		w.first.CompareAndSwap(nil, &message)
	}
	return len(watchers) > 0
}

// Watcher takes on the duty to make the robot safe after a panic.
type Watcher struct{ first atomic.Pointer[string] }

// Watch returns a Watcher, which listens until Stop.
func Watch() *Watcher {
	mu.Lock()
	defer mu.Unlock()
	w := new(Watcher)
	watchers[w] = true
	return w
}

// Rethrow panics on the caller's goroutine if one started by Go has. Otherwise it neither waits nor allocates.
func (w *Watcher) Rethrow() {
	if message := w.first.Load(); message != nil {
		panic(*message)
	}
}

// Stop ends the watch.
func (w *Watcher) Stop() {
	mu.Lock()
	defer mu.Unlock()
	delete(watchers, w)
}
