package evaluate

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/trotrt/trot/internal/spawn"
)

// job is work that depends on no other.
type job struct {
	// walks is about how many it makes.
	walks int
	run   func() error
}

// runAll runs the jobs on every core, the longest first, and starts no more after an error.
func runAll(jobs []job, progress func(share float64)) error {
	slices.SortStableFunc(jobs, func(a, b job) int { return b.walks - a.walks })
	queue := make(chan job, len(jobs))
	var total, done int
	for _, j := range jobs {
		total += j.walks
		queue <- j
	}
	close(queue)

	var mu sync.Mutex
	var failure error
	finish := func(j job, err error) (goOn bool) {
		mu.Lock()
		defer mu.Unlock()
		failure = cmp.Or(failure, err)
		done += j.walks
		if progress != nil {
			progress(float64(done) / float64(total))
		}
		return failure == nil
	}
	var workers []<-chan struct{}
	for range runtime.GOMAXPROCS(0) {
		workers = append(workers, spawn.Go(func() {
			for j := range queue {
				if !finish(j, j.safely()) {
					return
				}
			}
		}))
	}
	for _, ended := range workers {
		<-ended
	}
	return failure
}

// safely turns a panic into an error, since the main goroutine's guard against stack traces does not reach here.
func (j job) safely() (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v; please report it with the command that you ran", r)
		}
	}()
	return j.run()
}
